"""French."""

from typing import ClassVar

from lsp_simplify.grammar.base import Swap, words
from lsp_simplify.grammar.romance import Romance, sounds

# A vowel or a mute h. The other words in h, and a few more, refuse elision.
_VOWEL = (
    r"(?!onz|oui\b|ouistiti)[aàâeéèêëiîïoôœuû]|yeux"
    r"|h(?:abi|aleine|allu|armo|ebdo|éber|élic|ém|erb|éréd|érit|éroï|ésit|eur[e]|exa|ier\b|i[lpsv]"
    r"|omi|omm|omo|onn|ono|ôp|or[aimor]|os|ôt|uil|uît|um|y)"
)
_BEFORE_A_VOWEL = {"beau": "bel", "nouveau": "nouvel", "vieux": "vieil", "fou": "fol"}


class French(Romance):
    minor_words = words("à au aux de des du en et la le les ou par pour un une")
    word_for_or = "ou"
    elisions = "[cdjlmnst]|(?:jus|lors|puis|quoi)?qu"
    small_words = """
        le/l' la/l' les les
        du/de_l' de_la/de_l' des des
        au/à_l' à_la/à_l' aux aux
        un une des des
        ce/cet cette ces ces
        mon ma/mon mes mes
        ton ta/ton tes tes
        son sa/son ses ses
        leur leur leurs leurs
        notre notre nos nos
        votre votre vos vos
        aucun aucune aucuns aucunes
        certain certaine certains certaines
        quel quelle quels quelles
        tel telle tels telles
        tout toute tous toutes
        de/d'
        que/qu'
        lorsque/lorsqu'
        puisque/puisqu'
        jusque/jusqu'
        ne/n'
        se/s'
        me/m'
        te/t'
        je/j'
    """
    degrees = words("très plus moins si trop assez aussi bien peu")
    auxiliaries = words("ai a avons avez ont avait avaient avoir est sont été être était sera")
    subjunctive_after = words("que qu' quoique")
    subjects: ClassVar = {"1s": words("je j'"), "2s": words("tu")}
    pronouns: ClassVar = {
        "ms": words("il le lui un celui lequel auquel duquel chacun aucun celui-ci"),
        "fs": words("elle la une celle laquelle chacune aucune celle-ci"),
        "mp": words("ils eux ceux lesquels auxquels desquels chacun tous certains ceux-ci"),
        "fp": words("elles celles lesquelles auxquelles chacune toutes certaines celles-ci"),
    }
    prepositions = words("à au aux avec d' dans de des du en par pour sans sur")
    reflexives = words("se s' me m'")
    only_before_nouns = words("autre beau bon grand gros joli mauvais même petit premier vieux")
    only_before_adjectives, never_before_adjectives = words("très si"), words("beaucoup")

    def onset(self, text: str, tag: str) -> int:
        return sounds(_VOWEL, text)

    def short_form(self, swap: Swap) -> str:
        changes = swap.tag == "Ams" and self.onset(swap.place.following, "")
        return _BEFORE_A_VOWEL.get(swap.text, swap.text) if changes else swap.text
