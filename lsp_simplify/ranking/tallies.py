"""How often each swap is right: as counted in real documents, and as rated. Model-labelled."""

from functools import cache
from pathlib import Path

from lsp_simplify import paths
from lsp_simplify.shipped import reading_shipped

ANY = "*"
"""Stands for the best of a word's substitutes, whichever that was."""


class Tallies:
    """Reads rows of `ensure V<TAB>*:5/6,make sure:3/6`: the V is its tags' first letter."""

    def __init__(self, path: Path) -> None:
        with reading_shipped(path):
            self._rows = dict(line.split("\t") for line in path.read_text("utf-8").splitlines())

    def of(self, lemma: str, tag: str) -> dict[str, tuple[int, int]]:
        """For each substitute's lemma: how often it was right, and how often it was judged."""
        row = self._rows.get(f"{lemma} {tag[:1]}")
        cells = (cell.replace("/", ":").split(":") for cell in row.split(",")) if row else ()
        return {text: (int(right), int(judged)) for text, right, judged in cells}


@cache
def load_tallies(language: str) -> list[Tallies]:
    names = ("tallies.tsv", "ratings.tsv") if language == "en" else ()
    return [Tallies(paths.ranker_dir(language) / name) for name in names]
