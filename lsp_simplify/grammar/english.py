"""The rules of English that a swap has to respect."""

import re
from collections.abc import Callable, Iterator

from lsp_simplify.grammar.base import Grammar, Mended, Place, Swap, words
from lsp_simplify.words.pack import Entry
from lsp_simplify.words.tokens import Token, Tokenizer

_VOWEL_SOUND = re.compile(
    r"h(?:onest|onou?r|our|eir)|un(?:[^ia]|a(?!nim)|i[mnrd](?!ir))|u(?![bknrstv][aeiou])"
    r"|o(?!ne\b|neness|nce\b)|e(?!u|we)|[ai]"
)
_ARTICLES = words("a an")
_PRONOUNS = words("it them him me us you itself themselves himself herself yourself ourselves")
_PARTICLES = words("up out off down away back together apart aside forward over around")
_PREPOSITIONS = words("of to in on at by for from with into upon about against over as")
# These take the place of an article, so cannot follow one: `an additional step`.
_QUANTIFIERS = words(
    "enough more less many much most some any several few other all no every each both another"
)
_NEVER_BEFORE_A_NOUN = words("everywhere afraid alike alive alone ashamed asleep awake unable")
_JOINERS = _PREPOSITIONS | words("and or but that when if because so than")
_DEFINITE = words("the my your his her its our their 's")
_OPENERS = words("( [ \" ' “ ‘")
_DEGREES = {"more": "JJR", "most": "JJS"}


class English(Grammar):
    minor_words = words("a an and as at but by for in of on or the to with")
    word_for_or = "or"
    cautious = False

    def tokenizer(self) -> Callable[[str], list[Token]]:
        return Tokenizer("en")

    def forms(self, entry: Entry, other: Entry, tag: str) -> Iterator[tuple[str, str]]:
        # A lemma with one form, such as `authorities`, has its substitutes listed ready-made.
        if form := other.lemma if len(entry.forms) == 1 else other.forms.get(tag):
            yield tag, form

    def fits(self, swap: Swap) -> bool:
        parts, previous, following = swap.text.split(" "), swap.place.previous, swap.place.following
        if not super().fits(swap):
            return False
        if previous in _ARTICLES and parts[0] in _QUANTIFIERS | _ARTICLES | {"the"}:
            return False
        if previous in ("more", "most", "less", "least", "very") and parts[0] in _QUANTIFIERS:
            return False
        # `hard to find` and `word for word` cannot stand there either.
        phrase = len(parts) > 2 or parts[-1] in _PARTICLES
        if swap.tag == "JJ" and (phrase or swap.text in _NEVER_BEFORE_A_NOUN):
            return previous not in _ARTICLES and (following in _JOINERS or not following.isalpha())
        if len(parts) > 1 and swap.tag.startswith("VB"):
            if parts[-1] in _PARTICLES and following in _PRONOUNS:
                return False  # `find out it`
            if parts[-1] in _PREPOSITIONS and following in ("of", "to", "that", "with", "on"):
                return False
        return True

    def mend(self, swap: Swap) -> Mended:
        before, text, mended = ["", "", *swap.place.before], swap.text, list[str]()
        short = swap.forms.get(_DEGREES.get(before[-1], "")) if swap.tag == "JJ" else None
        # `more arduous` becomes `harder`, but not in `more and more`; `most hills` is a count.
        if short and (before[-2] != "and" if before[-1] == "more" else before[-2] in _DEFINITE):
            text, mended = short, [""]
            before.pop()
        elif before[-1] in _OPENERS and before[-2] in _ARTICLES:
            mended = [before.pop()]
        if before[-1] in _ARTICLES:
            mended.insert(0, "an" if _VOWEL_SOUND.match(text) else "a")
        return mended, text

    def frame(self, place: Place) -> list[bool]:
        previous, following = place.previous, place.following
        return [
            previous in _ARTICLES,
            previous in _DEGREES,
            following == "of",
            following in ("to", "that"),
            following in _PREPOSITIONS and following not in ("of", "to"),
            not following[:1].isalpha(),
        ]
