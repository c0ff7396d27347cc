"""The measures of the TSAR-2022 and MLSP 2024 shared tasks."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


def score_measures(gold: Floats, predicted: Floats) -> dict[str, float]:
    """NaN where a measure has no value, as a correlation with a constant has none."""
    errors = predicted - gold
    squared = float(np.mean(errors**2))
    return {
        "Pearson": pearson(gold, predicted),
        "Spearman": pearson(_ranks(gold), _ranks(predicted)),
        "MAE": float(np.mean(np.abs(errors))),
        "MSE": squared,
        "RMSE": squared**0.5,
        "R2": 1 - squared / float(gold.var()) if np.ptp(gold) else np.nan,
    }


def pearson(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else np.nan


def _ranks(values: Floats) -> Floats:
    """Ties share the mean of their ranks."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    return ranks


def substitute_measures(
    target: str, gold: Sequence[str], predicted: Sequence[str], keep_target: bool
) -> dict[str, float]:
    """One row's measures. `gold` has a substitute once for each person who gave it."""
    votes = Counter(word for word in gold if keep_target or word != target)
    most = max(votes.values(), default=0)
    ranked = [word for word in dict.fromkeys(predicted) if word != target]
    right = [word in votes for word in ranked]
    top = [word in votes and votes[word] == most for word in ranked]
    precisions = [sum(right[:rank]) / rank * hit for rank, hit in enumerate(right, 1)]
    return {
        "ACC@1": any(right[:1]),
        **{f"MAP@{k}": sum(precisions[:k]) / k for k in (1, 3, 5, 10)},
        **{f"Potential@{k}": any(right[:k]) for k in (1, 3, 5, 10)},
        **{f"Acc@{k}@top1": any(top[:k]) for k in (1, 2, 3)},
    }
