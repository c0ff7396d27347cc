"""Comments and docstrings in source code, found by Pygments and read as Markdown or reST."""

import re
from collections.abc import Iterator
from functools import partial

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String

from lsp_simplify.prose import markdown
from lsp_simplify.prose.builder import Parsed, SpanBuilder, dedented
from lsp_simplify.prose.directives import IGNORE, Directive, kind_of, line_around
from lsp_simplify.prose.html import COMMENT
from lsp_simplify.prose.spans import OPAQUE, ProseSpan
from lsp_simplify.prose.syntax import BLANK_LINES, Insertion, Syntax, at_line_end, blank_out, lines

# This goes on the end of a block. If something is still open, it swallows the first name.
_PROBE = "\nx\n*/ -} ]] `\n\"\"\" '''\n=end\n"
# Whatever could start a comment, or a string of several lines.
_OPENER = re.compile(
    r"#|/[/*]|--|\{-|\[\[|=begin|`|\"\"\"|'''|^(?:[^\"\n]*\"[^\"\n]*\")*+[^\"\n]*+\"", re.M
)
_OPEN_HEREDOC = re.compile(r"<<[-~]?['\"]?([A-Z_]{2,})\b(?!.*^\s*\1\b)", re.DOTALL | re.MULTILINE)
# The lexers for C and its kin backtrack without end over a long gap.
_LONG_GAP = re.compile(r"([ \t]{80})[ \t]+")
_NOT_COMMENTS = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_QUOTES = ('"""', "'''")
_BLOCK_OPENER = re.compile(r"/\*[*!]?|\{-\|?|--\[=*\[|=begin")
_BLOCK_MARKS = re.compile(r"\A(?:/\*[*!]*|\{-\|?|--\[=*\[|=begin)|(?:\*+/|-\}|\]=*\]|=end)\Z")
_STAR = re.compile(r"[ \t]*\*(?!\S)")
_LINE_MARK = re.compile(r"[ \t]*(?://[/!]*|#+:?|--+(?: [|^])?)")
_SECOND_COMMENT = re.compile(rf"\s(?://|#|--) {IGNORE}$", re.MULTILINE)
_LICENCE = re.compile(r"Copyright (?:\([cC]\)|©|\d{4})|SPDX-License|Licensed under")
_NOT_PROSE = re.compile(
    # Examples; tags with their type and name.
    r"^[ \t]*@example\b(?s:.*?)(?=^[ \t]*@|\Z)"
    r"|^[ \t]*[@\\](?:t?param|arg|property|throws|typedef|template|see)\S*(?: +\{.*?\})? +\S+"
    # Orders to tools, and code that was commented out.
    r"|^[ \t]*(?:noqa|pragma|eslint|prettier|nolint|shellcheck|(?:type|py\w+|ruff|fmt|go):).*"
    r"|^[ \t]*(?:(?:import|from|use|def|class|fn|func|return) \S+(?: import .*)?$"
    r"|[\w.\[\] ]{1,40} [-+:]?= .*|.*(?:[{}]|\);|\):)$|(?:\S+ ){0,2}\S+;$|[\w.]+\(.*\)$)",
    re.MULTILINE,
)
# The name in a docstring's `name (type): text`.
_PARAMETER = re.compile(r"(?<=  )\*{0,2}[a-z_]\w*(?= ?(?:\(.*\))?: )")
_FENCED = re.compile(r"^[ \t]*```.*?(?:```|\Z)", re.DOTALL | re.MULTILINE)
_VISIBLE = re.compile(r"\S")
_FIRST_WORD = re.compile(r"\s*(\w+)")


def syntax(lexer: str, line_comment: str) -> Syntax:
    return Syntax(
        partial(_parse, get_lexer_by_name(lexer)), partial(_ignores, line_comment), BLANK_LINES
    )


