"""Org, as Emacs exports it."""

import re
from collections.abc import Iterator

from lsp_simplify.prose.builder import Parsed, SpanBuilder
from lsp_simplify.prose.directives import IGNORE, line_around
from lsp_simplify.prose.inline import paired, read_inline
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import BLANK_LINES, Insertion, Syntax, after_word, at_line_end

_MARKUP = "|".join(
    [
        r"@@comment:(?P<comment>.{0,500}?)@@|@@[\w-]+:.{0,500}?@@",
        r"=(?<!\w.)\S.{0,300}?(?<=\S)=(?!\w)|~(?<!\w.)\S.{0,300}?(?<=\S)~(?!\w)",
        r"\[\[[^\]]{1,900}\]\[(?P<text_link>.{1,500}?)\]\]|\[\[[^\]]{1,900}\]\]",
        r"\[fn:[\w-]*:(?P<text_note>[^\[\]]{1,900})\]|\[(?:fn:|cite[:/]|\d{4}-)[^\]]{0,300}\]",
        r"<<<?[^<>]{1,200}>>>?|<(?:\d{4}-|[a-z]+:)[^<>]{1,500}>|\b[a-z]{2,9}:[^\s|:][^\s|]*",
        r"\{\{\{.{1,500}?\}\}\}",
        r"\b(?:src|call)_[^\s{(]{1,99}(?:\[[^\]]{0,300}\])?(?:\{[^}]{0,900}\}|\([^)]{0,900}\))",
        r"\$\$.{1,2000}?\$\$|\$[^\s$][^$]{0,200}(?<=\S)\$(?!\w)|\\\(.{1,900}?\\\)|\\\[.{1,2000}?\\\]",
        r"\\[a-zA-Z]+(?:\{[^{}]*\})*",
        paired("*", "label"),
        r"(?<![^\s(\"'{-])" + paired("/", "text_italic"),
        paired("_", "text_underlined"),
        paired("+", "text_struck"),
    ]
)
_INLINE = re.compile(_MARKUP, re.DOTALL)
_ROW = re.compile(rf"(?P<cell>\|)|{_MARKUP}")
# What a line can start. Whatever lies between two of these is the text of a paragraph.
_ELEMENT = re.compile(
    r"^(?:\*+[ ]+(?:(?-i:TODO|DONE|NEXT|WAITING|COMMENT)[ ]+)?(?:\[#\w\][ ]+)?"
    r"(?P<heading>[^\r\n]*?)(?:[ \t]:[\w@#%:]+:[ \t]*)?\r?$"
    r"|[ \t]*(?:"
    r"#\+begin_(?P<code>src|example|export|comment)\b.*?(?:^[ \t]*#\+end_(?P=code)|(?P<open>\Z))"
    r"|\\begin\{(?P<maths>[\w*]+)\}.*?(?:\\end\{(?P=maths)\}|(?P<open_maths>\Z))"
    r"|#\+(?P<quote>begin|end)_(?:quote|verse)\b[^\n]*"
    r"|#\+(?:title|subtitle|caption):(?P<title>[^\r\n]*)"
    r"|(?P<comment>#(?!\S)[^\r\n]*)"
    r"|:(?:properties|logbook):.{0,5000}?:end:"
    r"|(?:#\+|:(?!\S)|:[\w-]+:|\|-|\+-[-+]|-{5}|(?-i:SCHEDULED|DEADLINE|CLOSED|CLOCK):)[^\n]*"
    r"|(?P<row>\|[^\r\n]*)"
    r"|(?:[-+*]|\d+[.)])[ \t]+(?:\[[ X-]\][ \t]+)?(?:\S+[ \t]+::(?!\S))?|\[fn:[\w-]+\]|\r?$"
    r"))",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)


def parse(block: str) -> Parsed:
    builder, at, whole = SpanBuilder(block), 0, True
    for element in _ELEMENT.finditer(block):
        read_inline(builder, _INLINE, at, element.start())
        builder.finish()
        at, kind = element.end(), element.lastgroup
        if kind in ("heading", "title", "row"):
            builder.heading = kind != "row"
            read_inline(builder, _ROW if kind == "row" else _INLINE, *element.span(kind))
            builder.finish()
        elif kind == "comment":
            builder.comment(*element.span(kind))
        elif kind == "quote":
            builder.quoted = element[kind].lower() == "begin"
        elif kind in ("open", "open_maths"):
            whole = False
    read_inline(builder, _INLINE, at, len(block))
    return builder.parsed(whole and not builder.quoted)


def _ignores(block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    if span.heading:  # Links name a heading by its text.
        yield line_around(block, offset)[0], f"# {IGNORE}\n"
    # A comment line would split a paragraph or a table. No exporter is called "comment".
    yield at_line_end(block, offset, f"@@comment:{IGNORE}@@", before="|\\")
    yield after_word(block, offset, f"@@comment:{IGNORE}@@")


ORG = Syntax(parse, _ignores, BLANK_LINES)
