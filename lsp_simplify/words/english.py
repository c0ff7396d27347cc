"""The rules of English that a swap has to respect."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lsp_simplify.words.grammar import Swap


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VOWEL_SOUND = re.compile(
    r"h(?:onest|onou?r|our|eir)|un(?:[^ia]|a(?!nim)|i[mnrd](?!ir))|u(?![bknrstv][aeiou])"
    r"|o(?!ne\b|neness|nce\b)|e(?!u|we)|[ai]"
)
_ARTICLES = _words("a an")
_PRONOUNS = _words("it them him me us you itself themselves himself herself yourself ourselves")
_PARTICLES = _words("up out off down away back together apart aside forward over around")
_PREPOSITIONS = _words("of to in on at by for from with into upon about against over as")
# These take the place of an article, so cannot follow one: `an additional step`.
_QUANTIFIERS = _words(
    "enough more less many much most some any several few other all no every each both another"
)
_NEVER_BEFORE_A_NOUN = _words("everywhere afraid alike alive alone ashamed asleep awake unable")
_JOINERS = _PREPOSITIONS | _words("and or but that when if because so than")
_DEFINITE = _words("the my your his her its our their 's")
_OPENERS = _words("( [ \" ' “ ‘")
_DEGREES = {"more": "JJR", "most": "JJS"}


class English:
    minor_words = _words("a an and as at but by for in of on or the to with")
    word_for_or = "or"

    def fits(self, swap: "Swap") -> bool:
        words = swap.text.split(" ")
        previous = swap.before[-1] if swap.before else ""
        following = swap.after[0] if swap.after else ""
        if words[0] == previous or words[-1] == following:
            return False
        if swap.text in (*swap.before[-3:], *swap.after[:3]) and len(swap.text) > 2:
            return False  # `end or end`
        if previous in _ARTICLES and words[0] in _QUANTIFIERS | _ARTICLES | {"the"}:
            return False
        if previous in ("more", "most", "less", "least", "very") and words[0] in _QUANTIFIERS:
            return False
        # `hard to find` and `word for word` cannot stand there either.
        phrase = len(words) > 2 or words[-1] in _PARTICLES
        if swap.tag == "JJ" and (phrase or swap.text in _NEVER_BEFORE_A_NOUN):
            return previous not in _ARTICLES and (following in _JOINERS or not following.isalpha())
        if len(words) > 1 and swap.tag.startswith("VB"):
            if words[-1] in _PARTICLES and following in _PRONOUNS:
                return False  # `find out it`
            if words[-1] in _PREPOSITIONS and following in ("of", "to", "that", "with", "on"):
                return False
        return True

    def mend(self, swap: "Swap") -> tuple[list[str], str]:
        before, text, mended = ["", "", *swap.before], swap.text, list[str]()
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

    def frame(self, before: Sequence[str], after: Sequence[str]) -> list[bool]:
        previous, following = before[-1] if before else "", after[0] if after else ""
        return [
            previous in _ARTICLES,
            previous in _DEGREES,
            following == "of",
            following in ("to", "that"),
            following in _PREPOSITIONS and following not in ("of", "to"),
            not following[:1].isalpha(),
        ]
