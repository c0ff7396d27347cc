"""Inline markup that one pattern describes, as in AsciiDoc and Org."""

import re

from lsp_simplify.limits import check_depth
from lsp_simplify.prose.builder import SpanBuilder


def paired(mark: str, group: str = "") -> str:
    """A pattern for text between two marks at the edges of words, such as `*bold*`."""
    mark = re.escape(mark)
    inside = rf"(?:\S|\S[^{mark}]{{0,500}}?\S)"
    return rf"{mark}(?<![^\W_].){f'(?P<{group}>{inside})' if group else inside}{mark}(?![^\W_])"


def read_inline(
    builder: SpanBuilder, markup: re.Pattern[str], start: int, end: int, depth: int = 0
) -> None:
    """Adds a stretch of the source. Each match is opaque, but for the group that it names.

    A group `text…` is prose (`text_note`, a footnote, in a span of its own), `label…` is a label,
    `comment…` is a comment, `drop…` takes up no room, and `cell…` ends the span.
    """
    check_depth(depth)
    for match in markup.finditer(builder.source, start, end):
        builder.copy(start, match.start())
        start, group = match.end(), match.lastgroup or ""
        if group.startswith(("text", "label")):
            outer = builder.label
            if group == "text_note":
                builder.finish()
            builder.label |= group.startswith("label")
            read_inline(builder, markup, *match.span(group), depth + 1)
            builder.label = outer
            if group == "text_note":
                builder.finish()
        elif group.startswith("comment"):
            builder.comment(*match.span(), match[group])
        elif group.startswith("cell"):
            builder.finish()
        elif not group.startswith("drop"):
            builder.opaque(match.start())
    builder.copy(start, end)
