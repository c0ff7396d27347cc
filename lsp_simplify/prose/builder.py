"""What every parser writes its prose and comments into."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from lsp_simplify.prose.directives import Directive, aimed, kind_of
from lsp_simplify.prose.spans import OPAQUE, ProseSpan


class Parsed(NamedTuple):
    spans: list[ProseSpan]
    directives: list[Directive]
    whole: bool
    """False if the block ends inside something, such as a code fence, that the next continues."""


def excerpt(pieces: Iterable[tuple[str, int]]) -> ProseSpan:
    """Joins (text, source offset) pieces into a text for another parser. See `embed`."""
    kept = [piece for piece in pieces if piece[0]] or [("", 0)]
    texts = [text for text, _ in kept]
    cuts = (0, *accumulate(map(len, texts[:-1])))
    return ProseSpan("".join(texts), cuts, tuple(source for _, source in kept))


def dedented(lines: list[tuple[str, int]], hanging: bool = False) -> ProseSpan:
    """An excerpt of lines, less the indentation that they share.

    A `hanging` first line starts after a marker, so its indentation says nothing.
    """
    indents = [len(text) - len(text.lstrip(" \t")) for text, _ in lines]
    filled = [indents[i] for i in range(hanging, len(lines)) if not lines[i][0].isspace()]
    shared = min(filled, default=0)
    cuts = [own if hanging and not i else min(own, shared) for i, own in enumerate(indents)]
    return excerpt((text[cut:], at + cut) for (text, at), cut in zip(lines, cuts, strict=True))


class SpanBuilder:
    """Collects the pieces of one span after another.

    `label` holds for the pieces added while it is set, `quoted` and `language` for the spans
    finished while they are set, and `heading` and `underlined` for the span under way.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.spans: list[ProseSpan] = []
        self.directives: list[Directive] = []
        self.label = self.quoted = self.heading = self.underlined = False
        self.language = ""
        self._pieces: list[str] = []
        self._cuts: list[int] = []
        self._sources: list[int] = []
        self._labels: list[tuple[int, int]] = []
        self._length = 0

    def add(self, text: str, source: int) -> None:
        if text:
            self._pieces.append(text)
            self._cuts.append(self._length)
            self._sources.append(source)
            if self.label:
                self._labels.append((self._length, self._length + len(text)))
            self._length += len(text)

    def copy(self, start: int, end: int) -> None:
        self.add(self.source[start:end], start)

    def opaque(self, source: int) -> None:
        self.add(OPAQUE, source)

    def comment(self, start: int, end: int, text: str | None = None) -> None:
        if kind := kind_of(self.source[start:end] if text is None else text):
            self.directives.append(Directive(kind, start, end))

    def finish(self) -> None:
        if self._pieces:
            text = "".join(self._pieces).replace("\n", " ").replace("\r", " ").replace("\t", " ")
            if not text.isspace():
                cuts, sources, labels = (*self._cuts,), (*self._sources,), (*self._labels,)
                marks = self.quoted, self.heading, labels, self.underlined, self.language
                self.spans.append(ProseSpan(text, cuts, sources, *marks))
            self._pieces, self._cuts, self._sources, self._labels = [], [], [], []
            self._length = 0
        self.heading = self.underlined = False

    def embed(self, inner: ProseSpan, parsed: Parsed) -> None:
        """Takes in what was parsed from an excerpt, such as an indented note or a comment."""
        self.finish()
        for span in parsed.spans:
            cuts, sources = [], []
            ends = (*span.cuts[1:], len(span.text))
            for cut, end, source in zip(span.cuts, ends, span.sources, strict=True):
                first = bisect_right(inner.cuts, source)
                last = bisect_right(inner.cuts, source + end - cut - 1)
                for at in (source, *inner.cuts[first:last]):
                    cuts.append(cut + at - source)
                    sources.append(inner.source_of(at))
            quoted = span.quoted or self.quoted
            self.spans.append(replace(span, cuts=(*cuts,), sources=(*sources,), quoted=quoted))
        for kind, start, end in parsed.directives:
            self.directives.append(Directive(kind, *inner.source_range(start, end)))

    def parsed(self, whole: bool = True) -> Parsed:
        self.finish()
        directives = (
            list(aimed(self.source, self.spans, self.directives)) if self.directives else []
        )
        return Parsed(self.spans, directives, whole)
