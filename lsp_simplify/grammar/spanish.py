"""Spanish."""

from typing import ClassVar

from lsp_simplify.grammar.base import Mended, Swap, words
from lsp_simplify.grammar.romance import Romance, sounds

# Feminine nouns that take `el`, as they begin with a stressed `a`.
_STRESSED_A = (
    r"h?á|(?:agua|ala|alba|alga|alma|alta|alza|ama|ancla|ansia|arca|arma|arpa|asa|asma|asta|aula"
    r"|aura|ave|acta|aria|haba|habla|hacha|hada|hambre|hampa|haya)\b"
)
_BEFORE_I, _BEFORE_O = r"h?[ií](?![aeo])", r"h?[oó]"


class Spanish(Romance):
    minor_words = words("a al de del el en la las los o para por un una y")
    word_for_or = "o"
    small_words = """
        el la/el los las
        del de_la/del de_los de_las
        al a_la/al a_los a_las
        un una/un unos unas
        algún alguna/algún algunos algunas
        ningún ninguna/ningún ningunos ningunas
        este esta estos estas
        ese esa esos esas
        aquel aquella aquellos aquellas
        nuestro nuestra nuestros nuestras
        vuestro vuestra vuestros vuestras
        cuyo cuya cuyos cuyas
        dicho dicha dichos dichas
        otro otra otros otras
        mucho mucha muchos muchas
        poco poca pocos pocas
        tanto tanta tantos tantas
        todo toda todos todas
        mismo misma mismos mismas
        vario varia varios varias
        ambo amba ambos ambas
        su su sus sus
        mi mi mis mis
        tu tu tus tus
    """
    degrees = words("muy más menos tan bastante demasiado algo")
    auxiliaries = words("he has ha hemos han había habían haber haya hayan habrá habría hubiera")
    subjunctive_after = words("que cuando aunque no")
    pronouns: ClassVar = {
        "ms": words("él lo el uno alguno ninguno este éste ese mismo"),
        "fs": words("ella la una alguna ninguna esta ésta esa misma"),
        "mp": words("ellos los unos algunos estos esos todos ambos muchos otros mismos"),
        "fp": words("ellas las unas algunas estas esas todas ambas muchas otras mismas"),
    }
    short_forms: ClassVar = {
        "bueno": "buen",
        "malo": "mal",
        "grande": "gran",
        "primero": "primer",
        "tercero": "tercer",
    }
    prepositions = words("a al con de del en para por sin sobre")
    reflexives = words("se me nos")
    only_before_nouns = words("mismo mucho otro poco")
    only_before_adjectives, never_before_adjectives = words("muy tan"), words("mucho tanto")

    def onset(self, text: str, tag: str) -> int:
        return sounds(_STRESSED_A, text) if tag == "Nfs" else 0

    def mend(self, swap: Swap) -> Mended | None:
        mended = super().mend(swap)
        if mended and swap.place.previous in ("y", "e"):
            return ["e" if sounds(_BEFORE_I, swap.text) else "y"], mended[1]
        if mended and swap.place.previous in ("o", "u"):
            return ["u" if sounds(_BEFORE_O, swap.text) else "o"], mended[1]
        return mended
