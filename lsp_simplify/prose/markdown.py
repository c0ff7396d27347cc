"""Markdown (CommonMark, GFM and MDX), through pulldown-cmark."""

import html
import re
from typing import Any

import pyromark

from lsp_simplify.prose.spans import OPAQUE, ProseSpan, SpanBuilder

FRONT_MATTER = re.compile(
    r"---[ \t]*\r?\n(?![ \t]*\r?\n).*?^(?:---|\.\.\.)[ \t]*\r?$"
    r"|\+\+\+[ \t]*\r?\n.*?^\+\+\+[ \t]*\r?$",
    re.DOTALL | re.MULTILINE,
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
_MDX_MODULE = re.compile(
    r"import\s+(?:[^\n]*?\bfrom\s+)?['\"]|import\s+\{|export\s+(?:const|let|default|function|\{)"
)
_HTML_PART = re.compile(
    r"<!--.*?(?:-->|$)|<(?P<close>/?)(?P<tag>[A-Za-z][\w.-]*)"
    r"(?:\"[^\"]*\"|'[^']*'|[^<>\"'])*>?|<[!?][^>]*>?|(?P<entity>&#?\w+;)|(?P<text>[^<&]+|.)",
    re.DOTALL,
)
_HTML_CODE = {"code", "kbd", "samp", "var", "tt", "pre", "script", "style", "textarea", "math"}
_HTML_INLINE = _HTML_CODE | {"a", "b", "i", "u", "em", "strong", "span", "mark", "sub", "sup"}
_AS_SPACE = str.maketrans("\r\n\t", "   ")


def parse(block: str) -> tuple[list[ProseSpan], bool]:
    """The block's spans, and false if it ends inside a code fence or an HTML comment."""
    # One more paragraph goes on the end: whatever is still open swallows it.
    reader = _Reader(block + "\n\n.")
    whole = reader.read() == len(block) + 2
    return (reader.builder.spans[:-1] if whole else reader.builder.spans), whole


def _variant(value: Any) -> tuple[str, Any]:
    """A Rust enum arrives as its name, or as a dict of its name and what it holds."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


class _Reader:
    def __init__(self, source: str) -> None:
        self.builder = SpanBuilder()
        self._source = source
        self._bytes = source.encode(errors="replace")
        self._last = (0, 0)
        self._quotes: list[bool] = []
        self._in_html_code = False

    def _offset(self, byte: int) -> int:
        """Characters before a UTF-8 offset, counted from the last offset asked for."""
        if len(self._bytes) == len(self._source):
            return byte
        known, offset = self._last
        step = len(self._bytes[min(known, byte) : max(known, byte)].decode())
        self._last = byte, offset + (step if byte > known else -step)
        return self._last[1]

    def read(self) -> int:
        """Fills the builder, and gives the offset of the last paragraph."""
        last_paragraph = -1
        skip = 0
        # Every reference counts as defined, so that a block reads the same without the rest.
        events: Any = pyromark.events_with_range(
            self._bytes.decode(), options=_OPTIONS, broken_link_callback=lambda _: ("", "")
        )
        for event, place in events:
            kind, value = _variant(event)
            if skip:
                skip += (kind == "Start") - (kind == "End")
                continue
            start = self._offset(place["start"])
            if kind == "Text":
                if not self._in_html_code:
                    self.builder.add(value, start)
            elif kind in ("SoftBreak", "HardBreak"):
                self.builder.add(" ", start)
            elif kind in ("Code", "InlineMath", "DisplayMath"):
                self.builder.add(OPAQUE, start)
            elif kind == "InlineHtml":
                self._html(start, self._offset(place["end"]))
            elif kind in ("Start", "End"):
                tag, detail = _variant(value)
                if tag in _INLINE:
                    if detail and detail["link_type"] not in _FREE_LINKS:
                        self.builder.add(OPAQUE, start)
                        skip = 1
                    continue
                self._finish()
                if kind == "Start":
                    skip = self._open(tag, detail, start, place["end"])
                    last_paragraph = start if tag == "Paragraph" else last_paragraph
                elif tag == "BlockQuote":
                    self._quotes.pop()
        return last_paragraph

    def _open(self, tag: str, detail: object, start: int, end_byte: int) -> bool:
        """Starts a block, and says whether to skip the events inside it."""
        if tag == "BlockQuote":
            self._quotes.append(detail is None)  # An alert is the author's own text.
        elif tag == "HtmlBlock":
            self._html(start, self._offset(end_byte))
            self._finish()
        return tag in ("CodeBlock", "HtmlBlock") or (
            tag == "Paragraph" and bool(_MDX_MODULE.match(self._source, start))
        )

    def _finish(self) -> None:
        self.builder.finish(quoted=any(self._quotes))
        self._in_html_code = False

    def _html(self, start: int, end: int) -> None:
        for part in _HTML_PART.finditer(self._source, start, end):
            if tag := (part["tag"] or "").lower():
                if tag in _HTML_CODE:
                    if not self._in_html_code:
                        self.builder.add(OPAQUE, part.start())
                    self._in_html_code = not part["close"]
                elif tag not in _HTML_INLINE and not self._in_html_code:
                    self._finish()
            elif not self._in_html_code:
                text = html.unescape(part["entity"]) if part["entity"] else part["text"] or ""
                self.builder.add(text.translate(_AS_SPACE), part.start())
