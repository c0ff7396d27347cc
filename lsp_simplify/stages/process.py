"""A worker process, from its parent's side. `stages.worker` is the other end."""

import json
import os
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil

from lsp_simplify.errors import SimplifyError
from lsp_simplify.stages.faults import Cancelled, Setback
from lsp_simplify.store.catalogue import Progress

CANCEL = b"\n"
BUSY_SECONDS = 900.0
"""A worker that computes for this long without a word is taken to be in a loop."""
_SECONDS_BETWEEN_LOOKS = 0.1
# The worker runs whole passes side by side, and helper threads inside them would only spin.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Process:
    """Threads tend its pipes, so that a worker which has hung cannot hang its parent."""

    def __init__(self, name: str, *arguments: str) -> None:
        self._name = name
        # -P keeps the user's folder, which may be anyone's repository, off the import path.
        command = [sys.executable, "-P", "-m", "lsp_simplify.stages.worker", *arguments]
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if os.environ.get("LSP_SIMPLIFY_DEBUG") else subprocess.DEVNULL,
                env={**os.environ, **_ENVIRONMENT},
            )
        except OSError as error:
            raise Setback(f"The {name} model's process cannot start: {error.strerror}.") from error
        self._usage = psutil.Process(process.pid)
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._replies: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self.kill = weakref.finalize(self, _kill, process, self._requests)
        for job, ends in (
            (_write, (self._requests, process.stdin)),
            (_read, (process.stdout, self._replies)),
        ):
            threading.Thread(target=job, args=ends, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self.kill.alive

    def send(self, request: object) -> None:
        self._requests.put(json.dumps(request).encode() + b"\n")

    def receive(
        self, progress: Progress, patience: float | None, is_stale: Callable[[], bool] = bool
    ) -> dict[str, Any]:
        """The next result. A worker has hung if it does nothing at all for `patience` seconds.

        Its CPU time tells that apart from a busy machine, on which it may be very slow.
        """
        heard = worked = time.monotonic()
        used, cancelled = 0.0, False
        while True:
            if not cancelled and (cancelled := is_stale()):
                self._requests.put(CANCEL)
            try:
                reply = self._replies.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except Empty:
                now, before = time.monotonic(), used
                with suppress(psutil.Error):
                    used = sum(self._usage.cpu_times()[:2])
                worked = worked if used == before else now
                if patience and (now - worked > patience or now - heard > BUSY_SECONDS):
                    raise self._lost("hung, and was ended.") from None
                continue
            match reply:
                case None:
                    raise self._lost("stopped. It may have run out of memory.")
                case {"progress": [message, fraction]}:
                    heard = worked = time.monotonic()
                    progress(message, fraction)
                case {"cancelled": _}:
                    raise Cancelled
                case {"setback": message}:
                    raise Setback(message)
                case {"error": message}:
                    self.kill()
                    raise SimplifyError(message)
                case _:
                    return reply

    def _lost(self, how: str) -> Setback:
        self.kill()
        return Setback(f"The {self._name} model's process {how} `lsp-simplify doctor` tests it.")


def _kill(process: "subprocess.Popen[bytes]", requests: "SimpleQueue[bytes | None]") -> None:
    process.kill()
    process.wait()
    requests.put(None)


def _write(requests: "SimpleQueue[bytes | None]", pipe: IO[bytes]) -> None:
    with suppress(OSError), pipe:
        while request := requests.get():
            pipe.write(request)
            pipe.flush()


def _read(pipe: IO[bytes], replies: "SimpleQueue[dict[str, Any] | None]") -> None:
    with suppress(OSError, ValueError), pipe:
        for line in pipe:
            replies.put(json.loads(line))
    replies.put(None)
