"""Which words of a document to ask about."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from lsp_simplify.findings.marks import Mark
from lsp_simplify.findings.scanned import ScannedText
from lsp_simplify.prose.formats import BlockReader, format_named
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.settings import Settings
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.training.rows import RatedRow

_STOP_WORD_ZIPF = 5.8  # As common as `because`.
_BANDS = 8
_TAIL = 0.05  # The hardest words are few and far apart, so they share the last band.
_SHORTEST, _LONGEST = 30, 250  # Characters of a sentence that is context enough, and quick to read.


class Item(NamedTuple):
    """A word in its sentence."""

    before: str
    word: str
    after: str
    language: str
    complexity: float

    @property
    def key(self) -> str:
        """The same in every run, so that a page that outlives one cannot rate the wrong word."""
        return key_of(self.row(1).line())

    def row(self, score: int) -> RatedRow:
        start, end = len(self.before), len(self.before + self.word)
        return RatedRow(self.before + self.word + self.after, start, end, score)


def key_of(line: str) -> str:
    marked = line.partition("\t")[0]
    return hashlib.sha256(marked.encode(errors="replace")).hexdigest()[:16]


def marks_in(text: str, format: str, settings: Settings) -> Iterator[Mark]:
    """Every word that the editor could flag for some reader: so no name, and no code."""
    scanned = ScannedText(BlockReader(format_named(format)), format, settings, lambda _: 0.0)
    scanned.update(text)
    return (mark for _, block in scanned.blocks for mark in block.marks)


def is_worth_asking(spot: Spot) -> bool:
    is_letter = len(spot.text) == 1 and spot.text.isascii()
    return spot.word.zipf < _STOP_WORD_ZIPF and not (is_letter or spot.is_name)


def items_of(marks: Iterable[Mark]) -> list[Item]:
    """Each word once, in the clearest of its sentences."""
    uses = defaultdict(list)
    for mark in marks:
        if is_worth_asking(mark.case.spot):
            uses[mark.case.spot.lexicon.language, mark.case.lemma].append(mark)
    items = []
    for found in uses.values():
        spot = min(found, key=_unclarity).case.spot
        shown = spot.sentence.replace(OPAQUE, "…")
        parts = shown[: spot.start], spot.text, shown[spot.end :]
        items.append(Item(*parts, spot.lexicon.language, spot.word.complexity))
    return items


def draw(items: Collection[Item], reader: str, count: int) -> list[Item]:
    """A reader's words, always the same for one reader.

    Each round has a word from every band of difficulty, so one who stops early has still seen the
    whole range. Readers get different words, as more words tell more than more ratings of a few.
    """
    rng, bands = random.Random(reader), defaultdict(list)
    scores = sorted(item.complexity for item in items)
    width = (scores[int((1 - _TAIL) * len(scores))] - scores[0]) / _BANDS or 1
    for item in items:
        bands[min(int((item.complexity - scores[0]) / width), _BANDS - 1)].append(item)
    drawn: list[Item] = []
    for words in zip_longest(*(rng.sample(band, min(count, len(band))) for band in bands.values())):
        drawn += filter(None, rng.sample(words, len(words)))
    return drawn[:count]


def _unclarity(mark: Mark) -> tuple[bool, int, int]:
    sentence = mark.case.spot.sentence
    misfit = max(_SHORTEST - len(sentence), len(sentence) - _LONGEST, 0)
    return mark.span.heading, sentence.count(OPAQUE), misfit
