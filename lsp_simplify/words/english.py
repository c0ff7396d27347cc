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
        if len(words) > 1 and swap.tag.startswith("VB"):
            if words[-1] in _PARTICLES and following in _PRONOUNS:
                return False  # `find out it`
            if words[-1] in _PREPOSITIONS and following in ("of", "to", "that", "with", "on"):
                return False
        return True

    def mend(self, swap: "Swap") -> tuple[list[str], str]:
        before, text, mended = list(swap.before[-2:]), swap.text, []
        # `more arduous` becomes `harder`.
        if before and swap.tag == "JJ" and (short := swap.forms.get(_DEGREES.get(before[-1], ""))):
            text, mended = short, [""]
            before.pop()
        if before and before[-1] in _ARTICLES:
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
