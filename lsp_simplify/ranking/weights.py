"""The learned numbers, as they are stored: a language's ranker, and one LLM's calibration."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.ranking.features import Floats
from lsp_simplify.shipped import read_sealed, reading_shipped, seal

# Below this a GGUF has a few hundred million weights at most, and is no judge of words.
_LARGE_MODEL_BYTES = 600_000_000


class Network(NamedTuple):
    """One hidden layer. It gives an option's rank score, and the log-odds that it is right."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def __call__(self, features: Floats) -> Floats:
        result: Floats = np.tanh(features @ self.hidden + self.hidden_bias) @ self.output
        return result + self.output_bias


@dataclass(frozen=True)
class Weights:
    """Networks and scorers are keyed by the last stage that they read: lexicon or context."""

    networks: dict[str, Network]
    scorers: dict[str, list[float]]
    levels: dict[str, float]
    """The least complexity that is hard at each reader level."""


def save_weights(
    folder: Path,
    networks: dict[str, Network],
    scorers: dict[str, list[float]],
    levels: dict[str, dict[str, float]],
) -> None:
    """With the levels of each language that shares them."""
    listed = {mix: [part.round(5).tolist() for part in each] for mix, each in networks.items()}
    stored = {"levels": levels, "scorers": scorers, "networks": listed}
    (folder / "weights.json").write_text(json.dumps(stored) + "\n", "utf-8")
    seal(folder / "weights.json")


@cache
def load_weights(language: str) -> Weights:
    with reading_shipped(path := paths.ranker_dir(language) / "weights.json"):
        stored = read_sealed(path)
        networks = {mix: Network(*map(np.array, each)) for mix, each in stored["networks"].items()}
        return Weights(networks, stored["scorers"], stored["levels"][language])


@dataclass(frozen=True)
class Calibration:
    """What one LLM's evidence adds to the stages before it."""

    score: Sequence[float]
    """Weights of a constant, the complexity so far, and the LLM's score."""
    rank: Sequence[float]
    """Weights of `llm_features`, added to the rank score."""
    confidence: Sequence[float]
    """The same, added to the log-odds."""


Calibrations = dict[str, Calibration]  # For English, by the stage before: lexicon or context.
OTHER_LANGUAGES = "other languages"
MUTE = Calibration((0, 1, 0), (0, 0, 0, 0), (0, 0, 0, 0))
# Weights so far apart that each only breaks the ties of the one before.
VOTES_FIRST = Calibration((0, 0.75, 0.25), (1e7, 0, 1e5, 0), (4, 0, 0, 0))


def calibration_path(gguf: Path) -> Path:
    return gguf.with_suffix(".calibration.json")


def save_calibration(gguf: Path, calibrations: Calibrations) -> Path:
    stored = {"format": 1, "after": {mix: asdict(each) for mix, each in calibrations.items()}}
    path = calibration_path(gguf)
    try:
        path.write_text(json.dumps(stored) + "\n", "utf-8")
    except OSError as error:
        raise SimplifyError(f"cannot write {path}: {error.strerror}") from error
    return path


def load_calibration(gguf: Path) -> Calibrations:
    """The model's own. With none, a large model's votes lead and a small one is treated as ours.

    A calibration is fitted on English, and says nothing of other languages.
    """
    path = calibration_path(gguf)
    try:
        large = gguf.stat().st_size >= _LARGE_MODEL_BYTES
        if not path.exists():
            if large:
                return dict.fromkeys(("lexicon", "context", OTHER_LANGUAGES), VOTES_FIRST)
            path = paths.SHIPPED / "small" / "calibration.json"
        stored = json.loads(path.read_text("utf-8"))["after"]
        found = {mix: _calibration(stored[mix]) for mix in ("lexicon", "context")}
        other, default = stored.get(OTHER_LANGUAGES), VOTES_FIRST if large else MUTE
        return found | {OTHER_LANGUAGES: _calibration(other) if other else default}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SimplifyError(
            f"cannot read {path}; delete it, or run `lsp-simplify models calibrate`"
        ) from error


def _calibration(stored: dict[str, list[float]]) -> Calibration:
    for name, weights in asdict(MUTE).items():
        if np.shape(stored[name]) != np.shape(weights) or not np.isfinite(stored[name]).all():
            raise ValueError(name)
    return Calibration(**stored)
