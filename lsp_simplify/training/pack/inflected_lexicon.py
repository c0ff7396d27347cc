"""A lexicon from a language's morphology, its thesauri and the model-labelled list."""

import re
import unicodedata
from collections import Counter
from functools import cache

from lsp_simplify.training import morphology
from lsp_simplify.training.corpora import read_lines
from lsp_simplify.training.pack import thesauri
from lsp_simplify.training.pack.frequencies import Frequencies, Pieces, zipf_of
from lsp_simplify.training.pack.lexicon import Lemma, Lexicon
from lsp_simplify.training.pack.sources import Sources
from lsp_simplify.training.pack.wordnet import Key, Synset
from lsp_simplify.words.tokens import fold

_PLAIN = re.compile(r"[^\W\d_](?:[^\W\d_]|[-· \u200d\u0d80-\u0dff])*")
# To save room, forms with these tags are kept only where the word list has seen them.
_SELDOM_WRITTEN = re.compile(r"[12][sp]|\+|subjimpf|subjfut|inf3|^A[CS]|^VPe")
# These are kept unseen only for a common substitute.
_LESS_WRITTEN = re.compile("fut|cond|subj|Vzu")


class InflectedLexicon(Lexicon):
    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.pieces = Pieces()
        self.frequencies = Frequencies(sources, self.pieces)
        self.morphology = morphology.load(sources.folder, sources.data)
        self._limits: dict[str, float] = self.recipe["frequency"]
        self._by_lemma: dict[str, float] = {}
        self.zipf = cache(self._zipf)
        self.difficulty: dict[Lemma, int] = {}
        self.offered: Counter[Lemma] = Counter()
        known = [each for key in sorted(self.morphology.lemmas()) if (each := self._inflected(key))]
        # A plural that the list gives as a substitute would be taken for a lemma, of any gender.
        nouns = [each for each in known if each.pos == "n"]
        self._plurals = {form[0] for each in nouns for form in each.forms.values()}
        self._plurals -= {each.text for each in nouns}
        self._add_labelled()
        for lemma in (each for each in known if each.zipf >= self._limits["lemma"]):
            self.lemmas.setdefault((lemma.text, lemma.pos), lemma)
        senses = thesauri.synonyms(sources)
        for lemma in self.lemmas.values():
            self._add_senses(lemma, senses.get(lemma.text, []))
            self._add_readings(lemma)
        for word in sorted(self.morphology.function_words):
            lemma = Lemma(word, "x", {"X": [word]}, [], self.zipf(word))
            self.readings[word] = [(self.lemmas.setdefault((word, "x"), lemma), "X")]
        self.fixed = set(read_lines(sources.labelled_path("fixed_expressions")))
        least = 10 ** (self._limits["any_word"] - 9)
        common = [
            w for w, n in self.frequencies.shares.items() if n >= least and _PLAIN.fullmatch(w)
        ]
        forms = {f[0] for lemma in self.lemmas.values() for f in lemma.forms.values()}
        forms |= {text for text, _ in self.lemmas}
        self.words = sorted({*common, *self.readings, *self.fixed, *forms})

        self.tags = sorted({tag for lemma in self.lemmas.values() for tag in lemma.forms})

    def in_dictionary(self, text: str) -> bool:
        return text in self.readings or self.morphology.is_word(text)

    def outline(self, word: str) -> str:
        return re.sub(
            r"(.)\1", r"\1", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
        )

    def family(self, lemma: Lemma) -> list[str]:
        return self.frequencies.counted([lemma.text, *(each[0] for each in lemma.forms.values())])

    def spoken_zipf(self, lemma: Lemma) -> float:
        """Speech tells better than print what people know. Its list is short, though."""
        heard = sum(self.frequencies.spoken.get(form, 0) for form in self.family(lemma))
        return zipf_of(heard) or min(lemma.zipf, zipf_of(self.frequencies.least_spoken))

    def _zipf(self, text: str) -> float:
        return self._by_lemma.get(text) or zipf_of(self.frequencies.share(text))

    def _inflected(self, key: Key, gender: str = "") -> Lemma | None:
        if not _PLAIN.fullmatch(key[0]) or not (forms := self.morphology.forms(*key, gender)):
            return None
        counted = self.frequencies.counted(each[0] for each in forms.values())
        return Lemma(*key, forms, [], zipf_of(sum(map(self.frequencies.share, counted))))

    def _lemma(self, text: str, pos: str, gender: str = "") -> Lemma | None:
        # The pack is in lower case, so it cannot hold a German phrase with a noun in it.
        if " " in text and text != text.lower():
            return None
        key = fold(text), pos
        if pos == "n" and not gender and key[0] in self._plurals:
            return self.lemmas.get(key)
        if key not in self.lemmas and (lemma := self._inflected(key, gender)):
            self.lemmas[key] = lemma
        return self.lemmas.get(key)

    def _add_labelled(self) -> None:
        rows = list(self.sources.rated_substitutes())
        heads = [self._lemma(*row.key, row.gender) for row in rows]
        for lemma, row in zip(heads, rows, strict=True):
            if not lemma or lemma.labelled:
                continue
            self.difficulty[lemma], lemma.grade = row.difficulty, row.grade
            senses = [[self._lemma(text, lemma.pos) for text in each] for each in row.senses]
            if not senses[0][0] and lemma.grade != "term":
                lemma.grade = "depends"  # The grade was for the substitute that we had to drop.
            for sense in senses:
                if others := [other for other in sense if other and other is not lemma]:
                    lemma.labelled.append([other.text for other in others])
                    self.offered.update(others)
                    for other in others:
                        other.companions.update(each.text for each in (lemma, *others))

    def _add_senses(self, lemma: Lemma, senses: list[list[str]]) -> None:
        for members in senses:
            known = [text for text in members if (text, lemma.pos) in self.lemmas]
            if len(known) > 1:
                lemma.senses.append(Synset(known, "", []))

    def _add_readings(self, lemma: Lemma) -> None:
        if "counted_without" in self._limits:  # Its word list cuts words short of their endings.
            for form in (form for each in lemma.forms.values() for form in each):
                self._by_lemma[form] = max(lemma.zipf, self._by_lemma.get(form, 0))
        lemma.forms = {
            tag: kept
            for index, (tag, forms) in enumerate(lemma.forms.items())
            if (kept := [form for form in forms if not index or self._is_kept(lemma, tag, form)])
        }
        for tag, forms in lemma.forms.items():
            # German's `zu` is a word of its own; the form is there to show that a verb stays whole.
            for form in (form for form in forms if not form.startswith("zu ") or tag != "Vzu"):
                self.readings[form].append((lemma, tag))

    def _is_kept(self, lemma: Lemma, tag: str, form: str) -> bool:
        zipf = zipf_of(self.frequencies.share(form))
        if " " in form and _SELDOM_WRITTEN.search(tag):
            return False
        if not (lemma.grade or self.offered[lemma]):
            return zipf >= self._limits["form"]
        if _SELDOM_WRITTEN.search(tag):
            return zipf >= self._limits["seldom_written"]
        return bool(zipf or self.offered[lemma] > 1 or not _LESS_WRITTEN.search(tag))
