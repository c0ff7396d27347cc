"""Readers of the model-labelled rows under models/. The target stands in square brackets."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lsp_simplify.training.corpora import SubstitutionRow, read_lines
from lsp_simplify.training.rows import RatedRow, is_held_out
from lsp_simplify.words.tokens import fold

if TYPE_CHECKING:
    from lsp_simplify.training.pack.lexicon import Lemma

_VOTES = (10.0, 6.0, 4.0)


@dataclass(frozen=True)
class LabelledRow:
    sentence: str
    start: int
    end: int
    # As they would stand in the sentence: votes out of 20, or 1 and 0 for judged right and wrong.
    substitutes: dict[str, float]

    @property
    def held_out(self) -> bool:
        return is_held_out(self.sentence)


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


def voted(row: RatedRow) -> LabelledRow:
    """A rated row's alternatives are in order, so each stands for fewer votes than the last."""
    votes = {fold(text): count for text, count in zip(row.alternatives, _VOTES, strict=False)}
    return LabelledRow(row.sentence, row.start, row.end, votes)


def _form(tag: str) -> str:
    """A tag without what a substitute need not share: a noun's gender, or a verb's coming apart."""
    return re.sub("(?<=^N)[mfn]|/", "", tag)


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
                if _form(other_tag) == _form(tag)
            }
            place = row.sentence, row.start, row.end
            options.append(
                SubstitutionRow("labelled", *place, lemma.text, lemma.pos, tag, votes, row.held_out)
            )
        best = max(options, key=lambda option: sum(option.substitutes.values()), default=None)
        if best and best.substitutes and not best.held_out:
            yield best
