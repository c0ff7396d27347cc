"""German: forms from LanguageTool's tables, and compounds by their last part."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from lsp_simplify.training.morphology import sources
from lsp_simplify.training.morphology.base import Forms, Lemma, Morphology, Rules
from lsp_simplify.training.morphology.sources import PLACES

_ENDINGS = ("e", "en", "er", "es", "em")
_TENSES = {"PRÄ": "pres", "PRT": "past", "KJ1": "subj"}
# Shorter ends of a word are too often not a part of it: "Ei" in "Partei".
_SHORTEST_PART = 3


class German(Morphology):
    def __init__(self, recipe: dict[str, Any], folder: Path, data: Path) -> None:
        super().__init__(recipe, folder, data)
        self._verbs = sources.table(data / recipe["verbs"])
        self._adjectives = sources.table(data / recipe["adjectives"])
        self._old_spelling: re.Pattern[str] = re.compile(recipe["old_spelling"])
        # Of a noun's two spellings, the old one often has the fuller entry.
        nouns = sorted(sources.table(data / recipe["nouns"]).items(), key=lambda n: "ß" in n[0])
        self._nouns = {self._respelled(noun): entry for noun, entry in nouns}
        self._gender_rules = Rules(recipe["gender"])
        self._plural = Rules(recipe["plural"])
        self._stem = Rules(recipe["adjective_stem"])
        self._comparative = Rules(recipe["comparative"])
        self._superlative = Rules(recipe["superlative"])
        self._genders = {noun: gender for gender in "mfn" for noun in self._listed[gender]}

    def lemmas(self) -> set[Lemma]:
        found = {(verb, "v") for verb in self._verbs} | {
            (a, "a") for a in self._adjectives if a.islower()
        }
        found |= {(word, "r") for word, pos in self._senses if pos == "r" and word.islower()}
        # The table lacks most compounds, and the dictionary does not tell names from nouns.
        nouns = set(self._nouns) | {
            noun.lower()
            for noun in set(self._dictionary.values())
            if noun.istitle() and self._frequency(noun) and self._is_compound(noun.lower())
        }
        found |= {
            (noun, "n") for noun in nouns if not self._is_freak(noun) and self._noun(noun, "")
        }
        return self._ordinary(lemma for lemma in found if not self._old_spelling.search(lemma[0]))

    def is_word(self, text: str) -> bool:
        if super().is_word(text) or text in self._nouns:
            return True
        noun = self._dictionary.get(text.capitalize(), "").lower()
        return noun in self._nouns or self._is_compound(noun or text)

    def _respelled(self, word: str) -> str:
        return self._old_spelling.sub("ss", word.lower())

    def _is_freak(self, noun: str) -> bool:
        """Whether a noun is a place, or mostly another word, like "Gehen" or "Gut"."""
        senses = self._senses.get((noun.capitalize(), "n"), [0])
        if noun in self._verbs or noun in self._adjectives or all(s in PLACES for s in senses):
            return True
        other = self._dictionary.get(noun, noun)
        if other not in self._verbs and other not in self._adjectives:
            return False
        if other == f"{noun}en":
            return False
        plural = self._declined(noun, "").get("pN", noun)
        return self._frequency(plural) < self._frequency(noun) / 100

    def _is_compound(self, word: str) -> bool:
        first = word.removesuffix(self._last_part(word))
        stems = {first, f"{first}e", f"{first}en", re.sub("(e[snr])$", "", first)}
        stems.add(re.sub("[sn]$", "", first))
        return first not in ("", word) and any(
            stem in self._nouns or stem in self._dictionary or self._is_compound(stem)
            for stem in stems
        )

    def _last_part(self, noun: str) -> str:
        if noun in self._nouns:
            return noun
        ends = (noun[start:] for start in range(2, len(noun) - _SHORTEST_PART + 1))
        return next((end for end in ends if end in self._nouns), "")

    def _inflect(self, lemma: str, pos: str, gender: str) -> Forms:
        before, space, head = lemma.rpartition(" ")
        if pos == "r":
            return {"R": [lemma]}
        if pos == "n":
            # An adjective before the noun would have to follow the article too.
            forms = {} if before else self._noun(head, gender)
        elif pos == "a":
            forms = self._adjective(head)
            if before:
                forms = {tag: form for tag, form in forms.items() if tag[:2] not in ("AC", "AS")}
        else:
            forms = self._verb(head)
            if before:
                forms = {tag: forms[tag] for tag in ("Vinf", "Vzu", "VP") if tag in forms}
        return {tag: [before + space + self._respelled(form)] for tag, form in forms.items()}

    def _noun(self, noun: str, label: str) -> dict[str, str]:
        gender = self._gender(noun, label)
        if gender not in ("m", "f", "n"):
            return {}
        return {f"N{gender}{cell}": form for cell, form in self._declined(noun, gender).items()}

    def _gender(self, noun: str, label: str) -> str:
        part = self._last_part(noun)
        tabled = self._genders.get(part) or self._nouns.get(part, {}).get("G", "").lower()
        if noun in self._genders or noun == part:
            return self._genders.get(noun) or tabled or label
        by_part = tabled if self._is_compound(noun) else ""
        return self._gender_rules.label(noun) or label.replace("c", "m") or by_part

    def _declined(self, noun: str, gender: str) -> dict[str, str]:
        part = self._last_part(noun)
        entry = self._nouns.get(part, {})
        same = gender == (self._genders.get(part) or entry.get("G", gender).lower())
        if noun == part or (same and self._is_compound(noun)):
            first = noun.removesuffix(part)
            cell = {path: first + self._respelled(form) for path, form in sources.cells(entry)}
            plural = self._recipe["plurals"].get(part)
            plural = first + plural if plural else _agreed_plural(cell)
        else:
            plural = "".join(self._plural(f"{gender}:{noun}")).removeprefix(f"{gender}:")
            cell = {"NOM.SIN": noun}
            if gender != "f" and re.search("(e|ant|ent|ist|at|oge)$", noun):
                return {"sN": noun}
        weak = cell.get("DAT.SIN", noun) in (f"{noun}n", f"{noun}en")
        if weak and (gender == "f" or cell.get("NOM.SIN") != noun or part in self._adjectival):
            return {}
        forms = {}
        if "NOM.SIN" in cell:
            # The table often has the old dative in -e, so that is derived.
            oblique = cell["DAT.SIN"] if weak else noun
            genitive = noun if gender == "f" else cell.get("GEN.SIN", "")
            if weak and not genitive.endswith("ns"):
                genitive = oblique
            forms = {"sN": noun, "sG": genitive, "sD": oblique}
            forms["sA"] = oblique if gender == "m" else noun
        if plural:
            dative = plural + "n" if plural.endswith(("e", "er", "el")) else plural
            forms |= {"pN": plural, "pG": plural, "pD": dative, "pA": plural}
        return {cell: form for cell, form in forms.items() if form}

    @cached_property
    def _adjectival(self) -> set[str]:
        """Nouns such as "Angestellte", whose endings depend on the article."""
        return {f"{adjective}e" for adjective in self._adjectives} - set(self._listed["weak"])

    def _adjective(self, adjective: str) -> dict[str, str]:
        forms = {"A": adjective}
        for stem in self._stem(adjective):
            forms |= _with_endings("A", stem)
            for comparative in self._attested(self._comparative(stem), "e", adjective):
                forms |= {"AC": comparative} | _with_endings("AC", comparative)
            for superlative in self._attested(self._superlative(adjective), "en", adjective):
                forms |= _with_endings("AS", superlative)
        return forms

    def _attested(self, stems: list[str], ending: str, adjective: str) -> list[str]:
        """The commonest of the stems that are in use: not every adjective has degrees."""
        with_umlaut = [re.sub("[aou](?=[^aeiouäöü]+(er|e?st)$)", _umlaut, stem) for stem in stems]
        if adjective in self._listed["umlaut"]:
            stems = with_umlaut
        known = [
            stem
            for stem in stems
            if self._frequency(stem + ending) and stem + ending in self._dictionary
        ]
        return sorted(known, key=lambda stem: -self._frequency(stem + ending))[:1]

    def _verb(self, verb: str) -> dict[str, str]:
        particle, entry = self._verb_entry(verb)
        if not entry:
            return {"Vinf": verb} if verb.endswith("n") else {}
        separable = bool(particle or entry.get("hasPrefix"))
        joined = f"{particle}zu{verb.removeprefix(particle)}" if particle else entry.get("EIZ", "")
        forms: dict[str, str] = {"Vinf": verb, "Vzu": joined if separable else f"zu {verb}"}
        participles = [particle + form for form in entry.get("PA2", ())]
        if participles:
            forms["VP"] = max(participles, key=self._frequency)
            forms |= _with_endings("VP", forms["VP"])
        for key, tense in _TENSES.items():
            for number, persons in entry.get(key, {}).items():
                for person, form in persons.items():
                    whole = form if isinstance(form, str) else form[1] + form[0]
                    tag = f"V{tense}{person}{number.lower()}{'/' if separable else ''}"
                    forms[tag] = particle + whole
        return {tag: form for tag, form in forms.items() if form}

    def _verb_entry(self, verb: str) -> tuple[str, dict[str, Any]]:
        """The table's entry, or that of the verb which follows a separable particle."""
        if verb in self._verbs:
            return "", self._verbs[verb]
        for particle in sorted(self._listed["particles"], key=len, reverse=True):
            entry = self._verbs.get(verb.removeprefix(particle))
            if verb.startswith(particle) and entry and not entry.get("hasPrefix"):
                return particle, entry
        return "", {}


def _agreed_plural(cell: dict[str, str]) -> str:
    """Three cases share the plural, which outvotes a slip in one of the table's cells."""
    plurals = [cell[path] for path in ("NOM.PLU", "AKK.PLU", "GEN.PLU") if path in cell]
    return max(plurals, key=plurals.count, default="")


def _with_endings(tag: str, stem: str) -> dict[str, str]:
    return {tag + ending: stem + ending for ending in _ENDINGS}


def _umlaut(vowel: re.Match[str]) -> str:
    return {"a": "ä", "o": "ö", "u": "ü"}[vowel[0]]
