"""Which of a word's readings a sentence uses, judged from the two words on each side."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path

from lsp_simplify.words.pack import Reading, Word

_COMMON_ZIPF = 5.3


def clues(words: Sequence[str], index: int, lookup: Callable[[str], Word | None]) -> list[str]:
    """What the tagger sees around `words[index]`. Common words stand for themselves."""

    def describe(offset: int) -> tuple[str, str]:
        if not 0 <= index + offset < len(words):
            return "|", "|"
        text = words[index + offset]
        word = lookup(text)
        if word is None:
            return (text, text) if len(text) < 3 and not text.isalnum() else ("?", "?")
        kind = "+".join(sorted({r.tag for r in word.readings if r.prior > 0.15})) or "?"
        return (text if word.zipf >= _COMMON_ZIPF else kind), kind

    (far, _), (left, left_kind), (right, right_kind), (beyond, _) = map(describe, (-2, -1, 1, 2))
    own = describe(0)[1]
    return [
        f"0 {own}",
        f"-2 {far}",
        f"-1 {left}",
        f"-1= {left_kind}",
        f"1 {right}",
        f"1= {right_kind}",
        f"2 {beyond}",
        f"-2-1 {far} {left_kind}",
        f"-1+1 {left_kind} {right_kind}",
    ]


class Tagger:
    def __init__(self, path: Path) -> None:
        self._weights: dict[str, dict[str, float]] = json.loads(path.read_text("utf-8"))

    def weigh(self, readings: Sequence[Reading], seen: Sequence[str]) -> list[float]:
        """The probability of each reading."""
        rows = [self._weights[clue] for clue in seen if clue in self._weights]
        odds = [
            reading.prior * math.exp(sum(row.get(reading.tag, 0.0) for row in rows))
            for reading in readings
        ]
        total = sum(odds)
        return [each / total for each in odds]
