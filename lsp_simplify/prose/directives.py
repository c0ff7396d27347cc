"""Comments that switch findings off: `simplify off`, `simplify on` and `simplify ignore`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from lsp_simplify.prose.spans import Block, ProseSpan

IGNORE = "simplify ignore"

# The whole comment, with perhaps a reason; or a second comment on the end of another.
_DIRECTIVE = re.compile(
    r"\A\W*simplify[ \t:-]+(off|on|ignore)(?:\W*\Z|:\s|\s+--\s)|\s[%#/;-]+ simplify (ignore)\W*\Z",
    re.IGNORECASE,
)
_REST_OF_LINE = re.compile(r"[^\r\n]*")


class Directive(NamedTuple):
    kind: str
    """`off`, `on`, or `ignore`, which `aimed` makes `here` (start to end) or `next` (a span)."""
    start: int
    end: int


def line_around(text: str, offset: int) -> tuple[int, int]:
    start = text.rfind("\n", 0, offset) + 1
    rest = _REST_OF_LINE.match(text, offset)
    return text.rfind("\r", start, offset) + 1 or start, rest.end() if rest else offset


def kind_of(comment: str) -> str | None:
    match = _DIRECTIVE.search(comment)
    return (match[1] or match[2]).lower() if match else None


def aimed(source: str, spans: list[ProseSpan], found: list[Directive]) -> Iterator[Directive]:
    """An `ignore` beside prose covers its line. Any other covers the span that follows."""
    words = sorted(s.source_of(word.start()) for s in spans for word in re.finditer(r"\S+", s.text))
    for kind, start, end in sorted(found, key=lambda each: each.start):
        if kind == "ignore":
            left, right = line_around(source, start)[0], line_around(source, end)[1]
            beside = bisect_left(words, left) < bisect_left(words, right)
            yield Directive("here", left, right) if beside else Directive("next", start, end)
        else:
            yield Directive(kind, start, end)


def silenced(
    text: str, blocks: list[Block], found: list[tuple[int, Directive]]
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


def _span_ends(blocks: list[Block], first: int) -> Iterator[int]:
    for index in range(first, len(blocks)):
        offset, _, spans = blocks[index]
        yield from (offset + span.source_of(len(span.text.rstrip()) - 1) for span in spans)
