"""The forms of a lemma, by the inflector that a recipe names."""

from collections.abc import Callable
from typing import Any


def _lemminflect(word: str, pos: str, tags: list[str]) -> dict[str, list[str]]:
    """The spellings for each tag. A lemma that is itself a plural has none for the singular."""
    import lemminflect

    universal = {"n": "NOUN", "v": "VERB", "a": "ADJ"}[pos]
    known = lemminflect.getAllInflections(word, universal)
    if (
        pos == "n"
        and word.endswith("s")
        and lemminflect.getAllLemmas(word).get("NOUN", [word])[0] != word
    ):
        return {"NN": [], "NNS": [word]}
    if not known and pos != "a":
        known = lemminflect.getAllInflectionsOOV(word, universal)
    if pos == "v":
        known.setdefault("VBN", known.get("VBD", ()))
    return {tag: list(known.get(tag, ())) for tag in tags}


_INFLECTORS = {"lemminflect": _lemminflect}


class Inflector:
    def __init__(self, recipe: dict[str, Any], is_word: Callable[[str], bool]) -> None:
        self._recipe = recipe
        self._inflect = _INFLECTORS[recipe["by"]]
        self._is_word = is_word

    def forms(self, lemma: str, pos: str) -> dict[str, list[str]]:
        """The spellings of each form, best first. Only forms that a dictionary has are kept."""
        base, *tags = self._recipe["tags"][pos]
        forms = {base: [lemma]}
        words = lemma.split(" ")
        if not tags or (pos == "a" and len(words) > 1):
            return forms
        head = 0
        if pos == "n":
            breaks = [i for i, w in enumerate(words) if w in self._recipe["noun_phrase_breaks"]]
            head = breaks[0] - 1 if breaks and breaks[0] else len(words) - 1
        for tag, spellings in self._inflect(words[head], pos, tags).items():
            spellings = [
                *(self._recipe["prefer"].get(each, each) for each in spellings),
                *spellings,
            ]
            if spellings := [each for each in dict.fromkeys(spellings) if self._is_word(each)]:
                forms[tag] = [" ".join([*words[:head], s, *words[head + 1 :]]) for s in spellings]
            else:
                forms.pop(tag, None)
        return forms or {base: [lemma]}
