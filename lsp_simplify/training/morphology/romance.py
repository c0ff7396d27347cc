"""Catalan, French, Italian, Portuguese and Spanish: gender, number and conjugation."""

import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lsp_simplify.training.morphology import sources
from lsp_simplify.training.morphology.base import Forms, Lemma, Morphology, Rules
from lsp_simplify.training.morphology.conjugation import Conjugation


class Romance(Morphology):
    def __init__(self, recipe: dict[str, Any], folder: Path, data: Path) -> None:
        super().__init__(recipe, folder, data)
        self._plural = Rules(recipe["plural"])
        self._feminine = Rules(recipe["feminine"])
        self._feminine_noun = Rules(recipe.get("feminine_noun", []) + recipe["feminine"])
        self._gender_rules = Rules(recipe["gender"])
        self._adverb = Rules(recipe["adverb"])
        self._either = re.compile(recipe["either_gender"])
        self._enclitics = Rules(recipe.get("enclitics", ()))
        self._pronouns: list[str] = recipe.get("pronouns", "").split()
        self._conjugation = Conjugation(recipe["verbs"], data, self._dictionary, self._frequencies)
        self._conjugate = cache(self._conjugation)

    def lemmas(self) -> set[Lemma]:
        usual = self._ordinary(self._candidates())
        verbs = {word for word, pos in usual if pos == "v" and self._conjugate(word)}
        finite = {
            form: verb
            for verb in sorted(verbs, key=self._frequency)
            for tag, form in self._conjugate(verb).items()
            if not tag.startswith("VP")
        }
        adjectives = {word for word, pos in usual if pos == "a"}
        nouns = {word for word, pos in usual if pos == "n"}
        bent = {f for word in adjectives for f in self._agreeing(word).values() if f != word}
        plurals = {f for word in nouns for f in self._pluralised(word) if f != word}
        return (
            {(word, "v") for word in verbs}
            | {(word, "a") for word in adjectives - bent if not self._is_verb_form(word, finite)}
            | {(word, "n") for word in nouns - plurals if not self._is_verb_form(word, finite)}
            | {(word, pos) for word, pos in usual if pos == "r"}
        )

    def _candidates(self) -> set[Lemma]:
        found = {(word, pos) for pos in "nvar" for word in self._tagged[pos]}
        found |= {(verb, "v") for verb in self._conjugation.table}
        # Some wordnets are partly made by machine, so they only fill gaps.
        known = {word for word, _ in found} if self._recipe.get("wordnets_fill") else set()
        found |= {(word, pos) for word, pos in self._senses if word not in known or pos == "r"}
        unknown = set(self._dictionary.values()) - {word for word, _ in found}
        for pos, suffix in self._recipe.get("suffixes", {}).items():
            found |= {(word, pos) for word in filter(re.compile(suffix).search, unknown)}
        adjectives = {word for word, pos in found if pos == "a"}
        found |= {
            (word, "r")
            for word in self._frequencies
            for base in self._adverb(word)
            if (word, "n") not in found and self._dictionary.get(base) in adjectives
        }
        return {(word, pos) for word, pos in found if word.islower()}

    def is_word(self, text: str) -> bool:
        return (
            super().is_word(text)
            or any(base in self._dictionary for base in self._adverb(text))
            or any(text in self._tagged[pos] for pos in "nvar")
            or any(
                text in self._with_pronoun(host, pronoun) and self._dictionary.get(host)
                for pronoun in self._pronouns
                if text.endswith(pronoun)
                for stem in [text.removesuffix(pronoun)]
                for host in (stem, f"{stem}e", re.sub("[áé](?=ndo$)", _unaccented, stem))
            )
        )

    def _is_verb_form(self, word: str, verb_forms: dict[str, str]) -> bool:
        """Whether a noun or an adjective is only a freak reading of a verb's form.

        A real one has a plural in use. That says nothing if the plural is a verb form too.
        """
        if word not in verb_forms or word in self._listed.get("also_n", ()):
            return False
        plural = sum(self._frequency(f) for gender in "mf" for f in self._pluralised(word, gender))
        return plural < self._frequency(word) / 100

    def _inflect(self, lemma: str, pos: str, gender: str) -> Forms:
        if pos == "r":
            return {"R": [lemma]}
        head, *rest = lemma.split()
        if pos == "v":
            return self._verb(head, rest)
        if head in self.function_words and pos == "a" and not self._is_degree(head):
            return {f"A{cell}": [lemma] for cell in ("ms", "fs", "mp", "fp")}
        if rest and (head in self.function_words or (pos == "a" and self._is_degree(head))):
            return self._after_modifier(head, rest, pos, gender)
        heads = self._noun(head, gender) if pos == "n" else self._agreeing(head)
        forms = {}
        for cell, form in heads.items():
            tail = self._tail(rest, cell, next(iter(heads)), agrees=pos == "n")
            if tail is not None:
                forms[pos.upper() + cell] = [" ".join([form, *tail])]
        return forms

    def _is_degree(self, word: str) -> bool:
        return word in self._listed["degree"] or bool(self._adverb(word))

    def _after_modifier(self, first: str, rest: list[str], pos: str, gender: str) -> Forms:
        """In "poco claro" the head comes second. A noun that opens with an article has no forms."""
        inner = self._inflect(" ".join(rest), pos, gender) if pos == "a" else {}
        return {tag: [f"{first} {form}" for form in found] for tag, found in inner.items()}

    def _tail(self, words: list[str], cell: str, own: str, *, agrees: bool) -> list[str] | None:
        """What follows a head: a noun's adjectives agree, up to the first function word."""
        if not words or not agrees or cell == own or words[0] in self.function_words:
            return words
        word, *rest = words
        if self._is_degree(word) and rest:
            form: str | None = word
        elif cell[0] != own[0]:
            form = self._agreeing(word).get(cell)
        else:
            form = next(iter(self._pluralised(word, cell[0])), None)
        tail = self._tail(rest, cell, own, agrees=True)
        return [form, *tail] if form and tail is not None else None

    def _verb(self, head: str, rest: list[str]) -> Forms:
        forms = {tag: [form] for tag, form in self._conjugate(head).items()}
        if "VPfs" in forms and "VPfp" not in forms:
            forms["VPfp"] = self._pluralised(forms["VPfs"][0], "f")
        elif "VPms" in forms and "VPfs" not in forms:
            # UniMorph often has only the masculine singular.
            for cell, form in self._agreeing(forms["VPms"][0]).items():
                forms.setdefault(f"VP{cell}", [form] if form in self._dictionary else [])
        for tag in ("Vinf", "Vger"):
            for pronoun in self._pronouns if tag in forms else ():
                forms[f"{tag}+{pronoun}"] = self._with_pronoun(forms[tag][0], pronoun)
        if not forms:
            # A pronominal verb: only the infinitive holds its pronoun.
            return {"Vinf": [" ".join([head, *rest])]}
        return {tag: [" ".join([f, *rest]) for f in found] for tag, found in forms.items()}

    def _with_pronoun(self, form: str, pronoun: str) -> list[str]:
        return [host + pronoun for host in self._enclitics(form)]

    def _noun(self, noun: str, label: str) -> dict[str, str]:
        gender = self._gender(noun, label)
        if gender == "c":
            singulars = {"m": noun, "f": noun}
            if not self._either.search(noun) and (other := self._counterpart(noun)):
                singulars["f"] = other
        elif gender == "m" and self._is_person(noun) and (other := self._counterpart(noun)):
            singulars = {"m": noun, "f": other}
        else:
            singulars = {gender: noun} if gender in ("m", "f") else {}
        if noun in self._plural_only:
            return {f"{each}p": noun for each in singulars}
        return self._with_plurals(singulars)

    def _counterpart(self, noun: str) -> str:
        """The feminine of a noun for a person, if it is another word that is in use."""
        found = self._choose(self._feminine_noun(noun), noun)
        return next((form for form in found if form != noun and self.is_word(form)), "")

    def _agreeing(self, adjective: str) -> dict[str, str]:
        feminine = self._choose(self._feminine(adjective), adjective)
        if adjective in self._listed.get("invariable", ()):
            return dict.fromkeys(("ms", "fs", "mp", "fp"), adjective)
        return self._with_plurals({"m": adjective, "f": "".join(feminine)})

    def _with_plurals(self, singulars: dict[str, str]) -> dict[str, str]:
        forms = {f"{gender}s": form for gender, form in singulars.items() if form}
        for gender, form in singulars.items():
            if form and (plural := self._pluralised(form, gender)):
                forms[f"{gender}p"] = plural[0]
        return forms

    def _pluralised(self, word: str, gender: str = "") -> list[str]:
        """The rules see a feminine as "f:word", for the languages in which that matters."""
        marked = f"f:{word}" if gender == "f" and self._recipe.get("plural_by_gender") else word
        return self._choose([form.removeprefix("f:") for form in self._plural(marked)], word)

    def _gender(self, noun: str, label: str) -> str:
        if noun in self._listed_genders:
            return self._listed_genders[noun]
        tabled = [gender for gender in "mfc" if noun in self._tagged[gender]]
        if len(tabled) > 1:
            # Two nouns that are spelled alike, such as "le livre" and "la livre".
            return label or ("c" if self._is_person(noun) else "")
        gender = "".join(tabled) or label or self._gender_rules.label(noun)
        if self._either.search(noun) and self._is_person(noun) and not (tabled and gender == "f"):
            return "c"
        return gender

    def _is_person(self, noun: str) -> bool:
        senses = self._senses.get((noun, "n"), ())
        people = sum(offset in sources.PEOPLE for offset in senses)
        return noun in self._people or 2 * people > len(senses)

    @cached_property
    def _people(self) -> set[str]:
        return self._tagged["person"] | set(self._listed.get("person", ()))

    @cached_property
    def _plural_only(self) -> set[str]:
        return self._tagged["plural"] | set(self._listed.get("plural", ()))

    @cached_property
    def _listed_genders(self) -> dict[str, str]:
        return {noun: gender for gender in "mfc" for noun in self._listed.get(gender, ())}

    @cached_property
    def _tagged(self) -> dict[str, set[str]]:
        """Words by what the sources say of them: a part of speech, a gender, person or plural."""
        words: dict[str, set[str]] = defaultdict(set)
        for source in self._recipe.get("tagged", ()):
            patterns = {label: value for label, value in source.items() if label != "path"}
            for label, found in sources.tagged(self._data / source["path"], patterns).items():
                words[label] |= found
        return words


def _unaccented(vowel: re.Match[str]) -> str:
    return {"á": "a", "é": "e"}[vowel[0]]
