"""The formats that can be read, and how a document is cut into blocks that parse alone."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose import markdown, plain
from lsp_simplify.prose.spans import ProseSpan

# An unindented line after a blank one ends every paragraph, list item, quote and table.
_CUT = re.compile(r"\n[ \t]*\r?\n(?=\S)")

# A block's spans, and whether it is whole: false if it ends inside, say, a code fence.
Parsed = tuple[list[ProseSpan], bool]


@dataclass(frozen=True)
class Format:
    parse: Callable[[str], Parsed]
    suffixes: tuple[str, ...]
    language_ids: tuple[str, ...]
    header: re.Pattern[str] | None = None


FORMATS = {
    "markdown": Format(
        markdown.parse,
        (".md", ".markdown", ".mdx", ".mdown", ".mkd"),
        ("markdown", "mdx", "markdown.mdx", "gfm"),
        markdown.FRONT_MATTER,
    ),
    "text": Format(plain.parse, (".txt", ".text"), ("text", "plaintext")),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise SimplifyError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def format_of(path: str, language_id: str = "") -> str | None:
    """The name of a file's format. Its suffix counts before what the editor calls it."""
    suffix = PurePath(path).suffix.lower()
    matches = [name for name, format in FORMATS.items() if suffix in format.suffixes]
    matches += [name for name, format in FORMATS.items() if language_id in format.language_ids]
    return matches[0] if matches else None


class BlockReader:
    """Reads version after version of one document, and parses only the blocks that are new."""

    def __init__(self, format: Format) -> None:
        self._format = format
        self._parsed: dict[str, Parsed] = {}

    def read(self, text: str) -> Iterator[tuple[int, str, list[ProseSpan]]]:
        """Each block's offset, text and spans. A span's source offsets count from its block."""
        start = int(text.startswith("\ufeff"))
        if self._format.header and (header := self._format.header.match(text, start)):
            start = header.end()
        cuts = [start, *(cut.end() for cut in _CUT.finditer(text, start)), len(text)]
        before, parsed = self._parsed, dict[str, Parsed]()
        first, width, last = 0, 1, len(cuts) - 1
        while first < last:
            end = min(first + width, last)
            block = text[cuts[first] : cuts[end]]
            if block not in parsed:
                parsed[block] = before.get(block) or self._format.parse(block)
            spans, whole = parsed[block]
            if whole or end == last:
                yield cuts[first], block, spans
                first, width = end, 1
            else:
                width *= 2  # Doubling keeps a long code fence from costing its length squared.
        self._parsed = parsed
