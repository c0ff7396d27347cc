"""Fitting how much one LLM's score and votes count, on rows that nothing was trained on."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from lsp_simplify import paths
from lsp_simplify.checker import Checker
from lsp_simplify.ranking.features import Floats, llm_features
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.ranking.weights import MUTE, Calibration, Calibrations
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.training.ranker.examples import Example, load_examples

_FOLDS = 5
_LEAST_ROWS = 20
_LEAST_OF_A_SOURCE = 100


class Fitted(NamedTuple):
    calibrations: Calibrations
    report: list[str]


class _Table(NamedTuple):
    """A row for each example and a column for each option; options that it lacks have no label."""

    base: Floats
    features: Floats
    labels: Floats
    sources: NDArray[np.str_]

    def rows(self, chosen: NDArray[np.bool_]) -> "_Table":
        return _Table(
            self.base[chosen], self.features[chosen], self.labels[chosen], self.sources[chosen]
        )


Loss = Callable[[_Table, Floats], Floats]


def calibrate(checker: Checker, data: Path | None, most_rows: int) -> Fitted:
    """With no `data`, only the shipped rows are used, and they have no complexity scores."""
    examples = load_examples(paths.ranker_dir("en") / "recipe.toml", data)
    substitutions = examples.substitutions()
    ratings, voted, judged = (
        _sample([each for each in group if each.held_out], most_rows)
        for group in (
            examples.ratings(),
            [each for each in substitutions if each.votes],
            [each for each in substitutions if each.verdicts],
        )
    )
    checker.refine([each.case for each in ratings], substitutes=False)
    checker.refine([each.case for each in (*voted, *judged)])
    fitted = Fitted({}, [])
    for mix in ("lexicon", "context"):
        parts = []
        for name, table, loss, measure, mute in (
            (
                "score (squared error in points out of 100)",
                _scores(checker.ranker, ratings, mix),
                _squared,
                _squared,
                MUTE.score,
            ),
            (
                "rank (share of the top vote lost)",
                _options(checker.ranker, voted, mix, 0),
                _listwise,
                _first_miss,
                MUTE.rank,
            ),
            (
                "confidence (log loss)",
                _options(checker.ranker, judged, mix, 1),
                _logistic,
                _logistic,
                MUTE.confidence,
            ),
        ):
            weights, outcome = _fit_if_better(table, loss, measure, np.array(mute, float))
            parts.append([round(weight, 4) for weight in weights.tolist()])
            fitted.report.append(f"after {mix}, {name}: {outcome}")
        fitted.calibrations[mix] = Calibration(*parts)
    return fitted


def _sample(examples: list[Example], most: int) -> list[Example]:
    return random.Random(0).sample(examples, min(most, len(examples)))


def _evidence(example: Example, mix: str) -> Evidence:
    evidence = example.case.evidence
    return Evidence(evidence.context if mix == "context" else None, evidence.llm)


def _scores(ranker: Ranker, ratings: Sequence[Example], mix: str) -> _Table:
    features = []
    for each in ratings:
        evidence = _evidence(each, mix)
        assert evidence.llm
        before = ranker.complexity(each.case.spot, Evidence(evidence.context))
        features.append([1, before, evidence.llm["score"]])
    labels = np.array([each.complexity for each in ratings])
    return _Table(
        np.zeros(len(labels)), np.array(features), labels, np.array([e.source for e in ratings])
    )


def _options(ranker: Ranker, examples: Sequence[Example], mix: str, output: int) -> _Table:
    rows, sources = [], []
    for each in examples:
        spot, evidence = each.case.spot, _evidence(each, mix)
        assert evidence.llm
        options, outputs = ranker.outputs(spot, evidence)
        given, missing = (each.verdicts, np.nan) if each.verdicts else (each.votes, 0)
        if options:
            labels = [given.get(option.word.text, missing) for option in options]
            features = llm_features(spot, options, evidence.llm)
            rows.append(np.column_stack([outputs[:, output], features, labels]))
            sources.append(each.source)
    table = np.zeros((len(rows), max(map(len, rows), default=0), len(MUTE.rank) + 2))
    table[..., -1] = np.nan
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return _Table(table[..., 0], table[..., 1:-1], table[..., -1], np.array(sources))


def _outputs(table: _Table, weights: Floats) -> Floats:
    return np.where(np.isnan(table.labels), -1e4, table.base + table.features @ weights)


def _squared(table: _Table, weights: Floats) -> Floats:
    return np.square(100 * (_outputs(table, weights) - table.labels))


def _listwise(table: _Table, weights: Floats) -> Floats:
    votes = np.nan_to_num(table.labels)
    shares = votes / np.maximum(votes.sum(1, keepdims=True), 1e-9)
    return np.asarray(-(shares * log_softmax(_outputs(table, weights), axis=1)).sum(1))


def _first_miss(table: _Table, weights: Floats) -> Floats:
    votes = np.nan_to_num(table.labels)
    first = votes[np.arange(len(votes)), _outputs(table, weights).argmax(1)]
    return np.asarray(1 - first / np.maximum(votes.max(1), 1e-9))


def _logistic(table: _Table, weights: Floats) -> Floats:
    odds = _outputs(table, weights)
    return np.asarray(np.nansum(np.logaddexp(0, odds) - table.labels * odds, axis=1))


def _fit_if_better(table: _Table, loss: Loss, measure: Loss, mute: Floats) -> tuple[Floats, str]:
    """Weights count only if, on rows left out of their fit, they gain more than chance would.

    That must hold for every source: a model easily learns the habits of one set's annotators.
    """
    count = len(table.labels)
    if count < _LEAST_ROWS:
        return mute, "no rows, so not used"

    def fit(rows: _Table) -> Floats:
        found = minimize(lambda w: loss(rows, w).sum() + np.square(w - mute).sum(), mute)
        return np.asarray(found.x)

    before, after = measure(table, mute), np.zeros(count)
    for fold in range(_FOLDS):
        inside = np.arange(count) % _FOLDS == fold
        after[inside] = measure(table.rows(inside), fit(table.rows(~inside)))
    outcome = f"{before.mean():.3f} to {after.mean():.3f} on {count} rows"
    names, sizes = np.unique(table.sources, return_counts=True)
    for name in names[sizes >= min(_LEAST_OF_A_SOURCE, sizes.max())]:
        gains = (before - after)[table.sources == name]
        if gains.mean() <= gains.std() / np.sqrt(len(gains)):
            return mute, f"{outcome}; no clear gain on the {name} rows, so not used"
    return fit(table), outcome
