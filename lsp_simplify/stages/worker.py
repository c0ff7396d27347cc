"""The worker process: one model, answering lines of JSON. `stages.models` is the other end."""

import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.imports import without_torch
from lsp_simplify.stages.evidence import LlmEvidence, Query
from lsp_simplify.stdio import private_stdout
from lsp_simplify.store import catalogue

Answerer = Callable[[Sequence[Query]], Sequence[object]]
_MOST_THREADS = 8


def _context(language: str, threads: int, progress: catalogue.Progress) -> Answerer:
    with without_torch():
        from lsp_simplify.context.encoder import Encoder

        model = catalogue.context_model(language)
        if not (folder := catalogue.installed(model)):
            from lsp_simplify.store.install import pull

            folder = pull(model, progress)
        encoder = Encoder(folder, threads)
    head = np.load(paths.ranker_dir(language) / paths.HEAD_FILE)
    return lambda queries: encoder.answer(queries, head)


def _llm(gguf: str, threads: int, progress: catalogue.Progress) -> Answerer:
    from lsp_simplify.llm.engine import Llm
    from lsp_simplify.llm.labse import Labse, find_labse

    progress(f"Loading {Path(gguf).name}", None)
    llm = Llm(Path(gguf), threads)
    labse = Labse(1) if find_labse() else None

    def answer(query: Query) -> LlmEvidence:
        word = query.sentence[query.start : query.end]
        score = llm.score(query.sentence, word)
        votes = {} if query.candidates is None else llm.votes(query.sentence, word)
        cosines = labse.similarity(word.lower(), list(votes)) if labse else []
        return {
            "score": score,
            "votes": votes,
            "similarity": dict(zip(votes, cosines, strict=False)),
        }

    return lambda queries: [answer(query) for query in queries]


def _listen(requests: "queue.Queue[bytes]") -> None:
    """Ends the process, however busy it is, as soon as whoever started it has gone."""
    with os.fdopen(os.dup(0), "rb") as stdin:
        for line in stdin:
            requests.put(line)
    os._exit(0)


def main(stage: str, argument: str) -> None:
    replies = private_stdout()

    def send(**message: object) -> None:
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    threads = min(psutil.cpu_count(logical=False) or 1, _MOST_THREADS)
    try:
        if stage == "context":
            answer = _context(argument, threads, lambda *step: send(progress=step))
        else:
            # llama.cpp's threads spin, so they must leave a core for everything else.
            answer = _llm(argument, max(threads - 1, 1), lambda *step: send(progress=step))
        send(answers=[])
        while True:
            send(answers=answer([Query(*query) for query in json.loads(requests.get())]))
    except SimplifyError as error:
        send(error=str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
