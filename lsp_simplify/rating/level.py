"""Fits a reader level: the complexity from which these readers start to find words hard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsp_simplify.errors import SimplifyError
from lsp_simplify.levels import LEVELS, Level, level_file, save_level
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.settings import one_of
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.training.rows import read_rated
from lsp_simplify.words.detection import guess, prevailing
from lsp_simplify.words.languages import LANGUAGES, lacking

LEAST_RATINGS = 12
# A word is hard when this share of the readers give it 3 or more.
_SHARE = 1 / 3
# The values tried for each unknown, in units of complexity from where `general` starts; of
# log-odds for each unit of complexity; and of log-odds from one score to the next.
_THRESHOLDS = np.linspace(-0.2, 0.4, 241)
_SLOPES = np.geomspace(4, 60, 16)
_STEPS = np.geomspace(0.5, 4, 10)
_SPREAD = 0.1  # Of thresholds, among groups of readers.
_SLIPS = 0.02  # The share of ratings that are a wrong key.


class Estimate(NamedTuple):
    """Of a threshold. Nine times in ten it should be from `low` to `high`."""

    low: float
    best: float
    high: float


def fit(rows: Sequence[Path], name: str, language: str | None) -> str:
    """Stores the level, and returns what to tell the user."""
    path, ranker = level_file(name), Ranker()
    rated = [each for file in rows for each in _rated(file, language, ranker)]
    if len(rated) < LEAST_RATINGS:
        raise SimplifyError(
            f"a level needs at least {LEAST_RATINGS} ratings, and there are {len(rated)}; "
            "`lsp-simplify rate` gathers more"
        )
    languages, complexities, scores = zip(*rated, strict=True)
    if len(set(scores)) == 1 or np.cov(complexities, scores)[0, 1] <= 0:
        raise SimplifyError(
            "the harder words have no higher ratings than the easier ones, so no level fits. "
            "Is 1 easy and 5 hard, and has the text both easy and hard words for these readers?"
        )
    general = [ranker.weights(each).levels["general"] for each in languages]
    offsets = np.subtract(complexities, general).tolist()
    thresholds = ranker.weights(Counter(languages).most_common(1)[0][0]).levels
    low, best, high = (thresholds["general"] + each for each in estimate(offsets, scores))
    base = min(LEVELS, key=lambda each: abs(thresholds[each] - best))
    level = Level(name, base, round(best - thresholds[base], 3))
    replaced = path.exists()
    save_level(level)
    built_in = ", ".join(f"{each} {thresholds[each]:.3f}" for each in LEVELS)
    lines = [
        f"From {len(rated):,} ratings: words are hard for these readers from a complexity of "
        f"{best:.3f}, likely between {low:.3f} and {high:.3f} ({built_in}).",
        f"{'Replaced' if replaced else 'Saved as'} {path}",
        f"To use it: --level {name}" + (" (restart a running editor)" if replaced else ""),
        f'To share it, put this in a project\'s simplify.toml: level = "{level.in_full()}"',
    ]
    return "\n".join(lines)


def estimate(offsets: Sequence[float], scores: Sequence[int]) -> Estimate:
    """Ordinal logistic regression of scores on complexity, less the threshold of `general`.

    It weighs every combination of its three unknowns, which stays sound where a best fit would
    not: with few ratings, or with nearly all of them at one end of the scale.
    """
    threshold, slope, step = np.meshgrid(_THRESHOLDS, _SLOPES, _STEPS, indexing="ij", sparse=True)
    log_chance = -0.5 * (threshold / _SPREAD) ** 2
    cells = Counter(zip(np.round(offsets, 2).tolist(), scores, strict=True))
    for (offset, score), times in cells.items():
        odds = slope * (offset - threshold) + np.log(_SHARE / (1 - _SHARE)) - step * (score - 3)
        at_least = 1 / (1 + np.exp(-odds)) if score > 1 else 1
        above = 1 / (1 + np.exp(step - odds)) if score < 5 else 0
        log_chance = log_chance + times * np.log((1 - _SLIPS) * (at_least - above) + _SLIPS / 5)
    below = np.exp(log_chance - log_chance.max()).sum(axis=(1, 2)).cumsum()
    return Estimate(*_THRESHOLDS[np.searchsorted(below / below[-1], (0.05, 0.5, 0.95))].tolist())


def _rated(path: Path, language: str | None, ranker: Ranker) -> Iterator[tuple[str, float, int]]:
    """Each row's language, its word's complexity, and its score."""
    rows = read_rated(path)
    if given := language not in (None, "auto"):
        one_of("language", language, LANGUAGES)
    guesses = [guess(row.sentence) for row in rows]
    main = str(language) if given else prevailing(guesses)
    if main not in LANGUAGES:
        raise SimplifyError(f"{path} is in no language that we read; give --language")
    for row, found in zip(rows, guesses, strict=True):
        other = found.language in LANGUAGES and found.overrules(main, given)
        if lacking(code := found.language if other else main):
            raise SimplifyError(lacking(code))
        spot = load_lexicon(code).spot(row.sentence, row.start, row.end)
        yield code, ranker.complexity(spot, Evidence()), row.score
