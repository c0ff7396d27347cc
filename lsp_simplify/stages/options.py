"""What could stand in for a spot: the pack's candidates and a model's words, inflected for it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lsp_simplify.grammar.base import Swap
from lsp_simplify.stages.lexicon import Lexicon, Spot
from lsp_simplify.words import layout
from lsp_simplify.words.pack import Candidate, Entry, Reading, Word, may_replace

_LIKELY_READING = 0.08
_CERTAIN_FORM = 0.75
_LISTED = layout.LABELLED | layout.THESAURUS


class Option(NamedTuple):
    """A candidate, inflected for a spot."""

    word: Word
    entry: Entry
    tag: str
    share: float  # The probability that the spot has a reading which gives this form.
    grade: str  # Of that reading.
    candidate: Candidate | None  # None for a word that only a model proposed.
    old_tags: tuple[str, ...] = ()  # Of the readings that give this form.
    safe: bool = True  # False for one that is ranked, but must not be offered.
    mends: bool = False  # Whether the words before it must change, which a model cannot know.

    def swap(self, spot: Spot) -> Swap:
        old_tags = self.old_tags or (self.tag,)
        return Swap(spot.place, self.word.text, self.tag, self.entry.forms, old_tags)


def options_for(spot: Spot, proposed: Sequence[str] = ()) -> list[Option]:
    """The pack's candidates for the spot, then those of a model's words that can go there."""
    lexicon, grammar = spot.lexicon, spot.lexicon.grammar
    found: dict[str, Option] = {}
    given_by: dict[str, list[Reading]] = defaultdict(list)
    readings = [each for each in spot.readings if each.prior >= _LIKELY_READING]
    for reading in readings:
        for option in _inflected(lexicon, reading.entry, reading.tag)[0]:
            known = found.get(option.word.text)
            share = reading.prior + (known.share if known else 0)
            found[option.word.text] = (known or option)._replace(share=min(share, 1))
            given_by[option.word.text].append(reading)
    for text in proposed:
        if text not in found and (new := _proposal(spot, readings, text)):
            found[text] = new
    found.pop(spot.word.text, None)
    options = [
        option
        for option in found.values()
        if (may_replace(option.word, spot.word) or (grammar.cautious and _is_labelled(option)))
        and grammar.fits(option.swap(spot))
    ]
    if grammar.cautious:
        return [_checked(spot, option, readings, given_by[option.word.text]) for option in options]
    return options


def _is_labelled(option: Option) -> bool:
    """Outside English the scores are too rough to overrule the list, so all of it is ranked."""
    return bool(option.candidate and option.candidate.place)


def _checked(spot: Spot, option: Option, readings: list[Reading], givers: list[Reading]) -> Option:
    if not option.candidate or not givers:
        return option._replace(safe=False)
    listed = option.candidate.sources & _LISTED
    own = [each for each in givers if each.entry == givers[0].entry]
    whole = sum(each.prior for each in readings if each.entry == givers[0].entry)
    option = option._replace(old_tags=tuple(each.tag for each in own))
    certain = sum(each.prior for each in own) >= _CERTAIN_FORM * whole
    mended = spot.lexicon.grammar.mend(option.swap(spot)) if certain and listed else None
    if not mended:
        return option._replace(safe=False)
    pairs = zip(reversed(mended[0]), reversed(spot.place.before), strict=False)
    return option._replace(mends=any(new != old for new, old in pairs))


@lru_cache(maxsize=4096)
def _inflected(lexicon: Lexicon, index: int, tag: str) -> tuple[list[Option], set[str]]:
    """An entry's candidates in one form, and the lemmas that must never replace it."""
    pack = lexicon.pack
    entry = pack.entry(index)
    options, banned = [], {entry.lemma}
    for candidate in pack.candidates(index):
        other = pack.entry(candidate.entry)
        new_tag, form = next(lexicon.grammar.forms(entry, other, tag), ("", ""))
        if candidate.sources & layout.BANNED:
            banned.add(other.lemma)
        elif form and (word := pack.word(form)):
            options.append(Option(word, other, new_tag, 0.0, entry.grade, candidate))
    return options, banned


def _proposal(spot: Spot, readings: Sequence[Reading], text: str) -> Option | None:
    """A model's word is taken only if it is a decent dictionary word in the right form."""
    pack = spot.lexicon.pack
    word = pack.word(text)
    if not word or not word.flags & layout.IN_DICTIONARY:
        return None
    if word.flags & (layout.NEVER_OFFER | layout.OTHER_SPELLING):
        return None
    banned = {lemma for r in spot.readings for lemma in _inflected(spot.lexicon, r.entry, r.tag)[1]}
    if any(pack.entry(each.entry).lemma in banned for each in word.readings):
        return None
    for each in sorted(word.readings, key=lambda reading: -reading.prior):
        share = sum(reading.prior for reading in readings if reading.tag == each.tag)
        if (share or not spot.readings) and each.prior >= _LIKELY_READING:
            return Option(word, pack.entry(each.entry), each.tag, share, spot.grade, None)
    return None
