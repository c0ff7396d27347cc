"""What a format's module provides, and the parts that several formats share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lsp_simplify.prose.builder import Parsed
from lsp_simplify.prose.directives import line_around
from lsp_simplify.prose.spans import ProseSpan

# Where in a block, and what.
Insertion = tuple[int, str]

# An unindented line after a blank one ends every paragraph, list item, quote and table.
PARAGRAPHS = re.compile(r"\n[ \t]*\r?\n(?=\S)")
# For formats in which indentation means nothing.
BLANK_LINES = re.compile(r"\n[ \t]*\r?\n(?=[ \t]*\S)")
FRONT_MATTER = re.compile(
    r"---[ \t]*\r?\n(?![ \t]*\r?\n).*?^(?:---|\.\.\.)[ \t]*\r?$"
    r"|\+\+\+[ \t]*\r?\n.*?^\+\+\+[ \t]*\r?$",
    re.DOTALL | re.MULTILINE,
)
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")
_REST_OF_WORD = re.compile(r"[\w'’-]*")


def everything(text: str, start: int) -> Iterable[tuple[int, int]]:
    return [(start, len(text))]


def after_front_matter(text: str, start: int) -> list[tuple[int, int]]:
    header = FRONT_MATTER.match(text, start)
    return [(header.end() if header else start, len(text))]


@dataclass(frozen=True)
class Syntax:
    parse: Callable[[str], Parsed]
    """Reads one block, knowing nothing of the others, so that its result can be kept."""
    ignores: Callable[[str, int, ProseSpan], Iterable[Insertion]] | None = None
    """Ways to ignore an offset in a block, best first. The first that works is used."""
    cut: re.Pattern[str] | None = PARAGRAPHS
    """A block may end where this does."""
    regions: Callable[[str, int], Iterable[tuple[int, int]]] = everything
    """The parts of a file, from an offset on, that are read at all."""


def lines(text: str) -> list[tuple[int, str]]:
    """Each line's offset, and its text without the spaces at its end."""
    return [(line.start(), line[1].rstrip()) for line in _LINE.finditer(text) if line[0]]


def blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Hides the matches from a parser, and keeps every offset and line."""
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]), text)


def at_line_end(block: str, offset: int, comment: str, before: str = "") -> Insertion:
    """After the last thing on the line, not counting spaces and the characters in `before`."""
    start, end = line_around(block, offset)
    return start + len(block[start:end].rstrip(" \t" + before)), f" {comment}"


def after_word(block: str, offset: int, comment: str) -> Insertion:
    word = _REST_OF_WORD.match(block, offset)
    return word.end() if word else offset, comment


def line_above(block: str, offset: int, comment: str) -> Insertion:
    start, end = line_around(block, offset)
    return start, block[start : end - len(block[start:end].lstrip(" \t"))] + comment + "\n"
