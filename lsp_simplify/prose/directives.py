"""Comments that switch findings off: `simplify off`, `simplify on` and `simplify ignore`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsp_simplify.prose.spans import ProseSpan

IGNORE = "simplify ignore"

# The whole comment, with perhaps a reason; or a second comment on the end of another.
_DIRECTIVE = re.compile(
    r"\A\W*simplify[ \t:-]+(off|on|ignore)(?:\W*\Z|:\s|\s+--\s)|\s[%#/;-]+ simplify (ignore)\W*\Z",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W\d_]")
_REST_OF_LINE = re.compile(r"[^\r\n]*")


class Directive(NamedTuple):
    kind: str  # "off", "on", "here" (it covers start to end) or "next" (the span that follows).
    start: int
    end: int


def line_around(text: str, offset: int) -> tuple[int, int]:
    start = text.rfind("\n", 0, offset) + 1
    rest = _REST_OF_LINE.match(text, offset)
    return text.rfind("\r", start, offset) + 1 or start, rest.end() if rest else offset


def directive_in(source: str, start: int, end: int, comment: str) -> Directive | None:
    """What the comment from start to end asks for, given its text."""
    if not (match := _DIRECTIVE.search(comment)):
        return None
    if (kind := (match[1] or match[2]).lower()) != "ignore":
        return Directive(kind, start, end)
    left, right = line_around(source, start)[0], line_around(source, end)[1]
    if match[2] or _LETTER.search(source, left, start) or _LETTER.search(source, end, right):
        return Directive("here", left, right)
    return Directive("next", start, end)


def silenced(
    text: str, blocks: list[tuple[int, str, list[ProseSpan]]], found: list[tuple[int, Directive]]
) -> list[tuple[int, int]]:
    """Sorted ranges that don't overlap. Each directive comes with the index of its block."""
    ranges, off = [], None
    for index, (kind, start, end) in found:
        start, end = blocks[index][0] + start, blocks[index][0] + end
        if kind == "here":
            ranges.append((start, end))
        elif kind == "next":
            last = next((last for last in _span_ends(blocks, index) if last > end), end)
            ranges.append((start, line_around(text, last)[1]))
        elif kind == "off" and off is None:
            off = start
        elif kind == "on" and off is not None:
            ranges.append((off, start))
            off = None
    if off is not None:
        ranges.append((off, len(text)))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged


def _span_ends(blocks: list[tuple[int, str, list[ProseSpan]]], first: int) -> Iterator[int]:
    for index in range(first, len(blocks)):
        offset, _, spans = blocks[index]
        yield from (offset + span.source_of(len(span.text.rstrip()) - 1) for span in spans)
