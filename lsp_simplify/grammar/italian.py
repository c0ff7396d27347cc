"""Italian."""

import re
from typing import ClassVar

from lsp_simplify.grammar.base import Mended, Swap, words
from lsp_simplify.grammar.romance import Romance, sounds

_VOWEL = "[aàeèéiìoòuùh]"
_IMPURE = "s[^aàeèéiìoòuù]|[zxy]|gn|p[ns]|i[aeou]"
# The article's endings, after each preposition that merges with it.
_MERGED = "{0}l/{0}ll'/{0}llo {0}lla/{0}ll' {0}i/{0}gli/{0}gli {0}lle\n"
_MERGING = ("de", "a", "da", "ne", "su")


class Italian(Romance):
    minor_words = words("a al da del della di e il in la le lo o per un una")
    word_for_or = "o"
    elisions = "[cdlmnstv]|(?:a|da|de|ne|su|que)ll|(?:ness|alc|ciasc)?un|quest|anch|com|dov|senz"
    small_words = "".join(map(_MERGED.format, (*_MERGING, "que"))) + (
        """il/l'/lo la/l' i/gli/gli le
        un/un/uno una/un' dei/degli/degli delle
        nessun/nessun/nessuno nessuna nessuni nessune
        alcun/alcun/alcuno alcuna alcuni alcune
        ciascun/ciascun/ciascuno ciascuna ciascuni ciascune
        questo questa questi queste
        suo sua suoi sue
        mio mia miei mie
        tuo tua tuoi tue
        nostro nostra nostri nostre
        vostro vostra vostri vostre
        proprio propria propri proprie
        loro loro loro loro
        altro altra altri altre
        molto molta molti molte
        poco poca pochi poche
        tanto tanta tanti tante
        tutto tutta tutti tutte
        stesso stessa stessi stesse"""
    )
    degrees = words("molto più meno così troppo assai ben poco")
    auxiliaries = words("ho ha abbiamo hanno aveva avevano aver è sono stato stata essere viene")
    subjunctive_after = words("che affinché benché sebbene qualora")
    pronouns: ClassVar = {
        "ms": words("esso lo uno quello quale ognuno"),
        "fs": words("essa la una quella quale ognuna"),
        "mp": words("essi li quelli quali tutti alcuni ognuno"),
        "fp": words("esse le quelle quali tutte alcune ognuna"),
    }
    short_forms: ClassVar = {"bello": "", "buono": "", "santo": ""}
    prepositions = words("a ad con da di in per senza su") | {
        form for stem in _MERGING for form in re.split("[ /]", _MERGED.format(stem).strip())
    }
    reflexives = words("si ci mi")

    def onset(self, text: str, tag: str) -> int:
        return 2 if sounds(_IMPURE, text) else sounds(_VOWEL, text)

    def short_form(self, swap: Swap) -> str:
        return "" if swap.text == "belli" else super().short_form(swap)

    def mend(self, swap: Swap) -> Mended | None:
        previous, vowel = swap.place.previous, self.onset(swap.text, "") == 1
        if swap.tag[0] not in "NA" and previous != "l'":
            # Before a verb, `lo` and `gli` are pronouns, and stay as they are.
            swap = swap._replace(place=swap.place._replace(before=()))
        mended = super().mend(swap)
        if mended and not vowel and previous in ("ad", "ed", "od", "d'"):
            return ["di" if previous == "d'" else previous[0]], mended[1]
        if mended and not mended[0] and previous.endswith("'"):
            return mended if vowel and swap.tag == swap.old_tags[0] else None
        if mended and previous in ("a", "e") and swap.text[0] == previous:
            return [previous + "d"], mended[1]
        return mended
