"""Japanese: Sudachi names a word's conjugation class, and the recipe has that class's endings."""

import re
from functools import cached_property
from typing import Any

from lsp_simplify.training.morphology.base import Forms, Lemma, Morphology

_PARTS = {"動詞": "v", "形容詞": "a", "副詞": "r"}


class Japanese(Morphology):
    def lemmas(self) -> set[Lemma]:
        found = set()
        for word in self._frequencies:
            if not self._script.fullmatch(word) or word in self.function_words:
                continue
            first, *others = self._tokenizer.tokenize(word)
            part, kind, use, *_ = first.part_of_speech()
            if others or first.is_oov():
                continue
            if part in _PARTS:
                # A stem alone is easily misread, so the dictionary form must be in use too.
                if self._frequency(first.dictionary_form()):
                    found.add((first.dictionary_form(), _PARTS[part]))
            elif (part, kind) == ("形状詞", "一般"):
                found.add((f"{word}な", "a"))
            elif kind == "普通名詞":
                found.add((word, "n"))
                if "サ変" in use:
                    found.add((f"{word}する", "v"))
                if "形状詞" in use:
                    found.add((f"{word}な", "a"))
        return {(word, pos) for word, pos in found if word not in self.function_words}

    def is_word(self, text: str) -> bool:
        return bool(self._script.fullmatch(text)) and not any(
            part.is_oov() or part.part_of_speech()[1] == "固有名詞"
            for part in self._tokenizer.tokenize(text)
        )

    def _inflect(self, lemma: str, pos: str, gender: str) -> Forms:
        if pos in "nr":
            return {pos.upper(): [lemma]}
        *_, last = self._tokenizer.tokenize(lemma)
        _, _, _, _, conjugation, form = last.part_of_speech()
        described = f"{conjugation if form.startswith(('終止', '連体')) else ''}:{lemma}"
        tags, *classes = self._recipe["verbs" if pos == "v" else "adjectives"]
        for pattern, row in classes:
            if re.search(pattern, described):
                own, *_ = endings = row.split()
                stem = lemma.removesuffix(own)
                cells = zip(tags, endings, strict=True)
                return {tag: [stem + end.strip("_")] for tag, end in cells if end != "-"}
        return {tags[0]: [lemma]}

    @cached_property
    def _script(self) -> re.Pattern[str]:
        return re.compile(self._recipe["script"])

    @cached_property
    def _tokenizer(self) -> Any:
        import sudachipy

        return sudachipy.Dictionary().tokenizer()
