"""Markdown (CommonMark, GFM, MDX, MyST and Quarto), through pulldown-cmark."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyromark

from lsp_simplify.limits import check_depth
from lsp_simplify.prose import dialects
from lsp_simplify.prose.builder import Parsed, SpanBuilder, excerpt
from lsp_simplify.prose.html import COMMENT, HtmlReader
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import (
    FRONT_MATTER,
    Insertion,
    Syntax,
    after_front_matter,
    after_word,
    at_line_end,
    line_above,
)

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_GFM
    | pyromark.Options.ENABLE_WIKILINKS
)
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image"}
# In the other kinds of link the visible text is also the address, so a fix would break it.
_FREE_LINKS = ("Inline", "Reference", "ReferenceUnknown")


def parse(block: str, mdx: bool = False, depth: int = 0) -> Parsed:
    check_depth(depth)
    return _Reader(block, mdx, depth).read()


def parse_excerpt(text: str, mdx: bool = False, depth: int = 0) -> Parsed:
    """A notebook cell or the body of a MyST directive, which may have front matter of its own."""
    header = FRONT_MATTER.match(text)
    return parse(text[header.end() :].rjust(len(text)) if header else text, mdx, depth)


def _variant(value: Any) -> tuple[str, Any]:
    """A Rust enum arrives as its name, or as a dict of its name and what it holds."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


class _Reader:
    def __init__(self, block: str, mdx: bool, depth: int) -> None:
        # One more paragraph goes on the end: whatever is still open swallows it.
        self._source = block + "\n\n."
        self._builder = SpanBuilder(block)
        self._mdx, self._depth = mdx, depth
        self._html: HtmlReader | None = None
        self._bytes = self._source.encode(errors="replace")
        self._last = (0, 0)
        self._quotes: list[bool] = []
        self._hidden = 0  # Text before this offset belongs to a dialect's markup.
        self._whole = True
        self._after_admonition = False

    def _offset(self, byte: int) -> int:
        """Characters before a UTF-8 offset, counted from the last offset asked for."""
        if len(self._bytes) == len(self._source):
            return byte
        known, offset = self._last
        step = len(self._bytes[min(known, byte) : max(known, byte)].decode())
        self._last = byte, offset + (step if byte > known else -step)
        return self._last[1]

    def read(self) -> Parsed:
        builder = self._builder
        # Every reference counts as defined, so that a block reads the same without the rest.
        events: Any = iter(
            pyromark.events_with_range(
                self._bytes.decode(), options=_OPTIONS, broken_link_callback=lambda _: ("", "")
            )
        )
        for event, place in events:
            kind, value = _variant(event)
            start = self._offset(place["start"])
            if kind == "Text":
                self._text(value, start)
            elif kind in ("Start", "End"):
                tag, detail = _variant(value)
                if tag == "Strong":
                    builder.label = kind == "Start"
                elif tag not in _INLINE:
                    self._finish()
                    if kind == "Start" and start == len(self._source) - 1:
                        return builder.parsed(self._whole and not builder.quoted)
                    if kind == "Start":
                        self._open(tag, detail, start, place["end"], events)
                    elif tag == "BlockQuote":
                        self._quotes.pop()
                        builder.quoted = any(self._quotes)
                elif detail and detail["link_type"] not in _FREE_LINKS:
                    self._contents(events)
                    if start >= self._hidden:
                        builder.opaque(start)
            elif start < self._hidden:
                continue
            elif kind in ("SoftBreak", "HardBreak"):
                builder.add(" ", start)
            elif kind in ("Code", "InlineMath", "DisplayMath"):
                builder.opaque(start)
            elif kind == "InlineHtml":
                self._read_html(start, self._offset(place["end"]))
        return builder.parsed(False)

    def _contents(self, events: Any) -> list[tuple[str, int]]:
        """Takes the events up to the end of the element just begun, and gives their text."""
        pieces, depth = [], 1
        while depth:
            event, place = next(events)
            kind, value = _variant(event)
            depth += (kind == "Start") - (kind == "End")
            if kind == "Text":
                pieces.append((value, self._offset(place["start"])))
        return pieces

    def _open(self, tag: str, detail: Any, start: int, end_byte: int, events: Any) -> None:
        builder = self._builder
        if tag == "Heading":
            builder.heading = True
        elif tag == "BlockQuote":
            self._quotes.append(detail is None and not dialects.CALLOUT.match(self._source, start))
            builder.quoted = any(self._quotes)
        elif tag == "HtmlBlock":
            self._contents(events)
            if start >= self._hidden:
                self._html_block(start, min(self._offset(end_byte), len(builder.source)))
        elif tag == "CodeBlock":
            pieces, info = self._contents(events), _variant(detail)[1]
            if info is None:
                prose = self._mdx or self._after_admonition
            else:
                prose = dialects.holds_prose(info)
            if prose and start >= self._hidden:
                self._embed(pieces)
        self._after_admonition = bool(dialects.ADMONITION.match(self._source, start))

    def _embed(self, pieces: list[tuple[str, int]]) -> None:
        inner = excerpt(piece for piece in pieces if piece[1] < len(self._builder.source))
        self._builder.embed(inner, parse_excerpt(inner.text, self._mdx, self._depth + 1))

    def _html_block(self, start: int, end: int) -> None:
        # In MDX the lines after a tag are Markdown still, and may be fenced code.
        tags = dialects.JSX_LINES.match(self._source, start, end) if self._mdx else None
        if tags:
            self._embed([(self._source[tags.end() : end], tags.end())])
        else:
            self._read_html(start, end)
            self._finish()

    def _read_html(self, start: int, end: int) -> None:
        self._html = self._html or HtmlReader(self._builder)
        self._html.read(start, end)

    def _finish(self) -> None:
        self._builder.finish()
        if self._html:
            self._html.end_paragraph()

    def _text(self, text: str, start: int) -> None:
        if self._html and self._html.in_code:
            return
        builder, end = self._builder, start + len(text)
        at = max(start, self._hidden)
        if at == start and not self._source.startswith(text, start):
            builder.add(text, start)  # An entity.
            return
        for markup in dialects.markup_in(builder.source, at, end, self._mdx):
            builder.copy(at, markup.start)
            if markup.kind == "comment":
                builder.comment(markup.start, markup.end)
            elif markup.kind == "inline":
                builder.opaque(markup.start)
            else:
                builder.finish()
                self._whole &= markup.kind != "open"
            at = self._hidden = markup.end
        builder.copy(at, end)


def ignores(block: str, offset: int, span: ProseSpan, mdx: bool = False) -> Iterator[Insertion]:
    comment = "{/* simplify ignore */}" if mdx else COMMENT
    if span.heading:  # On the heading's own line it would change the anchor.
        yield line_above(block, offset, comment + "\n" * mdx)
    yield at_line_end(block, offset, comment, before="|\\")
    yield after_word(block, offset, comment)


MARKDOWN = Syntax(parse, ignores, regions=after_front_matter)
MDX = Syntax(partial(parse, mdx=True), partial(ignores, mdx=True), regions=after_front_matter)
