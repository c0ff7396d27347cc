"""Which words a model is asked about next, and how soon after a failure."""

import heapq
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsp_simplify.findings.marks import Case
from lsp_simplify.server.buffer import Buffer
from lsp_simplify.stages.models import ModelStage

NEAR = 200
"""A slow model reads only the sentences within this many characters of the cursor."""
_MOST_SECONDS = 60
_MOST_RETRIES = 6


class Batch(NamedTuple):
    buffer: Buffer
    cases: list[Case]
    left: int
    """How many of the buffer's cases are due, these among them."""


class Schedule:
    """One model's. Buffers are given to it with the one used last at the end."""

    def __init__(self, stage: ModelStage) -> None:
        self.stage = stage
        self.retry_at = 0.0
        self.is_down = False
        self._failures = 0
        self._suspects: set[Case] = set()

    def next(self, buffers: Sequence[Buffer]) -> Batch | None:
        """Nearest the cursor first, a sentence at a time, as its words share a prompt's start."""
        for buffer, due in self._due(buffers):
            if due:

                def order(each: tuple[int, Case], cursor: int = buffer.cursor) -> tuple[int, ...]:
                    return each[1] in self._suspects, _gap(*each, cursor), abs(each[0] - cursor)

                first = heapq.nsmallest(self.stage.batch, due, key=order)
                first.sort(key=lambda each: each[0])
                return Batch(buffer, [case for _, case in first], len(due))
            if self.stage.name == "llm":
                buffer.requested = False
        self._suspects.clear()
        return None

    def is_stale(self, batch: Batch, buffers: Sequence[Buffer]) -> bool:
        """Whether its sentences have all gone, or the cursor has left them behind."""
        cases = set(batch.cases)
        return not any(case in cases for _, due in self._due(buffers) for _, case in due)

    def succeeded(self) -> None:
        self.is_down = False
        # One step at a time, or a worker that dies every few words would never be held back.
        self._failures = max(self._failures - 1, 0)

    def failed(self, batch: Batch) -> bool:
        """False when it is not worth trying again until the writer does something."""
        self.is_down = True
        self.retry_at = time.monotonic() + min(2**self._failures, _MOST_SECONDS)
        if self._failures:  # It may be these very words that the model cannot take. They go last.
            self._suspects.update(batch.cases)
        self._failures = min(self._failures + 1, _MOST_RETRIES + 1)
        return self._failures <= _MOST_RETRIES

    def _due(self, buffers: Sequence[Buffer]) -> Iterator[tuple[Buffer, list[tuple[int, Case]]]]:
        for buffer in reversed(buffers):
            due = buffer.document.waiting_for(self.stage.name, self.stage.languages)
            if self.stage.is_slow and not buffer.requested:
                near = NEAR if buffer is buffers[-1] else -1
                due = [
                    (offset, case)
                    for offset, case in due
                    # A verdict that is held over from before an edit must not stand for ever.
                    if _gap(offset, case, buffer.cursor) <= near
                    or case.verdict(buffer.document.ranker)[1].llm
                ]
            yield buffer, due


def _gap(offset: int, case: Case, cursor: int) -> int:
    """From the cursor to a case's sentence. Markup in the sentence makes it a little out."""
    start = offset - case.spot.start
    return max(start - cursor, cursor - start - len(case.spot.sentence), 0)
