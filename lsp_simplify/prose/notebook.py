"""A Jupyter notebook's Markdown cells. Offsets are those of the JSON, so a fix keeps it valid."""

import json
import re
from collections.abc import Iterator

from lsp_simplify.prose import markdown
from lsp_simplify.prose.builder import Parsed, SpanBuilder, excerpt
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import Insertion, Syntax

# The json module gives no offsets, and nothing at all for a file with one mistake in it.
_STRING = r"\"[^\"\\\n]*+(?:\\.[^\"\\\n]*+)*+\""
_STRINGS = rf"{_STRING}|\[(?:\s*+{_STRING}\s*+,?)*+\s*\]"
_TOKEN = re.compile(rf"\"(cell_type|source)\"\s*:\s*({_STRINGS})|{_STRINGS}|[{{}}]")
_PIECE = re.compile(
    r"(\\u[dD][89abAB]\w\w\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\[\"\\/bfnrt])|[^\\]+"
)


def _cells(text: str, start: int) -> Iterator[tuple[int, int]]:
    depth, cell = 0, dict[str, re.Match[str]]()
    for token in _TOKEN.finditer(text, start):
        sign = text[token.start()]
        depth += (sign == "{") - (sign == "}")
        if token[1] and depth == 2:
            cell[token[1]] = token
        elif sign == "}" and depth == 1:
            if len(cell) == 2 and cell["cell_type"][2] == '"markdown"':
                yield cell["source"].span(2)
            cell = {}


def _markdown_in(source: str) -> ProseSpan:
    """Decodes a cell's source, which is a string or a list of them."""
    pieces, end = [], 0
    for string in re.finditer(_STRING, source):
        end = string.end() - 1
        for piece in _PIECE.finditer(source, string.start() + 1, end):
            pieces.append((json.loads(f'"{piece[1]}"') if piece[1] else piece[0], piece.start()))
    return excerpt([*pieces, ("\n", end)])


def parse(source: str) -> Parsed:
    builder, inner = SpanBuilder(source), _markdown_in(source)
    builder.embed(inner, markdown.parse_excerpt(inner.text))
    return builder.parsed()


def _ignores(source: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    inner = _markdown_in(source)
    for at, text in markdown.ignores(inner.text, inner.offset_at(offset) or 0, span):
        yield inner.source_of(at), json.dumps(text)[1:-1]


NOTEBOOK = Syntax(parse, _ignores, cut=None, regions=_cells)
