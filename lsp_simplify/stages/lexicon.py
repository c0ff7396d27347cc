"""The lexicon stage: which words of a sentence may be hard, and what could stand in for them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.words import layout
from lsp_simplify.words.grammar import GRAMMARS, Swap
from lsp_simplify.words.pack import Candidate, Entry, Pack, Reading, Word, load_pack, may_replace
from lsp_simplify.words.tagger import Tagger, clues
from lsp_simplify.words.tokens import Token, Tokenizer, fold

_LONGEST_PHRASE = 7
_NEIGHBOURS = 3
_COMMONEST_ZIPF = 6.3
_LIKELY_READING = 0.08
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
    in_title: bool
    is_name: bool

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def grade(self) -> str:
        return self.entry.grade if self.entry else ""

    def neighbours(self) -> tuple[list[str], list[str]]:
        return [token.text for token in self.before], [token.text for token in self.after]


class Option(NamedTuple):
    """A candidate, inflected for a spot."""

    word: Word
    entry: Entry
    tag: str
    share: float  # The probability that the spot has a reading which gives this form.
    grade: str  # Of that reading.
    candidate: Candidate | None  # None for a word that only a model proposed.


class Scan(NamedTuple):
    spots: list[Spot]
    words: int
    other_spelling: int  # Words in the pack's other spelling, less those in its main one.


class Lexicon:
    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.language: str = pack.about["language"]
        self.grammar = GRAMMARS[self.language]
        self.tokenize = Tokenizer(self.language)
        self._tagger = Tagger(pack.folder / "tagger.json")
        self._inflected = lru_cache(maxsize=4096)(self._inflect)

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
            if not (spot.is_name or _is_mention(spot) or self._is_fixed(tokens, index, end)):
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
        before, after = spot.neighbours()
        found = clues([*before, spot.word.text, *after], len(before), self.pack.word)
        weights = self._tagger.weigh([Reading(0, tag, 1 / len(tags)) for tag in tags], found)
        return max(zip(weights, tags, strict=True))[1]

    def options(self, spot: Spot, proposed: Sequence[str] = ()) -> list[Option]:
        """The pack's candidates for the spot, then those of a model's words that can go there."""
        found: dict[str, Option] = {}
        readings = [each for each in spot.readings if each.prior >= _LIKELY_READING]
        for reading in readings:
            for option in self._inflected(reading.entry, reading.tag)[0]:
                known = found.get(option.word.text)
                share = reading.prior + (known.share if known else 0)
                found[option.word.text] = (known or option)._replace(share=min(share, 1))
        for text in proposed:
            if text not in found and (new := self._proposal(spot, readings, text)):
                found[text] = new
        found.pop(spot.word.text, None)
        before, after = spot.neighbours()
        return [
            option
            for text, option in found.items()
            if may_replace(option.word, spot.word)
            and self.grammar.fits(Swap(before, text, after, option.tag, option.entry.forms))
        ]

    def _inflect(self, index: int, tag: str) -> tuple[list[Option], set[str]]:
        """An entry's candidates in one form, and the lemmas that must never replace it."""
        entry = self.pack.entry(index)
        options, banned = [], {entry.lemma}
        for candidate in self.pack.candidates(index):
            other = self.pack.entry(candidate.entry)
            # A lemma with one form, such as `authorities`, has its substitutes listed ready-made.
            form = other.lemma if len(entry.forms) == 1 else other.forms.get(tag)
            if candidate.sources & layout.BANNED:
                banned.add(other.lemma)
            elif form and (word := self.pack.word(form)):
                options.append(Option(word, other, tag, 0.0, entry.grade, candidate))
        return options, banned

    def _proposal(self, spot: Spot, readings: Sequence[Reading], text: str) -> Option | None:
        """A model's word is taken only if it is a decent dictionary word in the right form."""
        word = self.pack.word(text)
        if not word or not word.flags & layout.IN_DICTIONARY:
            return None
        if word.flags & (layout.NEVER_OFFER | layout.OTHER_SPELLING):
            return None
        banned = {lemma for r in spot.readings for lemma in self._inflected(r.entry, r.tag)[1]}
        if any(self.pack.entry(each.entry).lemma in banned for each in word.readings):
            return None
        for each in sorted(word.readings, key=lambda reading: -reading.prior):
            share = sum(reading.prior for reading in readings if reading.tag == each.tag)
            if (share or not spot.readings) and each.prior >= _LIKELY_READING:
                return Option(word, self.pack.entry(each.entry), each.tag, share, spot.grade, None)
        return None

    def _spot(self, sentence: str, tokens: list[Token], first: int, end: int, word: Word) -> Spot:
        before = tuple(tokens[max(first - _NEIGHBOURS, 0) : first])
        after = tuple(tokens[end : end + _NEIGHBOURS])
        readings = word.readings
        if len(readings) > 1:
            texts = [*(t.text for t in before), word.text, *(t.text for t in after)]
            weights = self._tagger.weigh(readings, clues(texts, len(before), self.pack.word))
            weighed = (r._replace(prior=p) for r, p in zip(readings, weights, strict=True))
            readings = tuple(sorted(weighed, key=lambda reading: -reading.prior))
        entry = self.pack.entry(readings[0].entry) if readings else None
        start, stop = tokens[first].start, tokens[end - 1].end
        in_title = is_name = False
        if not sentence[start:stop].islower():
            initials = [sentence[t.start] for t in tokens if len(t.text) > 3 and t.text.isalpha()]
            in_title = len(initials) > 1 and all(map(str.isupper, initials))
            if in_title or sentence.isupper():
                # Capitals tell nothing here, so only a plainly wordy word is not a name.
                is_name = (
                    bool(word.flags & layout.ALSO_A_NAME) or not entry or entry.grade != "sure"
                )
            else:
                opens = not before or before[-1].text in (":", *_OPENING_QUOTES)
                opens |= not any(
                    token.text[:1].isalnum() or OPAQUE in token.text for token in tokens[:first]
                )
                next_capital = bool(after) and sentence[after[0].start : after[0].end].istitle()
                is_name = not opens or not sentence[start + 1 : stop].islower()
                padding = word.flags & layout.WORDY or end - first > 1
                is_name |= next_capital and after[0].text != "i" and not padding
        place = self, sentence, start, stop
        return Spot(*place, word, readings, entry, before, after, in_title, is_name)

    def _phrase(self, tokens: list[Token], first: int) -> tuple[Word, int] | None:
        """The longest phrase from here that has substitutes, and the index past its end."""
        text, longest = tokens[first].text, None
        for index in range(first + 1, min(first + _LONGEST_PHRASE, len(tokens))):
            text += " " + tokens[index].text
            word = self.pack.word(text)
            if word and any(self.pack.entry(each.entry).grade for each in word.readings):
                longest = word, index + 1
            if not self.pack.begins_a_phrase(text):
                break
        return longest

    def _is_fixed(self, tokens: list[Token], first: int, end: int) -> bool:
        return any(
            word.flags & layout.FIXED_EXPRESSION
            for start in range(max(first - 3, 0), first + 1)
            for stop in range(end, min(max(start + 4, end + 1), len(tokens)) + 1)
            if (start, stop) != (first, end)
            and (word := self.pack.phrase([token.text for token in tokens[start:stop]]))
        )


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
