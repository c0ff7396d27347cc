"""Git commit messages: Markdown, less comments, trailers and the lines that git writes."""

import re
from collections.abc import Iterator

from lsp_simplify.prose import markdown
from lsp_simplify.prose.builder import Parsed, SpanBuilder, excerpt
from lsp_simplify.prose.directives import IGNORE, line_around
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.prose.syntax import Insertion, Syntax, lines

_DIFF = re.compile(r"\n(?:\S -+ >8 -+|diff --git )")
# `git rebase --autosquash` and release tools match these word for word.
_GENERATED = re.compile(
    r"(?:fixup|squash|amend)! |Re(?:vert|apply) \"|Merge (?:branch|tag|remote|pull request)"
    r"|(?:[A-Z]\w*(?:-\w+)+|Fixes|Closes|Refs|Link|Cc): "
)


def parse(block: str) -> Parsed:
    builder, kept = SpanBuilder(block), []
    for start, line in lines(block):
        if line.startswith("#"):
            builder.comment(start, start + len(line))
        elif not _GENERATED.match(line):
            kept.append((line + "\n", start))
    inner = excerpt(kept)
    builder.embed(inner, parsed := markdown.parse(inner.text))
    return builder.parsed(parsed.whole)


def _before_diff(text: str, start: int) -> list[tuple[int, int]]:
    diff = _DIFF.search(text, start)
    return [(start, diff.start() if diff else len(text))]


def _ignores(block: str, offset: int, span: ProseSpan) -> Iterator[Insertion]:
    yield line_around(block, offset)[0], f"# {IGNORE}\n"


COMMIT = Syntax(parse, _ignores, regions=_before_diff)
