"""A document cut into blocks that parse alone, so that a keystroke parses only one."""

from bisect import bisect_right
from typing import TYPE_CHECKING

from lsp_simplify.prose.builder import Parsed
from lsp_simplify.prose.directives import Directive, silenced
from lsp_simplify.prose.spans import Block, ProseSpan
from lsp_simplify.prose.syntax import Insertion

if TYPE_CHECKING:
    from lsp_simplify.prose.formats import Format


class BlockReader:
    """Reads version after version of one document, and parses only the blocks that are new."""

    def __init__(self, format: "Format") -> None:
        self._syntax = format.syntax
        self._parsed: dict[str, Parsed] = {}
        self._last: tuple[str, list[Block]] = ("", [])
        self.silenced: list[tuple[int, int]] = []
        """Where directives switch findings off in the text last read: sorted, never overlapping."""

    def read(self, text: str) -> list[Block]:
        """A span's source offsets count from its block."""
        if text == self._last[0]:
            return self._last[1]
        syntax, before, parsed = self._syntax, self._parsed, dict[str, Parsed]()
        blocks: list[Block] = []
        found: list[tuple[int, Directive]] = []
        for start, stop in syntax.regions(text, int(text.startswith("\ufeff"))):
            inner = syntax.cut.finditer(text, start, stop) if syntax.cut else ()
            cuts = [start, *(cut.end() for cut in inner), stop]
            first, width, last = 0, 1, len(cuts) - 1
            while first < last:
                end = min(first + width, last)
                block = text[cuts[first] : cuts[end]]
                known = before.get(block) or parsed.get(block) or syntax.parse(block)
                spans, directives, whole = parsed[block] = known
                if whole or end == last:
                    if directives:
                        found += [(len(blocks), directive) for directive in directives]
                    blocks.append((cuts[first], block, spans))
                    first, width = end, 1
                else:
                    width *= 2  # Doubling keeps a long code fence from costing its length squared.
        self._parsed, self._last = parsed, (text, blocks)
        self.silenced = silenced(text, blocks, found)
        return blocks

    def ignore_here(self, text: str, offset: int) -> Insertion | None:
        """The first of the format's ways that covers the offset and leaves the prose as it is."""
        if not self._syntax.ignores or not (blocks := self.read(text)):
            return None
        start, block, spans = blocks[bisect_right(blocks, offset, key=lambda each: each[0]) - 1]
        offset -= start
        span = next((span for span in spans if span.offset_at(offset) is not None), None)
        line_end = "\r\n" if "\r\n" in text else "\n"
        for at, new in self._syntax.ignores(block, offset, span) if span else ():
            new = new.replace("\n", line_end)
            changed = block[:at] + new + block[at:]
            after, directives, _ = self._syntax.parse(changed)
            ranges = silenced(changed, [(0, changed, after)], [(0, each) for each in directives])
            moved = offset + len(new) * (at <= offset)
            if _wording(after) == _wording(spans) and any(a <= moved < b for a, b in ranges):
                return start + at, new
        return None


def _wording(spans: list[ProseSpan]) -> list[tuple[list[str], bool, bool, bool]]:
    return [(span.text.split(), span.heading, span.quoted, bool(span.labels)) for span in spans]
