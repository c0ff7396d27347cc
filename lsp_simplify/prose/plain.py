"""Plain text: paragraphs between blank lines."""

import re

from lsp_simplify.prose.spans import ProseSpan, SpanBuilder

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


def parse(block: str) -> tuple[list[ProseSpan], bool]:
    builder = SpanBuilder()
    for line in _LINE.finditer(block):
        if words := line[1].strip():
            start = line.start() + line[1].index(words)
            builder.add(words + " ", start)
        else:
            builder.finish()
    builder.finish()
    return builder.spans, True
