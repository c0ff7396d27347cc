"""A lexicon from a Princeton wordnet and the word lists of two spellings, as English has."""

import math
import re
from functools import cache

import wordfreq

from lsp_simplify.training.corpora import read_lines
from lsp_simplify.training.pack.inflection import Inflector
from lsp_simplify.training.pack.lexicon import Lemma, Lexicon
from lsp_simplify.training.pack.sources import Sources
from lsp_simplify.training.pack.wordnet import Wordnet

_PLAIN = re.compile(r"[^\W\d_]+(?:[-' ][^\W\d_]+)*")


class WordnetLexicon(Lexicon):
    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        recipe = self.recipe
        self.tags = [tag for each in recipe["inflection"]["tags"].values() for tag in each]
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
        self._add_lemmas()
        for lemma in self.lemmas.values():
            self._add_readings(lemma)
        self.fixed = self._fixed_expressions()
        self.plain = sources.plain_language()
        self.words = sorted({*self._frequent_words(), *self.readings, *self.fixed})

    def is_also_a_name(self, word: str) -> bool:
        return word.capitalize() in self._dictionary

    def outline(self, word: str) -> str:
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

    def in_dictionary(self, text: str) -> bool:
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
        plain = _PLAIN.fullmatch(text) and text.islower() and self.in_dictionary(text)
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
            if words and 3 <= min(words) < 5 and self.in_dictionary(text):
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
