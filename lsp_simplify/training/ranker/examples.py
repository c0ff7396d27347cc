"""Labelled spots from every permitted source, in the forms that their sentences need."""

import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from statistics import linear_regression
from typing import Any

from lsp_simplify.evaluation.predictions import locate
from lsp_simplify.findings.marks import Case
from lsp_simplify.stages.lexicon import Lexicon, load_lexicon
from lsp_simplify.training import corpora, labelled
from lsp_simplify.training.rows import read_rated
from lsp_simplify.words.pack import PLAIN_COMPLEXITY


@dataclass
class Example:
    source: str
    case: Case
    held_out: bool
    votes: dict[str, float] = field(default_factory=dict)
    """How much support each substitute had. One that is missing had none."""
    verdicts: dict[str, float] = field(default_factory=dict)
    """Whether each keeps meaning and grammar. One that is missing was not judged."""
    complexity: float = 0.0


class Examples:
    """With no folder of public data, only the rows that ship with the recipe."""

    def __init__(self, recipe: dict[str, Any], folder: Path, data: Path | None) -> None:
        self.recipe, self._folder, self._data = recipe, folder, data
        self._pack_path = self._folder / self.recipe["pack"]
        self._pack_recipe = tomllib.loads(self._pack_path.read_text("utf-8"))
        self.lexicon: Lexicon = load_lexicon(self._pack_recipe["language"])
        self.languages = [self.lexicon.language]

    def substitutions(self) -> list[Example]:
        written = self._pack_path.parent / self._pack_recipe["labelled"]["sentences"]
        return [
            *(self._public(self._data) if self._data else ()),
            *_ours(self.lexicon, "written", written),
            *_ours(self.lexicon, "judged", self._folder / self.recipe["judgements"]),
        ]

    def ratings(self) -> list[Example]:
        """CompLex. Its trial rows and a tenth of its train words are held out of every model."""
        return [
            Example(
                "complex",
                Case(locate(self.lexicon, row.sentence, row.word)),
                row.held_out or split == "trial",
                complexity=row.complexity,
            )
            for split in ("train", "trial")
            if self._data
            for row in corpora.complex_rows(self._data, split)
        ]

    def _public(self, data: Path) -> Iterator[Example]:
        pack = self.lexicon.pack
        for row in (*corpora.coinco_rows(data), *corpora.swords_rows(data)):
            word = pack.word(row.word.lower())
            easy = not word or word.complexity < PLAIN_COMPLEXITY
            if easy and zlib.crc32(row.word.encode(), row.start) % self.recipe["easy_one_in"]:
                continue
            tag = self._pack_recipe["inflection"]["same_tag"].get(row.tag, row.tag)
            votes = {
                entry.forms[tag]: count
                for text, count in row.substitutes.items()
                if count and (lemma := pack.word(text))
                for entry in (pack.entry(reading.entry) for reading in lemma.readings)
                if entry.lemma == text and tag in entry.forms
            }
            spot = self.lexicon.spot(row.sentence, row.start, row.end)
            if votes and not spot.is_name:
                yield Example(row.source, Case(spot), row.held_out, votes)


class SharedExamples:
    """For languages that share a ranker: the model-labelled files in each one's folder."""

    def __init__(self, recipe: dict[str, Any], folder: Path) -> None:
        self.recipe, self._root = recipe, folder.parent
        self.languages: list[str] = recipe["languages"]
        self._rated = [each for language in self.languages for each in self._rows(language)]

    def ratings(self) -> list[Example]:
        return self._rated

    def substitutions(self) -> list[Example]:
        paths = {each: self._root / each / self.recipe["judgements"] for each in self.languages}
        judged = [_ours(load_lexicon(each), "judged", path) for each, path in paths.items()]
        return [*(each for each in self._rated if each.votes), *chain.from_iterable(judged)]

    def _rows(self, language: str) -> Iterator[Example]:
        rows = read_rated(self._root / language / self.recipe["rows"])
        cases = [Case(load_lexicon(language).spot(*row[:3])) for row in rows]
        # A rating of 1 to 5 is put on the scale of the pack's scores for the same words.
        ratings = [row.score for row in rows]
        slope, constant = linear_regression([c.spot.word.complexity for c in cases], ratings)
        for row, case in zip(rows, cases, strict=True):
            votes, complexity = labelled.voted(row).substitutes, (row.score - constant) / slope
            yield Example("written", case, row.held_out, votes, complexity=complexity)


def load_examples(recipe_path: Path, data: Path | None) -> Examples | SharedExamples:
    recipe = tomllib.loads(recipe_path.read_text("utf-8"))
    if "languages" in recipe:
        return SharedExamples(recipe, recipe_path.parent)
    return Examples(recipe, recipe_path.parent, data)


def _ours(lexicon: Lexicon, source: str, path: Path) -> Iterator[Example]:
    for row in labelled.sentence_rows(path):
        case = Case(lexicon.spot(row.sentence, row.start, row.end))
        if source == "judged":
            yield Example(source, case, row.held_out, verdicts=row.substitutes)
        else:
            yield Example(source, case, row.held_out, votes=row.substitutes)
