"""What a recipe.toml with `kind = "lora"` says."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.build import QUANTIZATIONS
from lsp_simplify.store import catalogue

# Installing a GGUF under one of these names would displace a model of another kind.
_RESERVED = ("context", "labse")


@dataclass(frozen=True)
class Recipe:
    name: str
    """The name that the result is installed under."""
    base: str
    """A hub repository, or a folder relative to the recipe."""
    quantization: str = "Q8_0"
    rank: int = 8
    alpha: int = 16
    learning_rate: float = 1e-3
    batch_tokens: int = 512
    score_epochs: int = 3
    rating_epochs: int = 1
    substitute_epochs: int = 3
    checkpoint_steps: int = 200
    seed: int = 0


def read_recipe(path: Path) -> Recipe:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise SimplifyError(f"Cannot read the recipe {path}: {error}") from error
    table.pop("kind", None)
    types = Recipe.__annotations__
    for key, value in table.items():
        if key not in types:
            raise SimplifyError(f"{path}: unknown key {key!r}. The keys are {', '.join(types)}.")
        if type(value) is not types[key]:
            raise SimplifyError(f"{path}: {key} must be of type {types[key].__name__}.")
        may_be_zero = key == "seed" or key.endswith("_epochs")
        if not isinstance(value, str) and (value < 0 or (value == 0 and not may_be_zero)):
            raise SimplifyError(f"{path}: {key} cannot be {value}.")
    if "base" not in table:
        raise SimplifyError(f"{path}: set base to the model to start from.")
    recipe = Recipe(**{"name": path.resolve().parent.name, **table})
    if recipe.quantization not in QUANTIZATIONS:
        raise SimplifyError(f"{path}: set quantization to one of {', '.join(QUANTIZATIONS)}.")
    if not catalogue.is_name(recipe.name) or recipe.name in _RESERVED:
        raise SimplifyError(f"{path}: a model cannot be called {recipe.name!r}. Set another name.")
    return recipe
