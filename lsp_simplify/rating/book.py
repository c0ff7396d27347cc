"""The ratings file: rated rows, each under a comment that says whose they are."""

import threading
from collections.abc import Iterator, Sequence

from lsp_simplify.rating.rowfile import RowFile
from lsp_simplify.rating.words import Item, key_of

HEADING = "# Rated by readers."
_READER = "# Reader "


class Book:
    """Several threads may use it. The file is the only record, so a new run goes on from it."""

    def __init__(self, file: RowFile) -> None:
        self._file, self._lock = file, threading.Lock()

    def scores(self, reader: str) -> dict[str, str]:
        """By each item's key."""
        with self._lock:
            lines = self._file.lines()
        own = (lines[index] for index, whose in _rows(lines) if whose == reader)
        return {key_of(line): line.split("\t")[1].strip() for line in own}

    def record(self, reader: str, item: Item, score: int) -> None:
        """It is on disk when this returns. A reader's second rating replaces their first."""
        line, key = item.row(score).line(), item.key
        with self._lock:
            lines = self._file.lines()
            own = [index for index, whose in _rows(lines) if whose == reader]
            if same := [index for index in own if key_of(lines[index]) == key]:
                lines[same[0]] = line
            elif own:
                lines.insert(own[-1] + 1, line)
            else:
                lines += [f"{_READER}{reader}\n", line]
            self._file.save(lines)

    def totals(self) -> tuple[int, int]:
        """How many ratings, and how many readers."""
        with self._lock:
            readers = [whose for _, whose in _rows(self._file.lines())]
        return len(readers), len(set(readers))


def _rows(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each row's index and reader."""
    reader = ""
    for index, line in enumerate(lines):
        if line.startswith(_READER) and "\t" not in line.rstrip():
            reader = line.removeprefix(_READER).strip()
        elif "\t" in line.rstrip():
            yield index, reader
