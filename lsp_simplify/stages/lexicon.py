"""The lexicon stage: which words of a sentence may be hard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from lsp_simplify.grammar import load_grammar
from lsp_simplify.grammar.base import Place
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.words import layout
from lsp_simplify.words.pack import Entry, Pack, Reading, Word, load_pack
from lsp_simplify.words.tagger import Tagger, clues
from lsp_simplify.words.tokens import Token, fold

_LONGEST_PHRASE = 7
_COMMONEST_ZIPF = 6.3
_OPENING_QUOTES, _CLOSING_QUOTES = set("\"“‘'«„"), set("\"”’'»“")


@dataclass(frozen=True, slots=True, eq=False)
class Spot:
    """A word or phrase in its sentence."""

    lexicon: "Lexicon"
    sentence: str
    start: int
    end: int
    word: Word
    readings: tuple[Reading, ...]  # Likeliest first, each with its probability in this sentence.
    entry: Entry | None  # Of the likeliest reading.
    before: tuple[Token, ...]
    after: tuple[Token, ...]
    place: Place
    in_title: bool
    is_name: bool

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def grade(self) -> str:
        return self.entry.grade if self.entry else ""


class Scan(NamedTuple):
    spots: list[Spot]
    words: int
    other_spelling: int  # Words in the pack's other spelling, less those in its main one.


class Lexicon:
    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.language: str = pack.about["language"]
        self.grammar = load_grammar(pack)
        self.tokenize = self.grammar.tokenizer()
        self._tagger = Tagger(pack)

    def scan(self, sentence: str, least_complexity: float) -> Scan:
        """Words at least this hard, and wordy ones, less names and parts of fixed expressions."""
        tokens = self.tokenize(sentence)
        words = [self.pack.word(token.text) for token in tokens]
        spots, spelling, taken = [], 0, 0
        for index, word in enumerate(words):
            if word is None or index < taken:
                continue
            if word.flags >= layout.MAIN_SPELLING:
                spelling += 1 if word.flags & layout.OTHER_SPELLING else -1
            end = index + 1
            if word.flags & layout.STARTS_PHRASE and (phrase := self._phrase(tokens, index)):
                word, end = phrase
            elif not word.readings or (
                word.complexity < least_complexity and not word.flags & layout.WORDY
            ):
                continue
            taken = end
            spot = self._spot(sentence, tokens, index, end, word)
            left_alone = spot.is_name or not spot.readings or _is_mention(spot)
            if not (left_alone or self._is_fixed(tokens, index, end)):
                spots.append(spot)
        if spots and _is_foreign(sentence, tokens, words):
            spots = []
        return Scan(spots, len(tokens), spelling)

    def spot_at(self, sentence: str, offset: int) -> Spot | None:
        """The word at an offset, however easy it is."""
        for token in self.tokenize(sentence):
            if token.start <= offset < token.end and token.text[:1].isalpha():
                return self.spot(sentence, token.start, token.end)
        return None

    def spot(self, sentence: str, start: int, end: int) -> Spot:
        """Any stretch of a sentence, as a benchmark row names it."""
        tokens = self.tokenize(sentence)
        before = [token for token in tokens if token.end <= start]
        target = Token(" ".join(fold(sentence[start:end]).split()), start, end)
        tokens = [*before, target, *(token for token in tokens if token.start >= end)]
        return self.spot_of(sentence, tokens, len(before), len(before) + 1)

    def spot_of(self, sentence: str, tokens: list[Token], first: int, end: int) -> Spot:
        """A run of a sentence's tokens, whether or not the pack has it."""
        text = " ".join(token.text for token in tokens[first:end])
        word = self.pack.word(text) or self.pack.guess(text)
        return self._spot(sentence, tokens, first, end, word)

    def tag_among(self, spot: Spot, tags: Sequence[str]) -> str:
        """The likeliest of these, also for a word that the pack lacks."""
        if spot.readings or "" in tags:
            return next((each.tag for each in spot.readings if each.tag in tags), tags[0])
        before, after, *_ = spot.place
        found = clues([*before, spot.word.text, *after], len(before), self.pack)
        weights = self._tagger.weigh([Reading(0, tag, 1 / len(tags)) for tag in tags], found)
        return max(zip(weights, tags, strict=True))[1]

    def _readings(self, word: Word, place: Place) -> tuple[Reading, ...]:
        """Likeliest first, each with its probability here."""
        readings = [
            Reading(entry, tag, prior * weight)
            for entry, tag, prior in word.readings
            if (weight := self.grammar.weight(tag, place))
        ]
        if len(readings) < 2:
            return tuple(Reading(each.entry, each.tag, 1.0) for each in readings)
        seen = clues([*place.before, word.text, *place.after], len(place.before), self.pack)
        weights = self._tagger.weigh(readings, seen)
        weighed = (Reading(r.entry, r.tag, p) for r, p in zip(readings, weights, strict=True))
        return tuple(sorted(weighed, key=lambda reading: -reading.prior))

    def _spot(self, sentence: str, tokens: list[Token], first: int, end: int, word: Word) -> Spot:
        reach = self.grammar.reach
        before, after = (
            tuple(tokens[max(first - reach, 0) : first]),
            tuple(tokens[end : end + reach]),
        )
        start, stop = tokens[first].start, tokens[end - 1].end
        text = sentence[start:stop]
        lower, in_title, opens = text == text.lower(), False, False
        if not lower:
            initials = [sentence[t.start] for t in tokens if len(t.text) > 3 and t.text.isalpha()]
            in_title = len(initials) > 1 and all(map(str.isupper, initials))
            opens = not before or before[-1].text in (":", *_OPENING_QUOTES)
            opens |= not any(t.text[:1].isalnum() or OPAQUE in t.text for t in tokens[:first])
        all_capitals = not lower and (in_title or sentence.isupper())
        capital = not (lower or opens or all_capitals)
        place = Place([t.text for t in before], [t.text for t in after], capital, lower)
        readings = self._readings(word, place)
        entry = self.pack.entry(readings[0].entry) if readings else None
        if lower:
            is_name = False
        elif all_capitals:
            # Capitals tell nothing here, so only a plainly wordy word is not a name.
            is_name = bool(word.flags & layout.ALSO_A_NAME) or not entry or entry.grade != "sure"
        else:
            is_name = not text[1:].islower()
            is_name |= capital and self.grammar.is_name(readings, sentence, start)
            if after and sentence[after[0].start : after[0].end].istitle():
                padding = word.flags & layout.WORDY or end - first > 1
                is_name |= not (after[0].text == "i" or padding or self.grammar.capital_nouns)
        where = self, sentence, start, stop
        return Spot(*where, word, readings, entry, before, after, place, in_title, is_name)

    def _phrase(self, tokens: list[Token], first: int) -> tuple[Word, int] | None:
        """The longest phrase from here that has substitutes, and the index past its end."""
        text, longest = tokens[first].text, None
        for index in range(first + 1, min(first + _LONGEST_PHRASE, len(tokens))):
            text += " " + tokens[index].text
            word = self.pack.word(text)
            if word and any(self.pack.entry(each.entry).grade for each in word.readings):
                longest = word, index + 1
            if not self.pack.begins(text + " "):
                break
        return longest

    def _is_fixed(self, tokens: list[Token], first: int, end: int) -> bool:
        for start in range(max(first - 3, 0), first + 1):
            text = tokens[start].text
            for index in range(start + 1, min(max(start + 4, end + 1), len(tokens))):
                if not self.pack.begins(text + " "):
                    break
                text += " " + tokens[index].text
                if index + 1 >= end and (start, index + 1) != (first, end):
                    word = self.pack.phrase(text)
                    if word and word.flags & layout.FIXED_EXPRESSION:
                        return True
        return False


def _is_mention(spot: Spot) -> bool:
    """A word alone in quotation marks is being talked about, or is someone's label."""
    return (
        spot.sentence[spot.start - 1 : spot.start] in _OPENING_QUOTES
        and spot.sentence[spot.end : spot.end + 2].lstrip(".,")[:1] in _CLOSING_QUOTES
    )


def _is_foreign(sentence: str, tokens: list[Token], words: list[Word | None]) -> bool:
    """Whether too many ordinary words are missing from the dictionary for this to be ours."""
    known = list(_known(sentence, tokens, words))
    # A list of jargon is still ours if our commonest words hold it together.
    commonest = sum(1 for word in words if word and word.zipf >= _COMMONEST_ZIPF)
    return known.count(False) >= max(2, 0.35 * len(known), 2 * commonest)


def _known(sentence: str, tokens: list[Token], words: list[Word | None]) -> Iterator[bool]:
    for token, word in zip(tokens, words, strict=True):
        if token.text.isalpha() and sentence[token.start].islower():
            yield bool(word and word.flags & layout.IN_DICTIONARY)


@cache
def load_lexicon(language: str) -> Lexicon:
    return Lexicon(load_pack(language))
