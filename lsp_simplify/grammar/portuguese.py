"""Portuguese."""

import re
from typing import ClassVar

from lsp_simplify.grammar.base import Mended, Swap, words
from lsp_simplify.grammar.romance import Romance

# `foi entregue`, but `tinha entregado`.
_HAS_A_SHORT_PARTICIPLE = re.compile(
    "(?:(?:aceit|entreg|expuls|ganh|gast|limp|mat|pag|salv|solt)a"
    "|(?:acend|eleg|extingu|imprim|morr|prend|suspend)i)d[oa]s?"
)
_PERFECT = words("ter tem têm tinha tinham tenha tenham teria havia haviam")


class Portuguese(Romance):
    minor_words = words("a ao as com da das de do dos e em na no o os ou para por um uma")
    word_for_or = "ou"
    small_words = """
        o a os as
        do da dos das
        no na nos nas
        ao à aos às
        pelo pela pelos pelas
        um uma uns umas
        num numa nuns numas
        algum alguma alguns algumas
        nenhum nenhuma nenhuns nenhumas
        este esta estes estas
        deste desta destes destas
        neste nesta nestes nestas
        esse essa esses essas
        desse dessa desses dessas
        nesse nessa nesses nessas
        aquele aquela aqueles aquelas
        daquele daquela daqueles daquelas
        naquele naquela naqueles naquelas
        seu sua seus suas
        meu minha meus minhas
        teu tua teus tuas
        nosso nossa nossos nossas
        cujo cuja cujos cujas
        outro outra outros outras
        muito muita muitos muitas
        pouco pouca poucos poucas
        tanto tanta tantos tantas
        todo toda todos todas
        mesmo mesma mesmos mesmas
        vário vária vários várias
        dois duas dois duas
        ambo amba ambos ambas
    """
    degrees = words("muito mais menos tão bem bastante")
    auxiliaries = words("tem têm tinha tinham ter tenha havia haviam foi foram é são ser sido")
    subjunctive_after = words("que caso embora se quando talvez")
    pronouns: ClassVar = {
        "ms": words("ele dele nele o um algum nenhum qual"),
        "fs": words("ela dela nela a uma alguma nenhuma qual"),
        "mp": words("eles deles neles os todos ambos quais"),
        "fp": words("elas delas nelas as todas ambas quais"),
    }
    prepositions = words(
        "a com de em para por sem sobre do da dos das no na nos nas ao à aos às pelo pela"
    )
    reflexives = words("se me")
    only_before_adjectives = words("tão")

    def mend(self, swap: Swap) -> Mended | None:
        before = swap.place.before
        if swap.tag[:2] == "VP" and _HAS_A_SHORT_PARTICIPLE.fullmatch(swap.text):
            return super().mend(swap) if swap.place.previous in _PERFECT else None
        # `a esta casa` has the preposition, which is spelled like the article.
        for index in (-2, -3):
            if len(before) >= -index and before[index] == "a" and swap.tag != swap.old_tags[0]:
                return None
        return super().mend(swap)
