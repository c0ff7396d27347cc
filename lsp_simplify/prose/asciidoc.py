"""AsciiDoc, as Asciidoctor reads it."""

import re
from collections.abc import Iterator

from lsp_simplify.prose.builder import Parsed, SpanBuilder
from lsp_simplify.prose.directives import IGNORE, line_around
from lsp_simplify.prose.inline import paired, read_inline
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import Insertion, Syntax, after_front_matter, lines

_MARKUP = "|".join(
    [
        r"\+\+\+.{1,500}?\+\+\+|\+\+.{1,200}?\+\+|\$\$.{1,500}?\$\$",
        r"[\"']`(?<!\w..)(?P<label_quoted>[^`]{1,500})`[\"']|``[^`]{1,500}``|`[^`]{1,500}`",
        paired("+"),
        r"\bbtn:\[(?P<label_button>[^\]]{1,200})\]",
        r"footnote:[\w-]{0,100}\[(?P<text_note>[^\]]{1,900})\]",
        r"\b(?:https?://|link:|xref:|mailto:)[^\s\[]{0,500}\[(?P<text_link>[^\]=]{1,900})\]",
        r"\b[a-z][a-z0-9]{1,20}:[^\s\[]{0,500}\[(?:\\\]|[^\]]){0,900}\]|\b[a-z]{2,9}://[^\s|]+",
        r"<<[^,<>]{1,200},(?P<text_reference>[^<>]{1,300})>>|<<[^<>]{1,200}>>",
        r"(?P<drop_anchor>\[\[\[?[^\]]{1,200}\]\]\]?|\(\(\(.{1,200}?\)\)\)|\[[^\]\[]{1,80}\](?=[#*_`]))",
        r"\{[\w:-]+\}|&#?\w+;",
        r"\*\*(?P<label_anywhere>.{1,500}?)\*\*|__(?P<text_anywhere>.{1,500}?)__",
        paired("*", "label_bold"),
        paired("_", "text_italic"),
        paired("#", "text_marked"),
    ]
)
_INLINE = re.compile(_MARKUP, re.DOTALL)
# A cell in the literal or monospaced style is code.
_IN_TABLE = re.compile(
    rf"(?P<cell>(?<!\S)[\d.+*<>^]*(?:[lm]\|[^|]*|[adehs]?\|)|(?<!\\)\|)|{_MARKUP}", re.DOTALL
)
_DELIMITER = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|={4,}|\*{4,}|_{4,}|--|[|,:!]={3,}|```.*")
_UNDERLINE = re.compile(r"([-=~^+])\1+")
_ATTRIBUTES = re.compile(r"\[(?![\s\]])(?P<style>\w*).*\]")
_NOT_PROSE = re.compile(r":!?\w[\w-]*!?:(?:\s.*)?|\w+::\S*\[.*\]|\+|'{3,}|<{3,}")
_HEADING = re.compile(r"(?:={1,6}|#{1,6})[ \t]+")
_TITLE = re.compile(r"\.(?=[^\s.])")
_BULLET = r"[ \t]*(?:[*.]{1,5}|-|\d+\.|<(?:\d+|\.)>)[ \t]+(?:\[[ x*]\][ \t]+)?"
_TERM = r"[^\r\n]{1,200}?(?:::{1,3}|;;)(?!\S)"
_ITEM = re.compile(rf"{_BULLET}|(?P<term>{_TERM})")
_LEAD = re.compile(r"(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION):[ \t]+|(?P<quote>> )")
_CODE_STYLES = {"source", "listing", "literal", "pass", "stem", "latexmath", "asciimath", "comment"}
_CODE_STYLES |= {"verse", "synopsis", "plantuml", "mermaid", "graphviz", "ditaa"}


class _Reader:
    def __init__(self, block: str) -> None:
        self._builder = SpanBuilder(block)
        self._lines = lines(block)
        self._open: list[tuple[str, bool]] = []  # Delimiters, and whether each begins a quotation.
        self._style = ""
        self._text: tuple[int, int] | None = None  # Lines whose inline markup is yet to be read.
        self._in = ""  # "paragraph", "literal", or "term" until its description starts.

    def read(self) -> Parsed:
        builder, index = self._builder, 0
        while index < len(self._lines):
            index = self._line(index) + 1
        self._finish()
        return builder.parsed(index == len(self._lines) and not self._open and not self._style)

    def _line(self, index: int) -> int:
        """Reads from one line on, and gives the index of the last that it took."""
        builder, (start, line) = self._builder, self._lines[index]
        end = start + len(line)
        if not line:
            self._finish(then="term" if self._in == "term" else "")
        elif _DELIMITER.fullmatch(line):
            return self._delimiter(index, "```" if line[0] == "`" else line)
        elif self._in == "literal" and line != "+":
            pass
        elif line.startswith("//"):
            self._flush()
            builder.comment(start, end)
        elif attributes := _ATTRIBUTES.fullmatch(line):
            self._finish()
            self._style = attributes["style"] or self._style
        elif _NOT_PROSE.fullmatch(line):
            self._finish()
            while line[0] == ":" and self._lines[index][1].endswith(" \\"):
                if (index := index + 1) == len(self._lines):
                    break
        elif not self._in and (title := _HEADING.match(line) or _TITLE.match(line)):
            self._heading(start + title.end(), end)
            self._style = self._style if line[0] == "." else ""
        elif not self._in and self._is_underlined(index):
            # It is a title only while it is as long as its underline, so a fix would break it.
            self._finish()
            self._style = ""
            return index + 1
        else:
            self._prose(start, line)
        return index

    def _prose(self, start: int, line: str) -> None:
        end = start + len(line)
        style, self._style = self._style, ""
        if style in _CODE_STYLES:
            self._finish(then="literal")
        elif item := _ITEM.match(line):
            self._finish()
            if item["term"] and " " in item["term"].strip():  # One word is mostly a name in code.
                self._heading(start, start + len(item["term"].rstrip(":;")))
            self._text = start + item.end(), end + 1
            self._in = "term" if item.end() == len(line) else "paragraph"
        elif not self._in and line[0] in " \t" and not self._in_table():
            self._in = "literal"
        else:
            if not self._in and (lead := _LEAD.match(line)):
                start += lead.end()
                style = "quote" if lead["quote"] else style
            self._builder.quoted |= style == "quote"
            self._text = self._text[0] if self._text else start, end + 1
            self._in = "paragraph"

    def _delimiter(self, index: int, line: str) -> int:
        style, self._style = self._style, ""
        if self._open and self._open[-1][0] == line:
            self._flush()
            self._open.pop()
        elif (line[0] in "-.+/`,:!" and line != "--") or style in _CODE_STYLES:
            rest = range(index + 1, len(self._lines))
            index = next((each for each in rest if self._lines[each][1] == line), len(self._lines))
        else:
            self._finish()
            self._open.append((line, line[0] == "_" or style == "quote"))
        self._finish()
        return index

    def _is_underlined(self, index: int) -> bool:
        line, below = self._lines[index][1], self._lines[min(index + 1, len(self._lines) - 1)][1]
        return bool(_UNDERLINE.fullmatch(below)) and abs(len(below) - len(line)) < 2

    def _in_table(self) -> bool:
        return bool(self._open) and self._open[-1][0][0] == "|"

    def _heading(self, start: int, end: int) -> None:
        self._builder.heading, self._text = True, (start, end)
        self._finish()

    def _flush(self) -> None:
        if self._text:
            read_inline(self._builder, _IN_TABLE if self._in_table() else _INLINE, *self._text)
            self._text = None

    def _finish(self, then: str = "") -> None:
        self._flush()
        self._builder.finish()
        self._builder.quoted = any(quoted for _, quoted in self._open)
        self._in = then


def _ignores(block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    for inside in (offset, span.sources[0]):
        start = line_around(block, inside)[0]
        # Between a blank line and an item, a comment would split the list in two.
        if _ITEM.match(block, start) and (before := block[:start].rstrip()):
            yield line_around(block, len(before))[1], f"\n// {IGNORE}"
        yield start, f"// {IGNORE}\n"


# A list stays in one block, for the sake of `_ignores`.
_CUT = re.compile(rf"\n[ \t]*\r?\n(?=\S)(?!{_BULLET}|{_TERM})")
ASCIIDOC = Syntax(lambda block: _Reader(block).read(), _ignores, _CUT, after_front_matter)
