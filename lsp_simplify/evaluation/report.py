"""Measures for each language and for all, with bootstrap intervals."""

from collections.abc import Callable, Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from lsp_simplify.evaluation import measures
from lsp_simplify.evaluation.predictions import Answer
from lsp_simplify.evaluation.rows import Row

Indices = NDArray[np.integer]
Measurer = Callable[[Indices], dict[str, float]]
_RESAMPLES = 1000


class Result(TypedDict):
    rows: int
    measures: dict[str, dict[str, float | None]]
    """Each one's `value`, and the `low` and `high` ends of its 95% interval."""


def by_language(
    rows: Sequence[Row], answers: Sequence[Answer], task: str, keep_target: bool
) -> dict[str, Result]:
    measure = _scores(rows, answers) if task == "lcp" else _substitutes(rows, answers, keep_target)
    languages = np.array([row.language or "" for row in rows])
    groups = {str(code): np.flatnonzero(languages == code) for code in np.unique(languages)}
    groups = {**(groups if len(groups) > 1 else {}), "all": np.arange(len(rows))}
    return {name: _bootstrap(measure, indices) for name, indices in groups.items()}


def _scores(rows: Sequence[Row], answers: Sequence[Answer]) -> Measurer:
    gold = np.array([row.score for row in rows], float)
    predicted = np.array([answer.complexity for answer in answers])
    return lambda indices: measures.score_measures(gold[indices], predicted[indices])


def _substitutes(rows: Sequence[Row], answers: Sequence[Answer], keep_target: bool) -> Measurer:
    each = []
    for row, answer in zip(rows, answers, strict=True):
        one = measures.substitute_measures(
            row.target, row.substitutes, answer.substitutes, keep_target
        )
        if answer.offered is not None:
            one["Coverage after the cut"] = bool(answer.offered)
            first = answer.offered[0] in row.substitutes if answer.offered else np.nan
            one["Precision after the cut"] = first
            one["Flagged in the editor"] = bool(answer.flagged)
        each.append(one)
    table = np.array([list(one.values()) for one in each], float)
    return lambda indices: dict(zip(each[0], _means(table[indices]), strict=True))


def _means(table: measures.Floats) -> list[float]:
    counts = np.sum(~np.isnan(table), axis=0)
    return list(np.nansum(table, axis=0) / np.where(counts, counts, np.nan))


def _bootstrap(measure: Measurer, indices: Indices) -> Result:
    random = np.random.default_rng(0)
    samples = [measure(random.choice(indices, len(indices))) for _ in range(_RESAMPLES)]
    found = {}
    for name, value in measure(indices).items():
        values = [sample[name] for sample in samples if not np.isnan(sample[name])]
        low, high = np.percentile(values, [2.5, 97.5]) if values else (np.nan, np.nan)
        parts = {"value": value, "low": low, "high": high}
        found[name] = {part: None if np.isnan(v) else float(v) for part, v in parts.items()}
    return {"rows": len(indices), "measures": found}
