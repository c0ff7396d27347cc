"""Typst. Markup is prose, also in the content blocks inside code; strings are not."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsp_simplify.prose.builder import Parsed, SpanBuilder
from lsp_simplify.prose.directives import IGNORE
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import (
    BLANK_LINES,
    Insertion,
    Syntax,
    after_word,
    at_line_end,
    line_above,
)

_STRING = r"\"(?:\\.|[^\"\\])*\""
_EVERYWHERE = (
    r"(?P<comment>//[^\r\n]*)|(?P<nested>/\*)"
    r"|(?P<opaque>(?P<ticks>`{3,}+).*?(?P=ticks)|``(?!`)|`[^`\n]+(?:\n[^`\n]+)*`"
    r"|\$(?:\\.|[^$\\])*\$)|(?P<unclosed>```.*|\$\s.*)"
)
_MARKUP = re.compile(
    rf"(?P<address>https?://[^\s\])]*|@[\w:.-]*\w|\\u\{{\w*\}}|#{_STRING})|{_EVERYWHERE}"
    r"|(?P<heading>(?:^|(?<=\[))[ \t]*=+[ \t])|(?P<item>^[ \t]*(?:[-+/]|\d+\.)[ \t]|\n[ \t]*\r?$)"
    r"|#(?P<statement>let|set|show|import|include|if|for|while|context|return)\b(?!-)"
    r"|#(?P<call>[^\W\d][\w-]*(?:\.[^\W\d][\w-]*)*|(?=[({\[]))"
    r"|\\(?P<escaped>\S)|(?P<drop><[\w:.-]+>|(?<![^\W_])_|_(?![^\W_])|\\)"
    r"|(?P<bold>(?<![^\W_])\*|\*(?![^\W_]))|[\[\]~\n]",
    re.DOTALL | re.MULTILINE,
)
_CODE = re.compile(rf"{_STRING}|{_EVERYWHERE}|\\\$|[\[\](){{}};\n]", re.DOTALL)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_MORE_CALLS = re.compile(r"(?:\.[^\W\d][\w-]*(?=[(\[]))?[(\[]")
_INLINE = {"emph", "strong", "link", "text", "underline", "highlight", "smallcaps", "strike", "box"}
_CODE_CALLS = {"raw", "kbd", "code", "cite", "ref", "label"}


class _Frame(NamedTuple):
    opener: str  # A bracket; "#" for a statement, which ends with its line; "" for a plain `[`.
    call: str
    label: bool
    quoted: bool


class _Reader:
    def __init__(self, block: str) -> None:
        self._source = block
        self._builder = SpanBuilder(block)
        self._frames: list[_Frame] = []
        self._whole = True

    def read(self) -> Parsed:
        builder, at = self._builder, 0
        while token := (_CODE if self._in_code() else _MARKUP).search(self._source, at):
            self._text(at, token.start())
            at = token.end()
            if token.lastgroup == "comment":
                builder.comment(*token.span())
            elif token.lastgroup == "nested":
                at = self._nested_comment(token.start())
            elif token.lastgroup == "unclosed":
                self._whole = False
            else:
                at = self._code(token) if self._in_code() else self._markup(token)
        self._text(at, len(self._source))
        # Brackets in plain text need not be closed.
        closed = all(frame.opener in ("", "#") for frame in self._frames)
        return builder.parsed(self._whole and closed)

    def _in_code(self) -> bool:
        return bool(self._frames) and self._frames[-1].opener in ("(", "{", "#")

    def _text(self, start: int, end: int) -> None:
        if not self._frames or not (self._in_code() or self._frames[-1].call in _CODE_CALLS):
            self._builder.copy(start, end)

    def _markup(self, token: re.Match[str]) -> int:
        builder, kind, (start, end) = self._builder, token.lastgroup, token.span()
        if kind in ("heading", "item"):
            builder.finish()
            builder.heading, builder.label = kind == "heading", False
        elif kind == "statement":
            builder.finish()
            self._push("#")
        elif kind == "call":
            if token[kind] not in _INLINE:
                builder.opaque(start)
            return self._arguments(token[kind], end, first=True)
        elif kind == "bold":
            builder.label = not builder.label
        elif kind == "escaped":
            builder.copy(start + 1, end)
        elif kind in ("address", "opaque"):
            builder.opaque(start)
        elif token[0] == "\n" and builder.heading:
            builder.finish()
        elif token[0] == "]" and self._frames and self._frames[-1].opener:
            return self._pop(end)
        elif kind != "drop":
            builder.add(token[0].replace("~", " "), start)
            if token[0] == "[":
                self._push("")
            elif token[0] == "]" and self._frames:
                self._frames.pop()
        return end

    def _code(self, token: re.Match[str]) -> int:
        statement = self._frames[-1].opener == "#"
        if token[0] in ("(", "{", "["):
            self._push(token[0])
        elif statement and token[0] in ("\n", ";", "]"):
            self._frames.pop()
            return token.start() + (token[0] == ";")
        elif token[0] in (")", "}") and not statement:
            return self._pop(token.end())
        return token.end()

    def _arguments(self, call: str, at: int, first: bool = False) -> int:
        if first and not call and self._source.startswith("{", at):
            self._push("{")
            return at + 1
        if more := _MORE_CALLS.match(self._source, at):
            self._push(more[0][-1], call)
            return more.end()
        return at

    def _push(self, opener: str, call: str = "") -> None:
        builder = self._builder
        self._frames.append(_Frame(opener, call, builder.label, builder.quoted))
        if opener == "[":
            if call not in _INLINE:
                builder.finish()
            builder.label |= call == "strong"
            builder.quoted |= call == "quote"
            builder.heading |= call in ("heading", "title")

    def _pop(self, at: int) -> int:
        builder, frame = self._builder, self._frames.pop()
        if frame.opener == "[" and frame.call not in _INLINE:
            builder.finish()
        builder.label, builder.quoted = frame.label, frame.quoted
        return at if self._in_code() else self._arguments(frame.call, at)

    def _nested_comment(self, start: int) -> int:
        depth = 0
        for edge in _COMMENT_EDGE.finditer(self._source, start):
            if not (depth := depth + (1 if edge[0] == "/*" else -1)):
                self._builder.comment(start, edge.end())
                return edge.end()
        self._whole = False
        return len(self._source)


def _ignores(block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    if span.heading:
        yield line_above(block, offset, f"// {IGNORE}")
    yield at_line_end(block, offset, f"// {IGNORE}")
    yield after_word(block, offset, f"/* {IGNORE} */")


TYPST = Syntax(lambda block: _Reader(block).read(), _ignores, BLANK_LINES)
