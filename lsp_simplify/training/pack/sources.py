"""A pack's recipe, and the word lists that it names."""

import csv
import lzma
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lsp_simplify.errors import SimplifyError
from lsp_simplify.training.corpora import read_lines
from lsp_simplify.training.pack.wordnet import Key
from lsp_simplify.words import layout

_RATED = re.compile(rf"([^\t]+)\t([mfncvarx])\t([1-5])\t({'|'.join(layout.GRADES[1:])})\t([^\t]+)")


class RatedLemma(NamedTuple):
    key: Key
    gender: str
    difficulty: int
    grade: str
    senses: list[list[str]]


class Sources:
    def __init__(self, recipe_path: Path, data: Path) -> None:
        self.recipe: dict[str, Any] = tomllib.loads(recipe_path.read_text("utf-8"))
        self.folder = recipe_path.parent
        if base := self.recipe.get("extends"):
            for key, shared in tomllib.loads((self.folder / base).read_text("utf-8")).items():
                own = self.recipe.get(key, shared)
                self.recipe[key] = shared | own if isinstance(shared, dict) else own
        self.data = data

    def labelled_path(self, name: str) -> Path:
        return self.folder / str(self.recipe["labelled"][name])

    def labelled_substitutes(self) -> Iterator[tuple[Key, str, list[list[str]]]]:
        """Each lemma, its grade, and its substitutes, sense by sense."""
        for name in self.recipe["labelled"]["substitutes"]:
            for line in read_lines(self.folder / name):
                cells = line.split("\t")
                if len(cells) != 4 or cells[2] not in layout.GRADES:
                    raise SimplifyError(f"{name}: not lemma, pos, grade, substitutes: {line!r}")
                lemma, pos, grade, senses = cells
                yield (lemma, pos), grade, [sense.split(",") for sense in senses.split("|")]

    def rated_substitutes(self) -> Iterator[RatedLemma]:
        """The same, where a noun's gender is its part of speech and a difficulty follows that."""
        for name in self.recipe["labelled"]["substitutes"]:
            for line in read_lines(self.folder / name):
                if not (match := _RATED.fullmatch(line)):
                    problem = "not lemma, pos, difficulty, grade, substitutes"
                    raise SimplifyError(f"{name}: {problem}: {line!r}")
                lemma, kind, difficulty, grade, senses = match.groups()
                pos, gender = ("n", kind) if kind in "mfnc" else (kind, "")
                listed = [sense.split(",") for sense in senses.split("|")]
                yield RatedLemma((lemma, pos), gender, int(difficulty), grade, listed)

    def word_levels(self) -> dict[str, int]:
        """From rows of a word and the name of its level. 0 is the easiest."""
        if not (listed := self.recipe.get("word_levels")):
            return {}
        rows = (line.split("\t") for line in read_lines(self.data / listed["file"]))
        return {word: listed["names"].index(name) for word, name in rows}

    def labelled_difficulty(self) -> dict[str, float]:
        """From lines of a rating and the words that have it."""
        rows = (line.split() for line in read_lines(self.labelled_path("difficulty")))
        return {word: float(rating) for rating, *words in rows for word in words}

    def plain_language(self) -> dict[str, list[str]]:
        """From a Markdown table of what not to say and what to say."""
        swaps = {}
        for line in read_lines(self.data / self.recipe["plain_language"]):
            if line.count("|") == 1:
                hard, easy = (re.split(r",\s*", cell.strip(" *")) for cell in line.split("|"))
                swaps.update(dict.fromkeys(hard, easy))
        return swaps

    def cefr(self) -> dict[str, int]:
        """Each word's lowest level, as an index into `layout.CEFR`."""
        levels: dict[str, int] = {}
        for name in self.recipe["cefr"]:
            for row in csv.DictReader(read_lines(self.data / name)):
                for word in row["headword"].lower().split("/"):
                    level = layout.CEFR.index(row["CEFR"].strip())
                    levels[word] = min(level, levels.get(word, level))
        return levels

    def spoken_counts(self) -> dict[str, list[int]]:
        """A word's count, videos, channels, and its count in each kind of video."""
        with lzma.open(self.data / self.recipe["frequency"]["spoken"], "rt", encoding="utf-8") as f:
            rows = (line.split("\t") for line in list(f)[1:])
            return {word: [int(count) for count in counts] for word, *counts in rows}

    def subtitle_counts(self) -> dict[str, int]:
        lines = read_lines(self.data / self.recipe["frequency"]["subtitles"])
        return {word: int(count) for word, count in (line.rsplit(" ", 1) for line in lines)}

    def dictionary(self, spelling: str) -> set[str]:
        return set(read_lines(self.data / self.recipe["spelling"][spelling]))