def _comments(lexer: Lexer, block: str) -> tuple[list[tuple[int, int]], bool]:
    """Where the comments and docstrings are, and whether the block is whole."""
    found: list[tuple[int, int]] = []
    whole = not _OPEN_HEREDOC.search(block)
    last_opener = max((opener.end() for opener in _OPENER.finditer(block)), default=-1)
    # Some lexers know only one line end.
    source = block.replace("\r\n", " \n") + _PROBE
    source = _LONG_GAP.sub(lambda gap: gap[1].ljust(len(gap[0]), ";"), source)
    for start, kind, text in lexer.get_tokens_unprocessed(source) if last_opener >= 0 else ():
        is_comment = (kind in Comment and kind not in _NOT_COMMENTS) or kind in String.Doc
        if start > last_opener and not is_comment and kind not in String:
            break  # Lexing is slow, and there is nothing more to find.
        if start + len(text) > len(block) + 1:
            whole &= not is_comment and kind not in String
        if start >= len(block) + 1:
            break
        if is_comment:
            end = min(start + len(text), len(block))
            # A lexer may give one comment in several tokens.
            if found and found[-1][1] == start and _BLOCK_OPENER.match(block, found[-1][0]):
                start = found.pop()[0]
            if comment := _VISIBLE.search(block, start, end):
                found.append((comment.start(), end))
    return [(start, start + len(block[start:end].rstrip())) for start, end in found], whole


def _parse(lexer: Lexer, block: str) -> Parsed:
    builder = SpanBuilder(block)
    comments, whole = _comments(lexer, block)
    run: list[tuple[str, int]] = []  # Line comments, each right under the last.
    last = (0, 0)
    for start, end in comments:
        text, gap = block[start:end], block[last[1] : start]
        alone = not block[line_around(block, start)[0] : start].strip()
        is_line = not text.startswith(_QUOTES) and not _BLOCK_OPENER.match(text)
        if not (is_line and alone and gap.count("\n") == 1 and gap.isspace()):
            _read(builder, run, last[1])
            run = []
        if text.startswith(_QUOTES):
            _read_docstring(builder, start, end)
        elif kind_of(text) == "ignore" and not alone and not gap.strip(" \t"):
            builder.directives.append(Directive("here", last[0], end))  # All of a docstring.
        elif kind_of(text) and COMMENT not in text and not _SECOND_COMMENT.search(text):
            builder.comment(start, end)
        elif is_line:
            if second := _SECOND_COMMENT.search(block, start, end):
                builder.comment(*second.span())
            run += _unmarked(blank_out(_SECOND_COMMENT, text), start, _LINE_MARK)
        else:
            _read(builder, _unmarked(blank_out(_BLOCK_MARKS, text), start, _STAR), end, True)
        last = start, end
    _read(builder, run, last[1])
    return builder.parsed(whole)


def _unmarked(comment: str, start: int, mark: re.Pattern[str]) -> list[tuple[str, int]]:
    """A comment's lines and their offsets, less the mark that each may start with."""
    pieces = []
    for offset, line in lines(comment):
        skip = found.end() if (found := mark.match(line)) else 0
        pieces.append((line[skip:] + "\n", start + offset + skip))
    return pieces


def _read(
    builder: SpanBuilder, pieces: list[tuple[str, int]], end: int, hanging: bool = False
) -> None:
    if not pieces or _LICENCE.search((inner := dedented(pieces, hanging)).text):
        return
    text = _NOT_PROSE.sub(lambda match: re.sub(r"[^\s`]", OPAQUE, match[0]), inner.text)
    # By custom a Go comment starts with the name of what it describes.
    if first := _FIRST_WORD.match(text):
        below = builder.source[end : end + 200].lstrip().partition("\n")[0]
        if first[1] in re.findall(r"\w+", below):
            text = text.replace(first[1], OPAQUE * len(first[1]), 1)
    builder.embed(inner, markdown.parse(text))


def _read_docstring(builder: SpanBuilder, start: int, end: int) -> None:
    from lsp_simplify.prose import rst

    source = builder.source
    # The lexer takes any long string that starts a line for a docstring.
    before, after = source[:start].rstrip("rRuU").rstrip()[-1:], source[end:].lstrip()[:1]
    if before in ("(", ",", "[", "=", "\\", "b") or after in (",", ")", "]", "."):
        return
    pieces = [(line + "\n", start + 3 + at) for at, line in lines(source[start + 3 : end - 3])]
    inner = dedented(pieces, hanging=True)
    text = _PARAMETER.sub(lambda name: OPAQUE * len(name[0]), blank_out(_FENCED, inner.text))
    builder.embed(inner, rst.parse(text))


def _ignores(mark: str, block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    start, end = line_around(block, offset)
    if block[start:end].lstrip().startswith(("///", "//!")):  # These are published as Markdown.
        yield at_line_end(block, offset, COMMENT)
    closer = re.compile(r"\"\"\"|'''|\*/|-\}|\]\]").search(block, offset)
    places = [offset, closer.end()] if closer else [offset]
    for place in places:
        yield at_line_end(block, place, f" {mark} {IGNORE}")
