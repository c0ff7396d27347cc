"""A prose span: text as the reader sees it, and where each part of it stands in the source."""

from bisect import bisect_right
from dataclasses import dataclass

# Stands in for code, a URL, maths and the like: something is there, but it is not a word.
OPAQUE = "\ufffc"


@dataclass(frozen=True, slots=True)
class ProseSpan:
    """One paragraph, heading or cell. Piece `i` starts at `cuts[i]` here and `sources[i]` there."""

    text: str
    cuts: tuple[int, ...]
    sources: tuple[int, ...]
    quoted: bool = False

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        return self._source(start), self._source(end - 1) + 1

    def _source(self, offset: int) -> int:
        piece = bisect_right(self.cuts, offset) - 1
        return self.sources[piece] + offset - self.cuts[piece]

    def offset_at(self, source: int) -> int | None:
        """The offset in `text` of a source character, or None for markup."""
        piece = bisect_right(self.sources, source) - 1
        if piece < 0:
            return None
        offset = self.cuts[piece] + source - self.sources[piece]
        limit = self.cuts[piece + 1] if piece + 1 < len(self.cuts) else len(self.text)
        return offset if offset < limit else None


class SpanBuilder:
    """Collects the pieces of one span after another."""

    def __init__(self) -> None:
        self.spans: list[ProseSpan] = []
        self._pieces: list[str] = []
        self._cuts: list[int] = []
        self._sources: list[int] = []
        self._length = 0

    def add(self, text: str, source: int) -> None:
        if text:
            self._pieces.append(text)
            self._cuts.append(self._length)
            self._sources.append(source)
            self._length += len(text)

    def finish(self, quoted: bool = False) -> None:
        if self._pieces:
            text = "".join(self._pieces)
            self.spans.append(ProseSpan(text, tuple(self._cuts), tuple(self._sources), quoted))
            self._pieces, self._cuts, self._sources, self._length = [], [], [], 0
