"""A text's blocks, sentences and marks. Only sentences that changed are ever scanned again."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from lsp_simplify.findings.marks import Case, Mark
from lsp_simplify.findings.team import team_words
from lsp_simplify.prose.formats import BlockReader
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.settings import Settings
from lsp_simplify.stages.lexicon import Lexicon
from lsp_simplify.words.tokens import sentences


class _Sentence(NamedTuple):
    cases: list[Case]
    words: int
    other_spelling: int


class Place(NamedTuple):
    span: ProseSpan
    start: int
    sentence: str

    @property
    def source(self) -> int:
        return self.span.source_of(self.start)


class Block(NamedTuple):
    """Offsets count from the block's start, so it stays valid wherever an edit moves it."""

    text: str
    places: list[Place]
    sentences: dict[str, _Sentence]
    marks: list[Mark]
    lemmas: list[str]
    terms: list[str]
    """Those of the lemmas that are often terms of art."""
    words: int
    other_spelling: int

    def mark_at(self, offset: int) -> Mark | None:
        index = bisect_right(self.marks, offset, key=lambda mark: mark.start) - 1
        return self.marks[index] if index >= 0 and offset < self.marks[index].end else None

    def any_word(self, lexicon: Lexicon, offset: int) -> Mark | None:
        """A mark made for the occasion, on a word that the scan passed over."""
        index = bisect_right(self.places, offset, key=lambda place: place.source) - 1
        if index < 0:
            return None
        span, start, sentence = self.places[index]
        inside = span.offset_at(offset)
        spot = None if inside is None else lexicon.spot_at(sentence, inside - start)
        return Mark.place(Case(spot), span, start) if spot else None


class ScannedText:
    def __init__(
        self, lexicon: Lexicon, reader: BlockReader, settings: Settings, least_complexity: float
    ) -> None:
        self._lexicon, self._reader, self._least = lexicon, reader, least_complexity
        self._quotes = settings.quotes
        self._team = team_words(lexicon, settings)
        self.blocks: list[tuple[int, Block]] = []

    def update(self, text: str) -> list[tuple[Case, Case]]:
        """Gives each case of a new sentence with the same word's case in one that has gone."""
        read = self._reader.read(text)
        known = {block.text: block for _, block in self.blocks}
        texts = {block for _, block, _ in read}
        earlier = {s: v for t, b in known.items() if t not in texts for s, v in b.sentences.items()}
        now: dict[str, _Sentence] = {}
        for _, block, spans in read:
            if block not in known:
                known[block] = self._scan(block, spans, earlier, now)
        self.blocks = [(offset, known[block]) for offset, block, _ in read]

        gone: dict[str, list[Case]] = defaultdict(list)
        for case in (c for s, scanned in earlier.items() if s not in now for c in scanned.cases):
            gone[case.spot.word.text].append(case)
        new = (c for s, scanned in now.items() if s not in earlier for c in scanned.cases)
        return [(case, same.pop(0)) for case in new if (same := gone.get(case.spot.word.text))]

    def at(self, offset: int) -> tuple[int, Block, Mark | None] | None:
        """The block at an offset, where it starts, and the mark there if there is one."""
        index = bisect_right(self.blocks, offset, key=lambda each: each[0]) - 1
        if index < 0:
            return None
        start, block = self.blocks[index]
        return start, block, block.mark_at(offset - start)

    def _scan(
        self,
        text: str,
        spans: list[ProseSpan],
        earlier: dict[str, _Sentence],
        now: dict[str, _Sentence],
    ) -> Block:
        places = [Place(span, *each) for span in spans for each in sentences(span.text)]
        own, marks, words, spelling = {}, [], 0, 0
        for span, start, sentence in places:
            if span.quoted and not self._quotes:
                continue
            if (scanned := now.get(sentence) or earlier.get(sentence)) is None:
                spots, *counts = self._lexicon.scan(sentence, self._least)
                scanned = _Sentence(self._team.cases(sentence, spots), *counts)
            own[sentence] = now[sentence] = scanned
            marks += [Mark.place(case, span, start) for case in scanned.cases]
            words += scanned.words
            spelling += scanned.other_spelling
        marks = [mark for mark in marks if mark.is_plain(text)]
        lemmas = [mark.case.lemma for mark in marks]
        terms = [mark.case.lemma for mark in marks if mark.case.spot.grade == "term"]
        return Block(text, places, own, marks, lemmas, terms, words, spelling)
