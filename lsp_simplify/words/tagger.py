"""Which of a word's readings a sentence uses, judged from the two words on each side."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache

from lsp_simplify.shipped import reading_shipped
from lsp_simplify.words.pack import Pack, Reading

_COMMON_ZIPF = 5.3


def kind_of(tag: str, coarse: bool) -> str:
    """Coarse kinds are the parts of speech, with participles apart from other verbs."""
    return tag[: 2 if tag.startswith("VP") else 1] if coarse else tag


@lru_cache(maxsize=1 << 14)
def _describe(text: str, pack: Pack) -> tuple[str, str]:
    word, coarse = pack.word(text), pack.about.get("coarse_tagger", False)
    if word is None:
        return (text, text) if len(text) < 3 and not text.isalnum() else ("?", "?")
    kinds = {kind_of(each.tag, coarse) for each in word.readings if each.prior > 0.15}
    kind = "+".join(sorted(kinds)) or "?"
    return (text if word.zipf >= _COMMON_ZIPF else kind), kind


def clues(words: Sequence[str], index: int, pack: Pack) -> list[str]:
    """What the tagger sees around `words[index]`. Common words stand for themselves."""

    def describe(offset: int) -> tuple[str, str]:
        inside = 0 <= index + offset < len(words)
        return _describe(words[index + offset], pack) if inside else ("|", "|")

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
    def __init__(self, pack: Pack) -> None:
        path, self._coarse = pack.folder / "tagger.json", pack.about.get("coarse_tagger", False)
        with reading_shipped(path):
            self._weights: dict[str, dict[str, float]] = json.loads(path.read_text("utf-8"))

    def weigh(self, readings: Sequence[Reading], seen: Sequence[str]) -> list[float]:
        """The probability of each reading."""
        rows = [self._weights[clue] for clue in seen if clue in self._weights]
        kinds = [kind_of(reading.tag, self._coarse) for reading in readings]
        odds = [
            reading.prior * math.exp(sum([row.get(kind, 0.0) for row in rows]))
            for reading, kind in zip(readings, kinds, strict=True)
        ]
        total = sum(odds)
        return [each / total for each in odds]
