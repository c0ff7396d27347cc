"""Sinhala. Its words are listed form by form, each with substitutes in the same form."""

import re

from lsp_simplify.grammar.base import Grammar, Mended, Swap

# A word before "do" or "become" is half of a verb. A participle or a verbal noun cannot be.
_LIGHT_VERB = re.compile("(?:නො)?(?:කර|කළ|කෙර|කිරී|වේ|වන|වී|වූ|විය|වෙ|ය$)")
_IS_A_VERB_FORM = re.compile("(?:ෙන|කරන|ීම|ුම|ූ)$")


class Sinhala(Grammar):
    word_for_or = "හෝ"

    def mend(self, swap: Swap) -> Mended | None:
        clash = _LIGHT_VERB.match(swap.place.following) and _IS_A_VERB_FORM.search(swap.text)
        return None if clash else ([], swap.text)
