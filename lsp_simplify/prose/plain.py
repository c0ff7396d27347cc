"""Plain text: paragraphs between blank lines."""

import re

from lsp_simplify.prose.builder import Parsed, SpanBuilder
from lsp_simplify.prose.syntax import BLANK_LINES, Syntax

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


def parse(block: str) -> Parsed:
    builder = SpanBuilder(block)
    for line in _LINE.finditer(block):
        if words := line[1].strip():
            start = line.start() + line[1].index(words)
            builder.add(words + " ", start)
        else:
            builder.finish()
    return builder.parsed()


TEXT = Syntax(parse, cut=BLANK_LINES)
