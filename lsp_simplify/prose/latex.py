"""LaTeX. Macros are not expanded: a command's name, or its argument's look, says what is prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsp_simplify.prose.builder import Parsed, SpanBuilder
from lsp_simplify.prose.directives import IGNORE
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import BLANK_LINES, Insertion, Syntax, at_line_end, line_above

_BLANK_LINE = r"\n[ \t]*\r?\n"
_IN_PARAGRAPH = rf"(?:(?!{_BLANK_LINE})(?:\\.|[^\\]))"
_TOKEN = re.compile(
    rf"(?P<comment>%[^\r\n]*)(?:\r?(?!{_BLANK_LINE})\n[ \t]*)?"
    rf"|(?P<end>{_BLANK_LINE}|&|\\\\\*?(?:\[[^\]]{{0,20}}\])?|\\par\b|\\end\s*\{{(?P<left>[^{{}}]*)\}})"
    r"|\\begin\s*\{(?P<environment>[^{}]*)\}"
    r"|(?P<opaque>\\(?:verb\*?|lstinline(?:\[[^\]]*\])?|mintinline\{\w+\}|url|path)"
    r"(?P<bar>[^\w\s{\[*])[^\n]*?(?P=bar)|\\url\{[^}]*\}"
    rf"|\$\${_IN_PARAGRAPH}*?\$\$|\${_IN_PARAGRAPH}+?\$"
    rf"|\\\((?:(?!\\\(){_IN_PARAGRAPH}){{0,2000}}?\\\)"
    rf"|\\\[(?:(?!\\\[){_IN_PARAGRAPH}){{0,5000}}?\\\])"
    r"|\\(?P<command>[A-Za-z@]+)\*?|\\.|[{}~]|``?|''",
    re.DOTALL,
)
_SYMBOLS = {"~": " ", "``": "“", "''": "”", "`": "‘", "\\-": "", "\\/": "", "\\@": ""}
_SYMBOLS |= {f"\\{space}": " " for space in " ,;\n\r"} | {f"\\{sign}": sign for sign in "%&$#_"}
_BRACKET = re.compile(rf"\\.|(?<=\s)%[^\n]*|[{{}}\]]|{_BLANK_LINE}", re.DOTALL)
_ARGUMENT = re.compile(r"[ \t]*(?:%[^\n]*)?(?:\r?\n[ \t]*)?\{|\[|<[\d,+-]+>")
_PARAMETERS = re.compile(r"(?:\s*\\[A-Za-z@]+)?[^{\n]{0,80}(?=\{)")
_WORDS = re.compile(r"[^\W\d_]{2}[,.;:]?\s+[^\W\d_]")
_DEEPEST = 16  # Each level reads all that is inside it once more.

_HEADINGS = re.compile(r"part|chapter|(?:sub)*(?:section|paragraph)|(?:sub|frame)?title")
_ASIDES = {"footnote", "footnotetext", "caption", "marginpar", "thanks"}
_LABELS = {"textbf", "enquote", "menu", "keys", "button"}
_STYLES = _LABELS | {"emph", "underline", "uline", "mbox", "text", "alert", "hl"}
_STYLES |= {f"text{shape}" for shape in ("it", "sl", "sc", "sf", "rm", "up", "md", "normal")}
_SECOND_IS_TEXT = {"href", "textcolor", "colorbox", "hyperlink", "hypertarget", "foreignlanguage"}
_DEFINITIONS = re.compile(r"[egx]?def|(?:re)?new[a-z]+|provide\w+|(?:Declare|New|Renew|Provide)\w+")
_NOT_TEXT = re.compile(
    r".*(?:ref|cite|label|index|url|path|file|code|verb|tt$|math|setup|set$|style|graphics|input)"
    r".*|(?:use|set|addto|include|bib|add|lst|mint|gls|ac[lsf]?p?$|tikz|pgf|document|Require).*"
    r"|[hv]space|color|author|date|email|cmd|cs|si|num|qty|ce|keywords",
    re.IGNORECASE,
)
_CODE_ENVIRONMENTS = re.compile(
    r".*(?:verbatim|listing|code|math|matrix|picture|tikz|algorithm|example$).*"
    r"|minted|highlighting|knitrout|schunk|alltt|comment|filecontents|equation|eqnarray|(?:fl|x*)align(?:at)?|gather|multline"
    r"|array|cases|split|axis|forest|thebibliography|asy",
    re.IGNORECASE,
)
_QUOTATIONS = {"quote", "quotation", "verse", "displayquote"}


class _Group(NamedTuple):
    label: bool  # As it was outside.
    apart: bool  # Whether the group is a span of its own.
    arguments: bool  # Whether more arguments may follow it.


class _Reader:
    def __init__(self, block: str) -> None:
        self._source = block
        self._builder = SpanBuilder(block)
        self._groups: list[_Group] = []
        self._whole = True

    def read(self) -> Parsed:
        builder, at = self._builder, 0
        while token := _TOKEN.search(self._source, at):
            builder.copy(at, token.start())
            at = self._token(token)
        builder.copy(at, len(self._source))
        return builder.parsed(self._whole and not builder.quoted)

    def _token(self, token: re.Match[str]) -> int:
        """Reads a token and what belongs to it, and gives the offset after that."""
        builder, kind, at = self._builder, token.lastgroup, token.end()
        if kind == "command":
            return self._command(token["command"], token.start(), at)
        if kind == "environment":
            return self._environment(token["environment"], at)
        if kind == "comment":
            builder.comment(*token.span(kind))
        elif kind == "end":
            builder.finish()
            builder.quoted &= token["left"] not in _QUOTATIONS
            if token[0].isspace():  # So that a brace left open does no harm further on.
                self._groups, builder.label = [], False
        elif token[0] == "{":
            self._groups.append(_Group(builder.label, False, False))
        elif token[0] == "}":
            builder.label, apart, arguments = (self._groups or [_Group(False, False, False)]).pop()
            if apart:
                builder.finish()
            if arguments:
                return self._unknown_arguments(at)
        elif token[0] in _SYMBOLS:
            builder.add(_SYMBOLS[token[0]], token.start())
        else:
            builder.opaque(token.start())
        return at

    def _environment(self, name: str, at: int) -> int:
        self._builder.finish()
        if _CODE_ENVIRONMENTS.fullmatch(name.rstrip("*")):
            return self._skip_to(f"\\end{{{name}}}", at)
        self._builder.quoted |= name in _QUOTATIONS
        if name in ("frame", "block"):
            return self._enter(at, heading=True)
        while self._source.startswith(("{", "["), at):
            at = self._group_end(at + 1)
        return at

    def _command(self, name: str, start: int, at: int) -> int:
        builder = self._builder
        if name in _STYLES or name == "hyperref":
            return self._enter(at, label=name in _LABELS)
        if name in _SECOND_IS_TEXT:
            return self._enter(self._skip_arguments(at, most=1))
        if name in _ASIDES or _HEADINGS.fullmatch(name):
            return self._enter(at, apart=True, heading=name not in _ASIDES)
        if name in ("item", "bibitem"):
            builder.finish()
            return self._group_end(at + 1) if self._source.startswith("[", at) else at
        if name in ("bf", "bfseries", "em", "it", "itshape", "noindent", "centering", "small"):
            builder.label |= name.startswith("bf")
            return at
        if name in ("iffalse", "makeatletter", "ExplSyntaxOn"):
            ends = {"iffalse": "\\fi", "makeatletter": "\\makeatother"}
            return self._skip_to(ends.get(name, "\\ExplSyntaxOff"), at)
        if name not in ("label", "index"):
            builder.opaque(start)
        if name in ("tt", "ttfamily") and self._groups:
            builder.label = self._groups.pop().label
            return self._group_end(at, "}")
        if _DEFINITIONS.fullmatch(name) and name not in ("newline", "newpage", "newblock"):
            parameters = _PARAMETERS.match(self._source, at)
            return self._skip_arguments(parameters.end() if parameters else at, long=True)
        if _NOT_TEXT.fullmatch(name):
            return self._skip_arguments(at, long=name.endswith(("set", "setup")))
        return self._unknown_arguments(at)

    def _enter(
        self, at: int, label: bool = False, apart: bool = False, heading: bool = False
    ) -> int:
        """Goes into the next argument in braces."""
        builder = self._builder
        while argument := _ARGUMENT.match(self._source, at):
            at = argument.end()
            if argument[0][-1] == "{":
                self._groups.append(_Group(builder.label, apart or heading, False))
                if apart or heading:
                    builder.finish()
                builder.label |= label
                builder.heading |= heading
                break
            at = self._group_end(at) if argument[0] == "[" else at
        return at

    def _unknown_arguments(self, at: int) -> int:
        """Several words are prose. One word, or a list of settings, is more likely a name."""
        while self._source.startswith(("{", "["), at):
            end = self._group_end(at + 1)
            inside = self._source[at:end]
            may_enter = inside[0] == "{" and len(self._groups) < _DEEPEST
            if may_enter and _WORDS.search(inside) and "=" not in inside.partition("$")[0]:
                self._builder.add(" ", at)
                self._groups.append(_Group(self._builder.label, False, True))
                return at + 1
            at = end
        return at

    def _skip_arguments(self, at: int, most: int = 9, long: bool = False) -> int:
        while most and (argument := _ARGUMENT.match(self._source, at)):
            at = argument.end()
            if argument[0][-1] != ">":
                at = self._group_end(at, long=long)
            most -= argument[0][-1] == "{"
        return at

    def _group_end(self, at: int, closer: str = "", long: bool = False) -> int:
        """The end of the group just opened. Unless it is `long`, it ends with its paragraph."""
        closer = closer or ("]" if self._source[at - 1] == "[" else "}")
        depth = 0
        for bracket in _BRACKET.finditer(self._source, at):
            if bracket[0] == closer and depth <= 0:
                return bracket.end()
            if bracket[0].isspace() and not long:
                return bracket.start()
            depth += (bracket[0] == "{") - (bracket[0] == "}")
        self._whole &= not long
        return len(self._source)

    def _skip_to(self, closer: str, at: int) -> int:
        end = self._source.find(closer, at)
        self._whole &= end >= 0
        return end + len(closer) if end >= 0 else len(self._source)


def _ignores(block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    # The space before the comment stands in for the line end that the comment swallows.
    yield at_line_end(block, offset, f"% {IGNORE}")
    yield line_above(block, offset, f"% {IGNORE}")


LATEX = Syntax(lambda block: _Reader(block).read(), _ignores, BLANK_LINES)
