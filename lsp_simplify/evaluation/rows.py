"""Benchmark files: MLSP, TSAR and CompLex. All are tab-separated, and quotes in them are text."""

import math
import re
from dataclasses import dataclass

from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import read_text
from lsp_simplify.words.languages import LANGUAGES

_CODES = {each.lower(): code for code, name in LANGUAGES.items() for each in (code, name)}
_HEADINGS = {"sentence", "context"}, {"token", "target", "word", "complex word", "complex_word"}
_SHAPES = {"lcp": "id, language, context and target", "ls": "context and target"}


@dataclass(frozen=True)
class Row:
    place: str
    question: list[str]
    """The cells before the answer, as they were."""
    language: str | None
    score: float | None
    substitutes: list[str]

    @property
    def context(self) -> str:
        return self.question[-2].strip()

    @property
    def target(self) -> str:
        return self.question[-1].strip()

    def is_in(self, language: str | None) -> bool:
        return language is None or self.language in (None, language)


def task_of(path: str) -> str:
    """Which answers a gold file has."""
    lines, is_complex = _lines(path)
    cells = lines[0][1] if lines else []
    if not (is_complex or _has_ids(cells)):
        return "ls"
    if len(cells) > 5 and _number(cells[4]) is not None:
        raise SimplifyError(f"{path} has scores and substitutes; choose --task lcp or --task ls")
    return "lcp" if is_complex or len(cells) < 5 or _number(cells[4]) is not None else "ls"


def read_rows(path: str, task: str, answered: bool = False) -> list[Row]:
    lines, is_complex = _lines(path)
    rows = []
    for number, cells in lines:
        place = f"{path}:{number}"
        width = 4 if task == "lcp" or is_complex or _has_ids(cells) else 2
        if len(cells) < width or not all(cell.strip() for cell in cells[width - 2 : width]):
            raise SimplifyError(f"{place}: expected {_SHAPES[task]}, separated by tabs")
        question, answers = cells[:width], [cell.strip() for cell in cells[width:] if cell.strip()]
        language = None
        if width == 4:
            language = "en" if is_complex else _CODES.get(cells[1].strip().lower())
            if language is None:
                raise SimplifyError(f"{place}: unknown language {cells[1][:40]!r}")
        score = _number(answers[0]) if width == 4 and answers else None
        row = Row(place, question, language, score, answers[score is not None :])
        if answered and (row.score is None if task == "lcp" else not row.substitutes):
            raise SimplifyError(f"{place}: no gold {'score' if task == 'lcp' else 'substitutes'}")
        rows.append(row)
    return rows


def _lines(path: str) -> tuple[list[tuple[int, list[str]]], bool]:
    """Numbered rows of cells below any heading, and whether that heading is CompLex's."""
    lines = enumerate(re.split(r"\r\n?|\n", read_text(path)), 1)
    rows = [(number, line.rstrip("\t").split("\t")) for number, line in lines if line.strip()]
    for index, (_, cells) in enumerate(rows[:5]):
        names = {cell.strip().lower() for cell in cells}
        if all(names & each for each in _HEADINGS):
            return rows[index + 1 :], bool(names & {"corpus", "subcorpus"})
    return rows, False


def _has_ids(cells: list[str]) -> bool:
    return len(cells) >= 4 and cells[1].strip().lower() in _CODES and " " not in cells[0].strip()


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
