"""A text's blocks, sentences and marks. Only sentences that changed are ever scanned again."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from lsp_simplify.findings.language import DocumentLanguage
from lsp_simplify.findings.marks import Case, Mark
from lsp_simplify.findings.team import team_words
from lsp_simplify.prose.formats import BlockReader
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.settings import Settings
from lsp_simplify.stages.lexicon import Lexicon, load_lexicon
from lsp_simplify.words.languages import LANGUAGES, lacking
from lsp_simplify.words.tokens import sentences

_Key = tuple[str, Lexicon]


class _Sentence(NamedTuple):
    cases: list[Case]
    words: int
    other_spelling: int


class Place(NamedTuple):
    span: ProseSpan
    start: int
    sentence: str
    lexicon: Lexicon

    @property
    def source(self) -> int:
        return self.span.source_of(self.start)


class Block(NamedTuple):
    """Offsets count from the block's start, so it stays valid wherever an edit moves it."""

    text: str
    places: list[Place]
    sentences: dict[_Key, _Sentence]
    marks: list[Mark]
    lemmas: list[str]
    terms: list[str]
    """Those of the lemmas that are often terms of art."""
    words: int
    other_spelling: int

    def mark_at(self, offset: int) -> Mark | None:
        index = bisect_right(self.marks, offset, key=lambda mark: mark.start) - 1
        return self.marks[index] if index >= 0 and offset < self.marks[index].end else None

    def any_word(self, offset: int) -> Mark | None:
        """A mark made for the occasion, on a word that the scan passed over."""
        index = bisect_right(self.places, offset, key=lambda place: place.source) - 1
        if index < 0:
            return None
        span, start, sentence, lexicon = self.places[index]
        inside = span.offset_at(offset)
        spot = None if inside is None else lexicon.spot_at(sentence, inside - start)
        return Mark.place(Case(spot), span, start) if spot else None


class ScannedText:
    """It takes a function that gives, for a language, the least complexity worth a mark."""

    def __init__(
        self, reader: BlockReader, format: str, settings: Settings, least: Callable[[str], float]
    ) -> None:
        self._reader, self._settings, self._least = reader, settings, least
        self.language = DocumentLanguage(settings.language, format)
        self.blocks: list[tuple[int, Block]] = []
        self.languages: set[str] = set()
        """Those of our languages that any version of the text has had, readable here or not."""

    def update(self, text: str) -> list[tuple[Case, Case]]:
        """Gives each case of a new sentence with the same word's case in one that has gone."""
        read = self._reader.read(text)
        if self.language.update(text, read):
            self.blocks = []
        known = {block.text: block for _, block in self.blocks}
        texts = {block for _, block, _ in read}
        earlier = {s: v for t, b in known.items() if t not in texts for s, v in b.sentences.items()}
        now: dict[_Key, _Sentence] = {}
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
        earlier: dict[_Key, _Sentence],
        now: dict[_Key, _Sentence],
    ) -> Block:
        places = []
        for span, language in zip(spans, self.language.of(text, spans), strict=True):
            if language in LANGUAGES:
                self.languages.add(language)
                if not lacking(language):
                    lexicon = load_lexicon(language)
                    places += [Place(span, *each, lexicon) for each in sentences(span.text)]
        own, marks, words, spelling = {}, [], 0, 0
        for span, start, sentence, lexicon in places:
            if span.quoted and not self._settings.quotes:
                continue
            key = sentence, lexicon
            if (scanned := now.get(key) or earlier.get(key)) is None:
                spots, *counts = lexicon.scan(sentence, self._least(lexicon.language))
                cases = team_words(lexicon, self._settings).cases(sentence, spots)
                scanned = _Sentence(cases, *counts)
            own[key] = now[key] = scanned
            marks += [Mark.place(case, span, start) for case in scanned.cases]
            words += scanned.words
            spelling += scanned.other_spelling
        marks = [mark for mark in marks if mark.is_plain(text)]
        lemmas = [mark.case.lemma for mark in marks]
        terms = [mark.case.lemma for mark in marks if mark.case.spot.grade == "term"]
        return Block(text, places, own, marks, lemmas, terms, words, spelling)
