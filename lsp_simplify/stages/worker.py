"""The worker process: one model, answering lines of JSON. `stages.process` is the other end."""

import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.imports import without_torch
from lsp_simplify.llm.chat import Answer, Question
from lsp_simplify.shipped import reading_shipped
from lsp_simplify.stages.evidence import LlmEvidence, Query
from lsp_simplify.stages.faults import Cancelled, Setback
from lsp_simplify.stages.process import CANCEL
from lsp_simplify.stdio import private_stdout
from lsp_simplify.store import catalogue

Answerer = Callable[[Sequence[Query]], Sequence[object]]
IsStale = Callable[[], bool]
_MOST_THREADS = 8
_ENDPOINT_SECONDS = 60


class _Loaded(NamedTuple):
    answer: Answerer
    on_gpu: bool = False


def _context(language: str, threads: int, progress: catalogue.Progress) -> Answerer:
    with without_torch():
        from lsp_simplify.context import open_encoder

        model = catalogue.context_model(language)
        if not (folder := catalogue.installed(model)):
            from lsp_simplify.store.install import pull

            folder = pull(model, progress)
        encoder = open_encoder(folder, language, threads)
    with reading_shipped(path := paths.ranker_dir(language) / paths.HEAD_FILE):
        head = np.load(path)
    return lambda queries: encoder.answer(queries, head)


def _gguf(path: str, threads: int, progress: catalogue.Progress, is_stale: IsStale) -> _Loaded:
    from lsp_simplify.llm.engine import Llm

    progress(f"Loading {Path(path).name}", None)
    # llama.cpp's threads spin, so they must leave a core for everything else.
    llm = Llm(Path(path), max(threads - 1, 1))
    llm.cancel_when(is_stale)
    return _Loaded(_llm_answerer(llm.answer), llm.wide)


def _endpoint(url: str, model: str, key_env: str, format: str, is_stale: IsStale) -> _Loaded:
    from lsp_simplify.llm.endpoint import Endpoint
    from lsp_simplify.llm.remote import RemoteLlm

    llm = RemoteLlm(Endpoint(url, model, key_env, _ENDPOINT_SECONDS), tagged=format == "tagged")
    return _Loaded(_llm_answerer(lambda questions: llm.answer(questions, is_stale)))


def _llm_answerer(ask: Callable[[list[Question]], Sequence[Answer | None]]) -> Answerer:
    from lsp_simplify.llm.labse import Labse, find_labse

    labse = Labse(1) if find_spec("sentence_transformers") and find_labse() else None

    def evidence(question: Question, answer: Answer) -> LlmEvidence:
        cosines = labse.similarity(question.target.lower(), list(answer.votes)) if labse else []
        similarity = dict(zip(answer.votes, cosines, strict=False))
        return {"score": answer.score, "votes": answer.votes, "similarity": similarity}

    def answer(queries: Sequence[Query]) -> list[object]:
        questions = [
            Question(q.sentence, q.sentence[q.start : q.end], q.language, q.candidates is not None)
            for q in queries
        ]
        answers = zip(questions, ask(questions), strict=False)
        return [evidence(question, each) if each else {} for question, each in answers]

    return answer


def _listen(requests: "queue.Queue[bytes]", stale: threading.Event) -> None:
    """Ends the process, however busy it is, as soon as whoever started it has gone."""
    try:
        for line in os.fdopen(os.dup(0), "rb"):
            if line == CANCEL:
                stale.set()
            else:
                stale.clear()
                requests.put(line)
    finally:  # Even out of memory. A worker that no longer listens would never end.
        os._exit(0)


def main(kind: str, *arguments: str) -> None:
    replies = private_stdout()

    def send(**message: object) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    def progress(message: str, fraction: float | None) -> None:
        send(progress=[message, fraction])

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    requests: queue.Queue[bytes] = queue.Queue()
    stale = threading.Event()
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    threading.Thread(target=_listen, args=[requests, stale], daemon=True).start()
    threads = min(psutil.cpu_count(logical=False) or 1, _MOST_THREADS)
    try:
        if kind == "context":
            model = _Loaded(_context(arguments[0], threads, progress))
        elif kind == "gguf":
            model = _gguf(arguments[0], threads, progress, stale.is_set)
        else:
            url, name, key_env, format = arguments
            model = _endpoint(url, name, key_env, format, stale.is_set)
        send(gpu=model.on_gpu)
        while True:
            try:
                send(answers=model.answer([Query(*query) for query in json.loads(requests.get())]))
            except Cancelled:
                send(cancelled=True)
            except Setback as error:
                send(setback=str(error))
    except SimplifyError as error:
        send(**{"setback" if isinstance(error, Setback) else "error": str(error)})


if __name__ == "__main__":
    main(*sys.argv[1:])
