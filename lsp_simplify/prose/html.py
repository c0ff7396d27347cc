"""HTML, through the standard library's parser: whole pages, and the HTML inside Markdown."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from html.parser import HTMLParser

from lsp_simplify.prose.builder import Parsed, SpanBuilder
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import Insertion, Syntax, after_front_matter, after_word, at_line_end

COMMENT = "<!-- simplify ignore -->"

_CODE = {"c", "code", "kbd", "samp", "var", "tt", "math", "svg"}
_CODE_BLOCKS = {"pre", "script", "style", "textarea", "xmp"}
_LABELS = {"b", "strong", "button"}
_HEADINGS = {"title", "h1", "h2", "h3", "h4", "h5", "h6"}
_INLINE = _LABELS | {
    *("a", "abbr", "acronym", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font"),
    *("i", "ins", "mark", "q", "s", "small", "span", "sub", "sup", "time", "u", "wbr"),
}
_DEEPEST_LANGUAGE = 8
_WHOLE_PAGE = {"html", "body"}
_VOID = {"br", "hr", "img", "input", "link", "meta", "wbr"}
_CODE_CLASS = re.compile(r"(?:^|\s)(?:notranslate|math|katex|mermaid)(?:\s|$)")
_LABEL_CLASS = re.compile(r"\b(?:gui\w+|menuselection|uicontrol)\b")
_HUGE_ENTITY = re.compile(r"&#(?=[0-9]{100})")  # Python refuses to convert so long a number.
# Entities; then template tags and MathJax, which a page's source often holds.
_IN_TEXT = re.compile(
    r"(&#?\w{1,32};)|\{\{[^{}]*\}\}|\{%[^%]*%\}|\$\$[^$]*\$\$"
    r"|(?<!\\)\\[(\[](?:[^\\]|\\[^()\[\]])*\\[)\]]"
)


class HtmlReader(HTMLParser):
    """Writes stretches of HTML into a builder, and remembers which elements are open."""

    def __init__(self, builder: SpanBuilder) -> None:
        super().__init__(convert_charrefs=True)
        self._builder = builder
        self._at = self._end = 0
        self._last = ""  # What the parser has just read: "text", "comment" or something else.
        # The tag that began each state, and how many with that name are open.
        self._open: dict[str, tuple[str, int]] = {}
        self._outer_languages: dict[str, str] = {}  # By the state of each element with a `lang`.

    @property
    def in_code(self) -> bool:
        return "code" in self._open

    def end_paragraph(self) -> None:
        self._open.pop("code", None)
        self._open.pop("label", None)
        self._builder.label = False

    def read(self, start: int, end: int) -> bool:
        """False if the stretch ends inside a tag, a comment, code, a quotation or a language."""
        self.reset()
        self._at, self._end = start, end
        with suppress(AssertionError):  # Its answer to a half-typed `<![`.
            # Without the space it would hold back text that ends like the start of an entity.
            self.feed(_HUGE_ENTITY.sub("&?", self._builder.source[start:end]) + " ")
        return not (self.rawdata or self._outer_languages or self._open.keys() & {"code", "quoted"})

    def updatepos(self, i: int, j: int) -> int:
        """The parser calls this after each thing that it reads, with its exact extent."""
        if i < j:
            start, self._at = self._at, self._at + j - i
            if self._last == "comment":
                self._builder.comment(start, self._at)
            elif self._last == "text":
                self._text(start, min(self._at, self._end))
            self._last = ""
        return j

    def handle_data(self, data: str) -> None:
        self._last = "" if self.in_code else "text"

    def handle_comment(self, data: str) -> None:
        self._last = "" if self.in_code else "comment"

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = next((value or "" for name, value in attrs if name == "class"), "")
        code = tag in _CODE or tag in _CODE_BLOCKS or _CODE_CLASS.search(classes)
        if self.in_code:
            pass
        elif tag == "br":
            self._builder.add(" ", self._at)
        elif tag in _CODE or tag == "img" or (tag in _INLINE and code):
            self._builder.opaque(self._at)
        elif tag not in _INLINE:
            self._builder.finish()
            self._builder.heading = tag in _HEADINGS
        if tag not in _VOID:
            self._count(tag, 1)
            # The whole page's language is `declared_language`'s to find.
            if (language := dict(attrs).get("lang")) and tag not in _WHOLE_PAGE:
                self._enter_language(tag, language)
            if code or ("translate", "no") in attrs:
                self._open.setdefault("code", (tag, 1))
            elif tag in _LABELS or _LABEL_CLASS.search(classes):
                self._open.setdefault("label", (tag, 1))
                self._builder.label = True
            elif tag == "blockquote":
                self._open.setdefault("quoted", (tag, 1))
                self._builder.quoted = True

    def handle_endtag(self, tag: str) -> None:
        if tag in _VOID:
            return
        self._count(tag, -1)
        if tag not in _INLINE and tag not in _CODE:
            # An inline element that was never closed ends with its paragraph.
            for state, (name, _) in list(self._open.items()):
                if name in _INLINE or name in ("code", "kbd", "samp", "var", "tt"):
                    self._close(state)
            if not self.in_code:
                self._builder.finish()

    def _enter_language(self, tag: str, language: str) -> None:
        if not self.in_code and len(self._outer_languages) < _DEEPEST_LANGUAGE:
            state = f"language {self._at}"
            self._open[state], self._outer_languages[state] = (tag, 1), self._builder.language
            self._switch_to(language)

    def _switch_to(self, language: str) -> None:
        if language != self._builder.language:
            heading = self._builder.heading
            self._builder.finish()
            self._builder.heading, self._builder.language = heading, language

    def _count(self, tag: str, step: int) -> None:
        for state, (name, depth) in list(self._open.items()):
            if name == tag and state in self._open:
                self._open[state] = name, depth + step
                if not depth + step:
                    self._close(state)

    def _close(self, state: str) -> None:
        self._open.pop(state, None)
        if state in self._outer_languages:
            # Elements inside it that were never closed end with it.
            while (inner := self._outer_languages.popitem())[0] != state:
                self._open.pop(inner[0], None)
            self._switch_to(inner[1])
        elif state == "quoted":
            self._builder.finish()
            self._builder.quoted = False
        elif state == "label":
            self._builder.label = False

    def _text(self, start: int, end: int) -> None:
        builder = self._builder
        for match in _IN_TEXT.finditer(builder.source, start, end):
            builder.copy(start, match.start())
            if match[1] and len(character := unescape(match[1])) == 1:
                builder.add(character, match.start())
            else:
                builder.opaque(match.start())
            start = match.end()
        builder.copy(start, end)


def parse(block: str) -> Parsed:
    builder = SpanBuilder(block)
    return builder.parsed(HtmlReader(builder).read(0, len(block)))


def _ignores(block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    yield at_line_end(block, offset, COMMENT)
    yield after_word(block, offset, COMMENT)


# A line that starts with a block element. The cut is at the line's start, so lines stay whole.
_CUT = re.compile(r"\n(?=[ \t]*<(?:p|div|li|h[1-6]|tr|d[dt]|section|table|[ou]l)[\s>])", re.I)
HTML = Syntax(parse, _ignores, _CUT, after_front_matter)
