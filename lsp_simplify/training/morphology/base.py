"""What every language has: a dictionary of spellings, function words and rewriting rules."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import wordfreq
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from lsp_simplify.training.morphology import sources

Forms = dict[str, list[str]]
Lemma = tuple[str, str]

# Every real form of a word this frequent has been seen somewhere.
_COMMON = 1e-5


class Rules:
    """Ordered rows of a pattern and its replacements. The first pattern that is found decides."""

    def __init__(self, rows: Iterable[list[str]]) -> None:
        self._rows = [(re.compile(pattern), results) for pattern, *results in rows]

    def __call__(self, text: str) -> list[str]:
        for pattern, results in self._rows:
            if pattern.search(text):
                return [pattern.sub(result, text, count=1) for result in results]
        return []

    def label(self, text: str) -> str:
        """For rules that classify: the deciding row's second cell."""
        return next((cells[0] for pattern, cells in self._rows if pattern.search(text)), "")

    def mend(self, text: str) -> str:
        return next(iter(self(text)), text)


class Morphology:
    """A language whose words are listed form by form, so that only a linker is ever added."""

    def __init__(self, recipe: dict[str, Any], folder: Path, data: Path) -> None:
        self._recipe = recipe
        self._folder = folder
        self._data = data
        self.function_words = frozenset(recipe["function_words"].split())
        self._stems = Rules(recipe.get("stems", ()))
        self._linker = Rules(recipe.get("linker", ()))

    def lemmas(self) -> set[Lemma]:
        """The ordinary open-class vocabulary, each lemma with its part of speech: n, v, a or r."""
        return set()

    def forms(self, lemma: str, pos: str, gender: str = "") -> Forms:
        """Spellings by tag, the lemma's own tag first. Forms in doubt are left out.

        `gender` (m, f, n, or c for either) is used where the sources give none.
        """
        if not lemma.strip():
            return {}
        if pos == "x":
            return {"X": [lemma]}
        return {tag: found for tag, found in self._inflect(lemma, pos, gender).items() if found}

    def is_word(self, text: str) -> bool:
        """Whether this is a correctly spelled form, and not a name."""
        if text in self._dictionary or text in self._headwords:
            return True
        if any(stem in self._dictionary or stem in self._headwords for stem in self._stems(text)):
            return True
        return bool(self._spelling and self._spelling.fullmatch(text))

    def _inflect(self, lemma: str, pos: str, gender: str) -> Forms:
        return {pos.upper(): [lemma], f"{pos.upper()}L": self._linker(lemma)}

    @cached_property
    def _spelling(self) -> re.Pattern[str] | None:
        """Spellings that are right although the dictionary lacks them."""
        return re.compile(self._recipe["spelling"]) if "spelling" in self._recipe else None

    @cached_property
    def _dictionary(self) -> dict[str, str]:
        """From form to lemma. Names keep their capital, so they are never found."""
        if "simplemma" not in self._recipe:
            return {}
        return dict(DefaultDictionaryFactory().get_dictionary(self._recipe["simplemma"]).items())

    @cached_property
    def _headwords(self) -> set[str]:
        """The dictionary omits many words that never change, so the other sources count too."""
        listed = (word for pos in "nvar" for word in self._listed.get(f"also_{pos}", ()))
        # Some wordnets have names in lower case.
        senses = (
            word
            for (word, pos), offsets in self._senses.items()
            if pos != "n"
            or not (
                word.title() in self._dictionary
                or any(offset in sources.PLACES or offset in sources.PEOPLE for offset in offsets)
            )
        )
        return {*self.function_words, *self._dictionary.values(), *listed, *senses}

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        return wordfreq.get_frequency_dict(self._recipe["language"])

    def _frequency(self, form: str) -> float:
        return self._frequencies.get(form.casefold(), 0.0)

    def _is_seen(self, form: str) -> bool:
        return form in self._dictionary or bool(self._frequency(form))

    def _choose(self, candidates: list[str], lemma: str) -> list[str]:
        """A rule's only result, or of several the one that the dictionary best bears out."""
        if len(candidates) < 2:
            unseen = self._frequency(lemma) > _COMMON and not any(map(self._is_seen, candidates))
            return [] if unseen else candidates
        attested = [form for form in candidates if form in self._dictionary]
        own = [form for form in attested if self._dictionary[form] == lemma and form != lemma]
        return sorted(own, key=self._frequency, reverse=True)[:1] or attested[:1]

    @cached_property
    def _senses(self) -> dict[Lemma, list[int]]:
        return sources.wordnets(self._data / path for path in self._recipe.get("wordnets", ()))

    @cached_property
    def _listed(self) -> dict[str, list[str]]:
        """The model-written word lists beside the recipe, by name."""
        return {name: words.split() for name, words in self._recipe.get("lists", {}).items()}

    def _ordinary(self, found: Iterable[Lemma]) -> set[Lemma]:
        """The lemmas that are in use, less the function words and those that the recipe bars."""
        barred = {(word, pos) for pos in "nvar" for word in self._listed.get(f"not_{pos}", ())}
        added = {(word, pos) for pos in "nvar" for word in self._listed.get(f"also_{pos}", ())}
        return added | {
            (lemma, pos)
            for lemma, pos in set(found) - barred
            if len(lemma) > 2
            and lemma.isalpha()
            and lemma not in self.function_words
            and self._frequency(lemma)
            and self.is_word(lemma)
        }
