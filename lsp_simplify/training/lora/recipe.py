"""What a recipe.toml with `kind = "lora"` says."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_origin

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.build import QUANTIZATIONS
from lsp_simplify.store.install import check_llm_name
from lsp_simplify.training.lora.options import read_toml

# A later step goes on with the same adapter, so it cannot change these.
_FIXED = ("name", "base", "quantization", "rank", "alpha")


@dataclass(frozen=True)
class Recipe:
    """One step of a recipe. An `_epochs` is a number of passes, and may be a part of one."""

    name: str
    """The name that the result is installed under."""
    base: str
    """A hub repository, or a folder relative to the recipe."""
    quantization: str = "Q8_0"
    four_bit: bool = False
    """Whether the base model is held in 4 bits while it trains."""
    analysis: bool = False
    """Whether to learn the analyses that rows have, before their scores."""
    rank: int = 8
    alpha: int = 16
    learning_rate: float = 1e-3
    batch_tokens: int = 512
    step_batches: int = 1
    """Batches in one update of the weights. Processes share them out."""
    score_epochs: float = 3
    rating_epochs: float = 1
    substitute_epochs: float = 3
    row_epochs: dict[str, float] = field(default_factory=dict)
    """For the shipped model-labelled rows, by language."""
    user_epochs: float = 3
    checkpoint_steps: int = 200
    evaluation_rows: int = 200
    seed: int = 0


def read_recipe(path: Path, **overrides: Any) -> list[Recipe]:
    """The recipe's steps: its top level, then each `[[then]]` table laid over that."""
    table = read_toml(path)
    table.pop("kind", None)
    later = table.pop("then", [])
    if not isinstance(later, list) or not all(isinstance(step, dict) for step in later):
        raise SimplifyError(f"{path}: write each later step as a [[then]] table.")
    if fixed := [key for step in later for key in step if key in _FIXED]:
        raise SimplifyError(f"{path}: a later step cannot change {fixed[0]}.")
    named = {"name": path.resolve().parent.name, **table}
    steps = [named, *(named | step for step in later)]
    return [_checked(step | overrides, path) for step in steps]


def _checked(table: dict[str, Any], path: Path) -> Recipe:
    types = Recipe.__annotations__
    for key, value in table.items():
        if key not in types:
            raise SimplifyError(f"{path}: unknown key {key!r}. The keys are {', '.join(types)}.")
        _check(key, value, get_origin(types[key]) or types[key], path)
    if "base" not in table:
        raise SimplifyError(f"{path}: set base to the model to start from.")
    recipe = Recipe(**table)
    if recipe.quantization not in QUANTIZATIONS:
        raise SimplifyError(f"{path}: set quantization to one of {', '.join(QUANTIZATIONS)}.")
    check_llm_name(recipe.name)
    return recipe


def _check(key: str, value: Any, kind: Any, path: Path) -> None:
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise SimplifyError(f"{path}: {key} must be of type {kind.__name__}.")
    if kind is dict:
        for each in value.values():
            _check(f"each of {key}", each, float, path)
    elif kind in (int, float):
        may_be_zero = key == "seed" or key.endswith("_epochs")
        if not 0 <= value < math.inf or (value == 0 and not may_be_zero):
            raise SimplifyError(f"{path}: {key} cannot be {value}.")
