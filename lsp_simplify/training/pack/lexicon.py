"""Every lemma and word form that goes into a pack, before anything is learned about them."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import wordfreq

from lsp_simplify.training.corpora import read_lines
from lsp_simplify.training.pack.inflection import Inflector
from lsp_simplify.training.pack.sources import Sources
from lsp_simplify.training.pack.wordnet import Key, Synset, Wordnet
from lsp_simplify.words import layout

_PLAIN = re.compile(r"[^\W\d_]+(?:[-' ][^\W\d_]+)*")


@dataclass(eq=False)
class Lemma:
    text: str
    pos: str
    forms: dict[str, list[str]]
    senses: list[Synset]
    zipf: float  # Of all its forms together.
    grade: str = ""
    labelled: list[list[str]] = field(default_factory=list)


class Lexicon:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.recipe = recipe = sources.recipe
        self.wordnet = Wordnet(sources.data / recipe["wordnet"])
        self._main, other = sources.dictionary("main"), sources.dictionary("other")
        self._dictionary = self._main | other
        self.main_spelling = self._respellings(other)
        self.other_spelling = {
            main: word
            for word, main in sorted(self.main_spelling.items(), reverse=True)
            if main not in other
        }
        self._inflector = Inflector(recipe["inflection"], self._dictionary.__contains__)
        self.zipf = cache(self._zipf)
        self.lemmas: dict[Key, Lemma] = {}
        self._add_lemmas()
        self.readings: dict[str, list[tuple[Lemma, str]]] = defaultdict(list)
        for lemma in self.lemmas.values():
            self._add_readings(lemma)
        self.fixed = self._fixed_expressions()
        self.plain = sources.plain_language()
        self.never = set(read_lines(sources.labelled_path("never_offer")))
        self.words = sorted({*self._frequent_words(), *self.readings, *self.fixed})

    def main(self, word: str) -> str:
        """The word or phrase in the pack's main spelling."""
        return " ".join(self.main_spelling.get(part, part) for part in word.split(" "))

    def flags(self, word: str) -> int:
        readings = [lemma for lemma, _ in self.readings.get(word, ())]
        lemmas = {word} | {lemma.text for lemma in readings}
        sure = [lemma.text for lemma in readings if lemma.grade == "sure"]
        return (
            layout.IN_DICTIONARY * self._in_dictionary(word)
            | layout.ALSO_A_NAME * (word.capitalize() in self._dictionary)
            | layout.FIXED_EXPRESSION * (word in self.fixed)
            | layout.NEVER_OFFER * (not lemmas.isdisjoint(self.never))
            | layout.WORDY * any(" " in text or text in self.plain for text in sure)
            | layout.MAIN_SPELLING * (word in self.other_spelling)
            | layout.OTHER_SPELLING * (word in self.main_spelling)
        )

    def outline(self, word: str) -> str:
        """What two spellings of a word have in common: `programme` and `program` give `prgrm`."""
        for old, new in self.recipe["spelling"]["outline"]:
            word = re.sub(old, new, word)
        return word

    def is_plural(self, lemma: Lemma) -> bool:
        return lemma.pos == "n" and self.recipe["inflection"]["tags"]["n"][0] not in lemma.forms

    def lemma(self, text: str, pos: str) -> Lemma:
        """The lemma, which is added if it is new."""
        if (text, pos) not in self.lemmas:
            forms = self._inflector.forms(text, pos)
            spellings = {self.main(form) for each in forms.values() for form in each}
            zipf = math.log10(sum(10 ** self.zipf(form) for form in sorted(spellings)))
            senses = self.wordnet.senses.get((text, pos), [])
            self.lemmas[text, pos] = Lemma(text, pos, forms, senses, zipf)
        return self.lemmas[text, pos]

    def _zipf(self, word: str) -> float:
        main = self.main(word)
        spellings = sorted({word, main, self.other_spelling.get(main, main)})
        frequency = sum(wordfreq.word_frequency(s, self.recipe["language"]) for s in spellings)
        return math.log10(frequency * 1e9 + 1)

    def _in_dictionary(self, text: str) -> bool:
        return all(part in self._dictionary for part in re.split("[- ]", text))

    def _respellings(self, other: set[str]) -> dict[str, str]:
        rewrites = [(re.compile(old), new) for old, new in self.recipe["spelling"]["rewrites"]]
        found = {}
        for word in sorted(other - self._main):
            once = [pattern.sub(new, word) for pattern, new in rewrites]
            twice = [pattern.sub(new, each) for each in once for pattern, new in rewrites]
            if word.islower() and (known := [each for each in once + twice if each in self._main]):
                found[word] = known[0]
        return found

    def _add_lemmas(self) -> None:
        rarest = self.recipe["frequency"]["dictionary_word"]
        for text, pos in sorted(self.wordnet.senses):
            words = text.split(" ")
            # Of the wordnet's phrases, only short verbs make good substitutes: `find out`.
            if len(words) > 1 and (pos != "v" or len(words) > 2 or self.zipf(words[1]) < 5.5):
                continue
            # Its hyphenated words are mostly oddities, and their parts make them look common.
            if "-" in text:
                continue
            if self._usable(text, pos) and self.main(text) == text and self.zipf(text) >= rarest:
                self.lemma(text, pos)
        for (text, pos), grade, senses in self.sources.labelled_substitutes():
            lemma = self.lemma(self.main(text), pos)
            if not lemma.labelled or lemma.text == text:
                senses = [[self.main(s) for s in each if self._usable(s, pos)] for each in senses]
                lemma.grade, lemma.labelled = grade, [each for each in senses if each]
                for substitute in (s for each in senses for s in each):
                    self.lemma(substitute, pos)

    def _usable(self, text: str, pos: str) -> bool:
        too_irregular = pos == "v" and text.split(" ")[0] in self.recipe["inflection"]["never"]
        plain = _PLAIN.fullmatch(text) and text.islower() and self._in_dictionary(text)
        return bool(plain) and not too_irregular

    def _add_readings(self, lemma: Lemma) -> None:
        for tag, forms in lemma.forms.items():
            others = [
                " ".join(self.other_spelling.get(part, part) for part in form.split(" "))
                for form in forms
            ]
            for form in dict.fromkeys(forms + others):
                self.readings[form].append((lemma, tag))

    def _fixed_expressions(self) -> set[str]:
        keys = [(line, "n") for line in read_lines(self.sources.labelled_path("fixed_expressions"))]
        for text, pos in self.wordnet.senses:
            words = [self.zipf(word) for word in text.split(" ")] if " " in text else []
            if words and 3 <= min(words) < 5 and self._in_dictionary(text):
                keys.append((text, pos))
        return {
            form
            for text, pos in keys
            for forms in self._inflector.forms(text, pos).values()
            for form in forms
        }

    def _frequent_words(self) -> list[str]:
        limits = self.recipe["frequency"]
        found = []
        for word, frequency in wordfreq.get_frequency_dict(self.recipe["language"]).items():
            limit = limits["dictionary_word" if word in self._dictionary else "any_word"]
            if frequency * 1e9 >= 10**limit and word.isalpha():
                found.append(word)
        return found
