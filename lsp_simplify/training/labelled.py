"""Readers of the model-labelled rows under models/. The target stands in square brackets."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_simplify.training.corpora import SubstitutionRow, read_lines

if TYPE_CHECKING:
    from lsp_simplify.training.pack.lexicon import Lemma


@dataclass(frozen=True)
class LabelledRow:
    sentence: str
    start: int
    end: int
    # As they would stand in the sentence: votes out of 20, or 1 and 0 for judged right and wrong.
    substitutes: dict[str, float]

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.sentence.encode()) % 100 < 20


def sentence_rows(path: Path) -> list[LabelledRow]:
    """Rows of `A [hard] word.<TAB>easy:12,simple:3`."""
    rows = []
    for line in read_lines(path):
        marked, answers = line.split("\t")
        start, end = marked.index("["), marked.index("]") - 1
        votes = (answer.rsplit(":", 1) for answer in answers.split(","))
        sentence = marked.replace("[", "", 1).replace("]", "", 1)
        rows.append(LabelledRow(sentence, start, end, {t.lower(): float(n) for t, n in votes}))
    return rows


def lemmatized(
    rows: Iterable[LabelledRow], readings: Mapping[str, Sequence[tuple["Lemma", str]]]
) -> Iterator[SubstitutionRow]:
    """Each row by lemma, in whichever reading of its target most of its substitutes share."""
    for row in rows:
        options = []
        for lemma, tag in readings.get(row.sentence[row.start : row.end].lower(), ()):
            votes = {
                other.text: count
                for text, count in row.substitutes.items()
                for other, other_tag in readings.get(text, ())
                if other_tag == tag
            }
            place = row.sentence, row.start, row.end
            options.append(
                SubstitutionRow("labelled", *place, lemma.text, lemma.pos, tag, votes, row.held_out)
            )
        best = max(options, key=lambda option: sum(option.substitutes.values()), default=None)
        if best and best.substitutes and not best.held_out:
            yield best
