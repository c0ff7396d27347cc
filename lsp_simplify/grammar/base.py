"""What a language may say, beside its pack. docs/languages.md lists the tags."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lsp_simplify.words.pack import Entry, Pack, Reading

if TYPE_CHECKING:
    from lsp_simplify.words.tokens import Token

Mended = tuple[list[str], str]
"""New text for the last few words before a substitute ("" drops one), and for the substitute."""
_USUAL = 0.3


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Place(NamedTuple):
    """The words around a spot, in lower case."""

    before: Sequence[str]
    after: Sequence[str]
    capital: bool = False
    """Whether the spot has a capital that its place in the sentence does not explain."""
    lower: bool = True

    @property
    def previous(self) -> str:
        return self.before[-1] if self.before else ""

    @property
    def following(self) -> str:
        return self.after[0] if self.after else ""


class Swap(NamedTuple):
    """A substitute in its place. All words are in lower case."""

    place: Place
    text: str
    tag: str
    forms: Mapping[str, str]
    old_tags: Sequence[str]
    """The likely tags of the word that goes, likeliest first."""


class Grammar:
    """These defaults suit a language whose words are listed form by form."""

    minor_words: frozenset[str] = frozenset()
    """Words that stay in lower case in a title."""
    word_for_or = ""
    elisions = ""
    """A pattern for what loses its vowel to an apostrophe, and is still a word of its own."""
    reach = 3
    """How many words on each side the rules look at."""
    prepositions: frozenset[str] = frozenset()
    reflexives: frozenset[str] = frozenset()
    capital_nouns = False
    cautious = True
    """Whether to offer only listed substitutes, and only in a form that is certain."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack

    def tokenizer(self) -> "Callable[[str], list[Token]]":
        from lsp_simplify.words.tokens import Tokenizer

        return Tokenizer("xx", self.elisions)

    def weight(self, tag: str, place: Place) -> float:
        """How much likelier, or less likely, the place makes a reading. 0 rules it out."""
        return 1.0

    def is_name(self, readings: Sequence[Reading], sentence: str, start: int) -> bool:
        """For a word with a capital in the middle of a sentence."""
        return True

    def forms(self, entry: Entry, other: Entry, tag: str) -> Iterator[tuple[str, str]]:
        """The tag and text of the other entry's forms that may replace this one's, best first."""
        if tag in other.forms:
            yield tag, other.forms[tag]

    def fits(self, swap: Swap) -> bool:
        """False if the swap is not even worth ranking."""
        before, after, parts = swap.place.before, swap.place.after, swap.text.split(" ")
        if parts[0] == swap.place.previous or parts[-1] == swap.place.following:
            return False
        return swap.text not in (*before[-3:], *after[:3]) or len(swap.text) <= 2  # `end or end`

    def mend(self, swap: Swap) -> Mended | None:
        """None if the sentence cannot be kept grammatical."""
        return [], swap.text

    def written(self, text: str, tag: str) -> str:
        """A form as it is spelled in the middle of a sentence."""
        return text[:1].upper() + text[1:] if self.capital_nouns and tag[:1] == "N" else text

    def frame(self, place: Place) -> list[bool]:
        """Facts about a word's neighbours that bear on whether another word can go there."""
        before, after = self.usual_tags(place.previous), self.usual_tags(place.following)
        return [
            "X" in before,
            "X" in after,
            any(tag[0] == "N" for tag in before),
            any(tag[0] == "A" for tag in after),
            place.following in self.prepositions,
            not self.reflexives.isdisjoint([*place.before[-2:], place.following]),
            not place.before,
            not place.following[:1].isalpha(),
        ]

    def usual_tags(self, text: str) -> set[str]:
        """The tags of those of a word's entries that it is often a form of."""
        readings = word.readings if (word := self.pack.word(text)) else ()
        return {
            each.tag
            for each in readings
            if sum(other.prior for other in readings if other.entry == each.entry) >= _USUAL
        }
