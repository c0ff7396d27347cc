"""Rated rows, as in `models/*/rows.tsv`, and as `rate` and `synthesize` write them.

The cells are a sentence with its target in square brackets, a score from 1 to 5, simpler
alternatives between commas, and an analysis. The last two may be left out.
"""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import read_text

_ROW = re.compile(
    r"([^\[\]\t]*)\[([^\[\]\t]+)\]([^\[\]\t]*)\t([1-5])(?:\t([^\t]*)(?:\t([^\t]*))?)?\s*"
)
_UNBRACKETED = str.maketrans("[]", "()")


class RatedRow(NamedTuple):
    sentence: str
    start: int
    end: int
    score: int
    alternatives: Sequence[str] = ()
    analysis: str = ""

    @property
    def word(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def complexity(self) -> float:
        return (self.score - 1) / 4

    @property
    def held_out(self) -> bool:
        """Among the fifth of the sentences that are kept for tuning."""
        return is_held_out(self.sentence)

    def line(self) -> str:
        plain = self.sentence.translate(_UNBRACKETED)
        marked = f"{plain[: self.start]}[{plain[self.start : self.end]}]{plain[self.end :]}"
        cells = marked, str(self.score), ",".join(self.alternatives), self.analysis
        return "\t".join(" ".join(cell.split()) for cell in cells).rstrip("\t") + "\n"


def is_held_out(sentence: str) -> bool:
    return zlib.crc32(sentence.encode()) % 100 < 20


def read_rated(path: Path) -> list[RatedRow]:
    """Lines that start with `# ` and have no tab are comments."""
    rows = []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if not line.strip() or (line.startswith("# ") and "\t" not in line.rstrip()):
            continue
        if not (match := _ROW.fullmatch(line)):
            raise SimplifyError(
                f"{path}:{number}: not a sentence with one [target], a tab, and a score from 1 to 5"
            )
        before, word, after, score, alternatives, analysis = match.groups("")
        place = before + word + after, len(before), len(before + word)
        listed = [each.strip() for each in alternatives.split(",") if each.strip()]
        rows.append(RatedRow(*place, int(score), listed, analysis.strip()))
    return rows
