"""Which words a model is asked about next. No model runs here."""

import time

import pytest
from lsprotocol.types import TextDocumentItem

from lsp_simplify import Settings
from lsp_simplify.findings.document import Document
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.server.buffer import Buffer
from lsp_simplify.server.schedule import Schedule
from lsp_simplify.stages.models import ModelStage

FILLER = " The dog sat by the door." * 20
TEXT = f"We utilize it and then commence. It was an arduous climb.{FILLER} They procured a dog."


def opened(cursor=0):
    document = Document(Ranker(), Settings(language="en", mark_all=True), "text")
    document.update(TEXT)
    buffer = Buffer(TextDocumentItem("file:///a", "text", 1, TEXT), "text", "utf-16", document)
    buffer.cursor = cursor
    return buffer


def large(on_gpu, batch=1):
    stage = ModelStage("llm", [], None, batch)
    stage.is_large, stage.on_gpu = True, on_gpu
    return Schedule(stage)


def batches(schedule, *buffers):
    """Each batch's words, as they are answered."""
    asked = []
    while batch := schedule.next(buffers):
        asked.append([case.spot.text for case in batch.cases])
        for case in batch.cases:
            case.learn("llm", {})
    return asked


def test_a_cpu_finishes_the_cursors_sentence_first_and_goes_no_further_than_it_must():
    # The cursor is nearer to `arduous` than to `utilize`.
    hidden, shown, schedule = opened(), opened(cursor=31), large(on_gpu=False)
    assert batches(schedule, hidden, shown) == [["commence"], ["utilize"], ["arduous"]]
    shown.requested = True
    assert batches(schedule, hidden, shown) == [["procured"]]
    assert not shown.requested


def test_a_gpu_takes_whole_documents_in_batches():
    whole = ["utilize", "commence", "arduous", "procured"]
    assert batches(large(on_gpu=True, batch=48), opened(), opened(cursor=50)) == [whole, whole]


@pytest.mark.parametrize("on_gpu", [False, True])
def test_work_is_stale_once_its_sentence_or_a_cpus_cursor_has_gone(on_gpu):
    buffer, schedule = opened(), large(on_gpu)
    batch = schedule.next([buffer])
    buffer.document.update(f"{TEXT} More.")
    assert not schedule.is_stale(batch, [buffer])
    buffer.cursor = len(TEXT)
    assert schedule.is_stale(batch, [buffer]) != on_gpu
    buffer.document.update(TEXT.replace("then", "later"))
    assert schedule.is_stale(batch, [buffer])


def test_failures_back_off_and_words_that_keep_failing_go_last(monkeypatch):
    buffer, schedule = opened(), large(on_gpu=True)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    batch, tries = schedule.next([buffer]), []
    for _ in range(8):
        tries.append((schedule.failed(batch), schedule.retry_at))
    assert tries == [*((True, wait) for wait in (1, 2, 4, 8, 16, 32)), (False, 60), (False, 60)]
    assert batches(schedule, buffer)[-1] == ["utilize"]
