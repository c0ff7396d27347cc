"""Verb forms from a public table, and from the conjugation classes of a recipe.

A class has `ends`, a pattern for the end of the infinitive, and a row of endings for each tense.
The endings replace what the pattern matched, and `*` in one stands for the pattern's first group.
A class inherits from the one that it is `like`: a missing row or the ending `.` keeps that class's
form, and `-` means that there is none. `spelling` mends the join, which it sees as `stem|ending`.
"""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsp_simplify.training.morphology import sources
from lsp_simplify.training.morphology.base import Rules

_PERSONS = ("1s", "2s", "3s", "1p", "2p", "3p")
_CELLS = {"ger": ("",), "P": ("ms", "fs", "mp", "fp"), "imp": ("2s", "2p")}
# A dictionary that has this share of a verb's forms lists them all, so the rest are wrong.
_WELL_ATTESTED = 0.5

# A form that the dictionary gives to another verb says little: "puedo" is no form of "podar".
_OTHER_VERB = 0.2

Paradigm = dict[str, str]


class _Class:
    def __init__(self, rows: dict[str, Any], earlier: Mapping[str, "_Class"]) -> None:
        rows = dict(rows)
        self.ends = re.compile(f"(?:{rows.pop('ends')})$")
        self._parent = earlier[rows.pop("like")] if "like" in rows else None
        self.sure: bool = rows.pop("sure", False)
        inherited = self._parent._spelling if self._parent else Rules(())
        self._spelling: Rules = Rules(rows.pop("spelling")) if "spelling" in rows else inherited
        self._endings = {
            f"V{tense}{cell}": ending
            for tense, row in rows.items()
            for cell, ending in zip(_CELLS.get(tense, _PERSONS), row.split(), strict=True)
            if ending != "."
        }

    def conjugate(self, verb: str) -> Paradigm:
        match = self.ends.search(verb)
        if not match:
            return {}
        forms = self._parent.conjugate(verb) if self._parent else {}
        stem, group = verb[: match.start()], match[1] if match.groups() else ""
        for tag, ending in self._endings.items():
            if ending == "-":
                forms.pop(tag, None)
            else:
                joined = stem + (
                    ending.replace("*", f"{group}|") if "*" in ending else f"|{ending}"
                )
                forms[tag] = self._spelling.mend(joined).replace("|", "")
        return forms


class Conjugation:
    def __init__(
        self,
        recipe: dict[str, Any],
        data: Path,
        dictionary: Mapping[str, str],
        frequencies: Mapping[str, float],
    ) -> None:
        self._frequencies = frequencies
        self._dictionary = dictionary
        self.table = sources.table(data / recipe["table"]) if "table" in recipe else {}
        self._tags: dict[str, str] = recipe.get("tags", {})
        self._repairs = Rules(recipe.get("repairs", ()))
        self._classes: dict[str, _Class] = {}
        for name, rows in recipe.get("classes", {}).items():
            self._classes[name] = _Class(rows, self._classes)

    def __call__(self, verb: str) -> Paradigm:
        """The verb's forms, or none if it does not look like an infinitive."""
        matching = [each for each in self._classes.values() if each.ends.search(verb)]
        if sure := [each for each in matching if each.sure]:
            forms = sure[-1].conjugate(verb)
        elif matching or verb in self.table:
            forms = self._by_class(verb, matching) | self._from_table(verb)
        else:
            return {}
        return {"Vinf": verb} | forms

    def _from_table(self, verb: str) -> Paradigm:
        forms = {}
        for path, form in sources.cells(self.table.get(verb)):
            tense, _, person = path.rpartition(".")
            tag = self._tags.get(path)
            if not tag and tense in self._tags:
                tag = self._tags[tense] + self._tags[person]
            if tag and (repaired := self._repairs.mend(f"{tag} {form}").partition(" ")[2]):
                forms[tag] = repaired
        return forms

    def _by_class(self, verb: str, classes: list[_Class]) -> Paradigm:
        """What the best attested classes agree on."""
        if not classes:
            return {}
        paradigms = [each.conjugate(verb) for each in classes]
        scores = [self._support(verb, paradigm) for paradigm in paradigms]
        best, *tied = (p for p, s in zip(paradigms, scores, strict=True) if s == max(scores))
        forms = {tag: form for tag, form in best.items() if all(p.get(tag) == form for p in tied)}
        attested = {tag: form for tag, form in forms.items() if form in self._dictionary}
        complete = verb in self.table or len(attested) >= _WELL_ATTESTED * len(forms)
        return attested if complete else forms

    def _support(self, verb: str, paradigm: Paradigm) -> float:
        """Frequency counts too, because the dictionary lists some regularised misspellings."""
        support = 0.0
        for form in paradigm.values():
            if lemma := self._dictionary.get(form):
                zipf = math.log10(1 + 1e9 * self._frequencies.get(form, 0))
                other = lemma not in (verb, form) and lemma.endswith(("r", "re"))
                support += (1 + zipf) * (_OTHER_VERB if other else 1)
        return support
