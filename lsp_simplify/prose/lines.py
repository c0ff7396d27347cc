"""Offsets to lines and columns and back. The only place that knows about position encodings."""

import re
from bisect import bisect_left, bisect_right

# Only these end a line in an editor; str.splitlines() knows more, such as U+2028.
_LINE_END = re.compile(r"\r\n?|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Lines:
    """A text and where its lines start. Columns count units of `encoding`, from 0."""

    def __init__(self, text: str, encoding: str = "utf-32") -> None:
        self.text = text
        self._codec, self._unit = _CODECS[encoding]
        self._starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
        self._last = (0, 0)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        known, column = self._last
        # Findings come in order, so counting on from the last one keeps a huge line linear.
        if not self._starts[line] <= known <= offset:
            known, column = self._starts[line], 0
        self._last = offset, column + self._units(self.text[known:offset])
        return line, self._last[1]

    def offset(self, line: int, column: int) -> int:
        """A position past the end of its line or of the text means that end."""
        if line >= len(self._starts):
            return len(self.text)
        text = self.line(line)[:column]
        if not text.isascii():
            ends = range(1, len(text) + 1)
            text = text[: bisect_right(ends, column, key=lambda end: self._units(text[:end]))]
        return self._starts[line] + len(text)

    def line(self, line: int) -> str:
        end = self._starts[line + 1] if line + 1 < len(self._starts) else len(self.text)
        return self.text[self._starts[line] : end].rstrip("\r\n")

    def replace(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new + self.text[end:]
        growth = len(new) - (end - start)
        # Look again one character to each side, as an edit can join or split a CRLF.
        kept = max(bisect_left(self._starts, start), 1)
        limit = start + len(new) + 1
        found = _LINE_END.finditer(self.text, max(start - 1, 0), limit + 1)
        self._starts[kept:] = [
            *(match.end() for match in found if match.end() <= limit),
            *(old + growth for old in self._starts[bisect_right(self._starts, end + 1) :]),
        ]
        self._last = (0, 0)

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit
