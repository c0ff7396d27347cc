"""Filipino. Its verbs are listed form by form, so only the linker and two particles change."""

import re

from lsp_simplify.grammar.base import Grammar, Mended, Swap, words

_SOFT_END = re.compile("[aeiouwy]$")
_AFTER_A_VOWEL, _AFTER_A_CONSONANT = words("rin raw rito roon"), words("din daw dito doon")
_MARKERS = words("ang ay ng ni sa si sina")


class Filipino(Grammar):
    minor_words = words("ang at mga na ng o sa")
    word_for_or = "o"

    def mend(self, swap: Swap) -> Mended | None:
        following, soft = swap.place.following, _SOFT_END.search(swap.text)
        if following in (_AFTER_A_CONSONANT if soft else _AFTER_A_VOWEL):
            return None
        if swap.tag.endswith("L") and following in _MARKERS:
            return None  # That `na` is no linker.
        if swap.tag == "A" and swap.place.previous == "mga":
            return None  # It would need its own plural.
        if following == "na" and swap.tag in ("N", "A") and (soft or swap.text.endswith("n")):
            return None  # The linker would have to join the word.
        return [], swap.text
