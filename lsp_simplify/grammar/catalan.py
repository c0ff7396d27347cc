"""Catalan."""

from typing import ClassVar

from lsp_simplify.grammar.base import words
from lsp_simplify.grammar.romance import Romance, sounds

_VOWEL = "h?(?:[aàeèéíoòóú]|[iu](?![aeo]))"
# `la` keeps its vowel before an unstressed i or u: `la idea`, but `l'illa`.
_AFTER_LA = r"h?[aàeèéíoòóú]|(?:illa|ungla|urna|urpa|urbs|usa|uneix)\b"


class Catalan(Romance):
    minor_words = words("a al de del el els en i la les o per un una")
    word_for_or = "o"
    elisions = "[dlmnst]"
    small_words = """
        el/l'/l' la/l' els les
        del/de_l'/de_l' de_la/de_l' dels de_les
        al/a_l'/a_l' a_la/a_l' als a_les
        pel/per_l'/per_l' per_la/per_l' pels per_les
        un una uns unes
        algun alguna alguns algunes
        aquest aquesta aquests aquestes
        aquell aquella aquells aquelles
        seu seva seus seves
        meu meva meus meves
        teu teva teus teves
        nostre nostra nostres nostres
        vostre vostra vostres vostres
        altre altra altres altres
        molt molta molts moltes
        poc poca pocs poques
        tant tanta tants tantes
        tot tota tots totes
        mateix mateixa mateixos mateixes
        dos dues dos dues
        de/d'/d'
        es/s'/s'
        em/m'/m'
        et/t'/t'
    """
    degrees = words("molt més menys tan massa força ben poc")
    auxiliaries = words("he has ha hem heu han havia havien haver hagi estat ser és són")
    subjunctive_after = words("que perquè quan")
    pronouns: ClassVar = {
        "ms": words("ell el un cadascun qual"),
        "fs": words("ella la una cadascuna qual"),
        "mp": words("ells els tots alguns quals cadascun"),
        "fp": words("elles les totes algunes quals cadascuna"),
    }
    short_forms: ClassVar = {"bo": "bon", "dolent": "mal", "dolenta": "mala"}
    prepositions = words("a al amb d' de del dels als en pel per sense sobre")
    reflexives = words("es s' se em m' ens")
    only_before_adjectives = words("tan")

    def onset(self, text: str, tag: str) -> int:
        return 1 if sounds(_AFTER_LA, text) else 2 * sounds(_VOWEL, text)
