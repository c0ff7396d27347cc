"""The model stages behind the server, with real models."""

import time
from pathlib import Path

import psutil
from client import Client, ranges, span

TEXT = "It was an arduous climb."
PROGRESS = {"window": {"workDoneProgress": True}}


def workers(client):
    return psutil.Process(client.process.pid).children()


def fresh(sentence):
    """A sentence that no earlier run can have left in the cache."""
    return f"In {time.time_ns()} {sentence}"


def test_the_context_stage_refines_what_the_lexicon_said(context_model):
    with Client({"stage": "context"}) as client:
        assert ranges(client.open(TEXT)) == ["0:10-0:17"]
        assert "fits this sentence" in client.hover_until(0, 11, "Scored from its sentence")
        client.configure(stage="lexicon")
        client.hover_until(0, 11, "Scored from the word alone")
        assert workers(client) == []
        assert client.warnings() == []


def test_the_server_itself_loads_no_model_library(context_model):
    with Client({"stage": "context"}) as client:
        client.open(f"{TEXT} {fresh('we utilize it.')}")
        client.hover_until(0, 51, "Scored from its sentence")
        for process in (psutil.Process(client.process.pid), *workers(client)):
            if hasattr(process, "memory_maps"):
                assert not any("libtorch" in each.path for each in process.memory_maps())


def test_a_verdict_stands_while_its_sentence_is_typed(context_model):
    with Client({"stage": "context"}) as client:
        client.open(TEXT)
        refined = client.hover_until(0, 11, "Scored from its sentence")
        for offset, letter in enumerate(f" {time.time_ns()}"):
            client.change(span(0, 23 + offset, 0, 23 + offset), letter)
            assert "Scored from its sentence" in client.hover(0, 11)
        deadline = time.monotonic() + 60
        while client.hover(0, 11) == refined:
            assert time.monotonic() < deadline, "the edited sentence was never asked about"
            time.sleep(0.1)


def test_offline_the_lexicon_answers_and_says_so_once(offline):
    with Client({}, env=offline) as client:
        assert client.open(TEXT)
        assert "lexicon stage" in client.next_warning()
        assert client.change(None, "We utilize it.")
        time.sleep(1)
        assert client.fixes(span(0, 3, 0, 3))
        assert len(client.warnings()) == 1
    assert not (Path(offline["LSP_SIMPLIFY_HOME"]) / "models" / "context").exists()


def test_a_pulled_llm_is_picked_up_and_shows_its_progress(small_model, context_model):
    with Client({}, PROGRESS) as client:
        client.open(f"{TEXT}\n\n{fresh('we utilize it and commence work.')}")
        assert "of 10 votes" in client.hover_until(0, 11, "Scored from the LLM")
        client.hover_until(2, 27, "Scored from the LLM")
        kinds = [each["value"]["kind"] for each in client.received("$/progress")]
        assert "begin" in kinds
        assert client.warnings() == []


def test_a_missing_or_corrupt_llm_leaves_the_rest_working(small_model, context_model, tmp_path):
    corrupt = tmp_path / "corrupt.gguf"
    with small_model.open("rb") as whole:
        corrupt.write_bytes(whole.read(3_000_000))
    with Client({"model": str(tmp_path / "missing.gguf")}) as client:
        assert client.open(TEXT)
        assert "missing.gguf" in client.next_warning()
        client.configure(model=str(corrupt))
        assert "corrupt.gguf" in client.next_warning()
        assert client.change(None, "We utilize it.")
        client.hover_until(0, 4, "Scored from its sentence")
        assert len(client.warnings()) == 2


def busy(client):
    client.open("\n\n".join(fresh(f"we utilize tool {n}.") for n in range(3000)))
    client.hover_until(0, 27, "Scored from its sentence")
    return workers(client)


def test_a_crashed_worker_leaves_the_lexicon_working(context_model):
    with Client({"stage": "context"}) as client:
        [worker] = busy(client)
        worker.kill()
        assert "doctor" in client.next_warning()
        assert ranges(client.change(None, "We utilize it.")) == ["0:3-0:10"]


def test_workers_end_with_the_server_however_it_ends(context_model):
    for end in (lambda process: process.stdin.close(), lambda process: process.kill()):
        with Client({"stage": "context"}) as client:
            [worker] = busy(client)
            end(client.process)
            client.process.wait(10)
            _, alive = psutil.wait_procs([worker], timeout=3)
            assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
