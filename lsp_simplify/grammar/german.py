"""German: case and gender, nouns with capitals, and verbs that come apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from lsp_simplify.grammar.base import Grammar, Mended, Place, Swap, words
from lsp_simplify.words import layout
from lsp_simplify.words.pack import Entry, Pack, Reading

# Gender, number and case, as in the tags. The plural has no gender.
_CELLS = [kind + case for kind in ("ms", "fs", "ns", "p") for case in "NGDA"]
_ARTICLE = "der des dem den die der der die das des dem das die der den die"
_LIKE_DIESER = "er es em en e er er e es es em es e er en e"
_LIKE_EIN = "- es em en e er er e - es em - e er en e"
_MERGED = {
    "am": "an dem",
    "ans": "an das",
    "beim": "bei dem",
    "im": "in dem",
    "ins": "in das",
    "vom": "von dem",
    "zum": "zu dem",
    "zur": "zu der",
}
_CASES = {
    word: cases
    for cases, listed in {
        "D": "aus außer bei gegenüber gemäß laut mit nach seit von zu",
        "A": "durch für gegen ohne um",
        "G": "anhand aufgrund außerhalb bezüglich innerhalb mittels statt trotz wegen während",
        "DA": "an auf hinter in neben unter vor zwischen über",
    }.items()
    for word in listed.split()
}
_PRONOUN = re.compile(r"er|es|sie|ihn|ihm|(?:ihr|sein|dies|welch)(?:e[mnrs]?)?|dessen|deren")
_HAVE_OR_BECOME = words(
    "habe hast hat haben habt hatte hatten hätte hätten wird werden wurde wurden worden werde"
)
_PERFECT = _HAVE_OR_BECOME | words("bin ist sind war waren sei seien wäre sein")
_MODALS = words(
    "kann können konnte konnten könnte könnten muss müssen musste mussten soll sollen sollte "
    "sollten will wollen wollte wollten darf dürfen möchte möchten wird werden würde würden lässt"
)
_SUBORDINATORS = words("als bevor da damit dass falls indem nachdem ob obwohl sobald weil wenn")
_RELATIVES = words("der die das den dem denen dessen deren welche welcher welches was wo")
_PARTICLES = words(
    "ab an auf aus bei dar durch ein fest fort her heraus hervor hin hinzu los mit nach statt "
    "teil um vor voraus weg weiter wieder zu zurück zusammen"
)
_GENITIVES = words("des der eines einer dieses dieser")
_NUMBERS = re.compile(r"zwei|drei|vier|fünf|zehn|viele|mehrere|einige|alle|beide|[2-9]|\d\d+")
_SUBJECTS = {"1s": "ich", "2s": "du", "2p": "ihr"}
_AFTER_A_NAME = re.compile(r"(?:\b(?:Herrn?|Frau|Dr\.|Prof\.)|(?<=\S )[A-ZÄÖÜ][\w-]+) $")
_UNLIKELY = 0.02


def _cell(tag: str) -> str:
    return tag[2:] if tag[2] == "p" else tag[1:]


class German(Grammar):
    minor_words = words("an auf das dem den der des die ein eine für im in mit oder und von zu")
    word_for_or = "oder"
    reach = 16
    prepositions = frozenset(_CASES) | frozenset(_MERGED)
    reflexives = words("sich")
    capital_nouns = True

    def __init__(self, pack: Pack) -> None:
        super().__init__(pack)
        rows = [_ARTICLE.split()]
        for stems, endings in (
            ("dies jed jen manch solch welch", _LIKE_DIESER),
            ("ein kein mein dein sein ihr unser", _LIKE_EIN),
        ):
            rows += [[s + end.strip("-") for end in endings.split()] for s in stems.split()]
        self._determiners: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        for row in (dict(zip(_CELLS, each, strict=True)) for each in rows):
            for cell, text in row.items():
                self._determiners[text][cell] = row

    def is_name(self, readings: Sequence[Reading], sentence: str, start: int) -> bool:
        nouns = [self.pack.entry(each.entry).lemma for each in readings if each.tag[0] == "N"]
        word = self.pack.word(nouns[0]) if nouns else None
        if not word or word.flags & layout.ALSO_A_NAME:
            return True
        return bool(_AFTER_A_NAME.search(sentence, max(start - 40, 0), start))

    def weight(self, tag: str, place: Place) -> float:
        if tag[0] == "N":
            return 0.0 if place.lower else 1.0 if _cell(tag) in self._cells(place) else _UNLIKELY
        if place.capital:
            return 0.0
        if tag != "A" and (tag[0] != "V" or tag.startswith("VPe")):
            return 1.0
        clause, last = _clause(place), self._ends_its_clause(place)
        if tag == "A":  # After these it is a participle, if it can be one.
            return _UNLIKELY if last and _HAVE_OR_BECOME.intersection(clause) else 1.0
        if tag == "VP":
            return 20.0 if last and _PERFECT.intersection(clause) else 0.1
        if tag == "Vinf":
            return 20.0 if place.previous == "zu" or (last and _MODALS & set(clause)) else 0.1
        if tag.startswith("Vpres3s") and last and _PERFECT.intersection(clause):
            return _UNLIKELY
        if subject := _SUBJECTS.get(tag.rstrip("/")[-2:]):
            return 10.0 if subject in (place.previous, place.following) else _UNLIKELY
        return 1.0

    def forms(self, entry: Entry, other: Entry, tag: str) -> Iterator[tuple[str, str]]:
        tags = [tag, tag.rstrip("/"), tag + "/"]
        if tag[0] == "N":
            # A noun with two genders is a person, whose sex has to stay.
            person = len({each[1] for each in entry.forms}) > 1
            tags = [tag, *(f"N{gender}{tag[2:]}" for gender in "mfn" if not person)]
        yield from ((each, other.forms[each]) for each in tags if each in other.forms)

    def mend(self, swap: Swap) -> Mended | None:
        if swap.tag[0] == "V":
            return self._mend_verb(swap)
        if swap.text in _CASES and swap.place.following in _GENITIVES:
            return ([], swap.text) if _CASES[swap.text] == "G" else None
        if swap.tag[0] != "N" or _cell(swap.tag) in map(_cell, swap.old_tags):
            return [], swap.text
        before, after = ["", "", *swap.place.before], swap.place.after
        if any(_PRONOUN.fullmatch(each) for each in after) or _has_a_relative(after):
            return None
        *preposition, article = _MERGED.get(before[-1], before[-1]).split(" ")
        if article not in self._determiners:
            return ([], swap.text) if article in _CASES else None
        if not preposition and before[-2] in ("zu", "von", "bei", "in", "an"):
            preposition = [before[-2]]
        rows = self._determiners[article]
        found = {
            rows[_cell(tag)][swap.tag[1] + tag[2:]] if _cell(tag) in rows else ""
            for tag in swap.old_tags
        }
        if len(found) > 1 or not (new := found.pop()):
            return None
        whole = " ".join([*preposition, new])
        merged = next((short for short, long in _MERGED.items() if long == whole), "")
        if before[-1] in _MERGED:
            return [merged or whole], swap.text
        return [merged, ""] if merged else [new], swap.text

    def _mend_verb(self, swap: Swap) -> Mended | None:
        place, clause = swap.place, _clause(swap.place)
        if swap.tag.startswith("VP") or swap.tag == "Vzu":
            return [], swap.text
        rest = list(takewhile(_in_clause, place.after))
        if rest and rest[-1] in _PARTICLES:
            return None  # The word is half of another verb.
        with_zu = swap.forms.get("Vzu", "")
        if with_zu.startswith("zu "):
            return [], swap.text
        if place.previous == "zu":
            return ([""], with_zu) if with_zu and " " not in with_zu else None
        first = list(takewhile(_in_clause, reversed(place.before)))[-1:]
        subordinate = (_SUBORDINATORS | _RELATIVES).intersection(first) and "," in place.before
        kept_whole = (
            subordinate
            or _SUBORDINATORS.intersection(first)
            or (swap.tag == "Vinf" and _MODALS & set(clause))
        )
        return ([], swap.text) if kept_whole and self._ends_its_clause(place) else None

    def _ends_its_clause(self, place: Place) -> bool:
        following = place.following
        return not _in_clause(following) or following in _PERFECT | _MODALS | {"und", "oder", "zu"}

    def _cells(self, place: Place) -> set[str]:
        """The cells that a noun's determiner and preposition leave open."""
        cells = set(_CELLS)
        for text in (w for each in reversed(place.before[-5:]) for w in _parts(each)):
            if _NUMBERS.fullmatch(text):
                cells = {cell for cell in cells if cell[0] == "p"}
            elif text in _CASES:
                return {cell for cell in cells if cell[-1] in _CASES[text]} or cells
            elif text in self._determiners and len(cells) == len(_CELLS):
                cells = set(self._determiners[text])
            elif not any(tag[:2] in ("Ae", "VP", "AC", "AS") for tag in self.usual_tags(text)):
                break
        return cells


def _parts(text: str) -> list[str]:
    return _MERGED.get(text, text).split(" ")[::-1]


def _in_clause(text: str) -> bool:
    return bool(text) and text not in ",;:.!?()–"


def _clause(place: Place) -> list[str]:
    return [*takewhile(_in_clause, reversed(place.before)), *takewhile(_in_clause, place.after)]


def _has_a_relative(after: Sequence[str]) -> bool:
    return any(a == "," and _RELATIVES & {*after[i + 1 : i + 3]} for i, a in enumerate(after))
