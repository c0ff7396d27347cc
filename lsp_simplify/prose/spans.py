"""A prose span: text as the reader sees it, and where each part of it stands in the source."""

import re
from bisect import bisect_right
from dataclasses import dataclass

# Stands in for code, a URL, maths and the like: something is there, but it is not a word.
OPAQUE = "\ufffc"

_QUOTATION = re.compile(
    r"(?<!\w)(?:\"[^\"]*\"|“[^“”]*”|„[^“”]*[“”]|«[^«»]*»|['‘].{1,80}?['’](?!\w))"
)
_LONGEST_LABEL = 6  # Words.
_REACH = 200  # Characters searched on each side, so that a huge paragraph stays quick.


@dataclass(frozen=True, slots=True)
class ProseSpan:
    """One paragraph, heading or cell. Piece `i` starts at `cuts[i]` here and `sources[i]` there."""

    text: str
    cuts: tuple[int, ...]
    sources: tuple[int, ...]
    quoted: bool = False
    heading: bool = False
    labels: tuple[tuple[int, int], ...] = ()
    """Where in `text` the markup is bold, or names a key, a button or a menu."""
    underlined: bool = False
    """Whether a line of marks under it must be at least as long, so that it may not grow."""
    language: str = ""
    """As its own markup gives it."""

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        return self.source_of(start), self.source_of(end - 1) + 1

    def source_of(self, offset: int) -> int:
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

    def is_label(self, start: int, end: int) -> bool:
        """Whether this part of `text` may be the wording of an interface, which must match it."""
        near = max(start - _REACH, 0), end + _REACH
        quotations = _QUOTATION.finditer(self.text, *near)
        short = [each.span() for each in quotations if len(each[0].split()) <= _LONGEST_LABEL]
        return any(left < end and start < right for left, right in (*self.labels, *short))


# A block's offset, text and spans.
Block = tuple[int, str, list[ProseSpan]]
