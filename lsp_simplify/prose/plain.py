"""Plain text: paragraphs between blank lines."""

from lsp_simplify.prose.builder import Parsed, SpanBuilder
from lsp_simplify.prose.syntax import BLANK_LINES, Syntax, lines


def parse(block: str) -> Parsed:
    builder = SpanBuilder(block)
    for start, line in lines(block):
        if words := line.lstrip():
            builder.add(words + " ", start + len(line) - len(words))
        else:
            builder.finish()
    return builder.parsed()


TEXT = Syntax(parse, cut=BLANK_LINES)
