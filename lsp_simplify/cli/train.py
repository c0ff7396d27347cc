"""`lsp-simplify train`: run a recipe."""

import argparse
import pkgutil
import tomllib
from collections.abc import Callable
from pathlib import Path

from lsp_simplify import paths
from lsp_simplify.cli.progress import progress_bar
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.catalogue import Progress, needs_extra

_RECIPE = "recipe.toml"
# By a recipe's `kind`. They are imported on use, since each needs the `[train]` extra.
_TRAINERS = {
    "lora": "lsp_simplify.training.lora.train:train",
    "pack": "lsp_simplify.training.pack.build:train",
    "ranker": "lsp_simplify.training.ranker.build:train",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recipe", metavar="RECIPE", help=f"{', '.join(_shipped())}, or the path of a {_RECIPE}"
    )
    parser.add_argument(
        "--data", metavar="FOLDER", type=Path, required=True, help="holds the public data sets"
    )


def run(args: argparse.Namespace) -> int:
    recipe = _find(args.recipe)
    if not args.data.is_dir():
        raise SimplifyError(f"{args.data} is not a folder. Give --data the public data sets.")
    train = _trainer(recipe)
    with progress_bar() as progress:
        result = train(recipe, args.data, progress)
    print(f"Built {result}")
    return 0


def _shipped() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(paths.SHIPPED.glob(f"*/{_RECIPE}"))}


def _find(recipe: str) -> Path:
    shipped = _shipped()
    for path in (shipped.get(recipe), Path(recipe), Path(recipe) / _RECIPE):
        if path and path.is_file():
            return path
    raise SimplifyError(
        f"There is no recipe {recipe!r}. Choose from {', '.join(shipped)}, or give a {_RECIPE}."
    )


def _trainer(recipe: Path) -> Callable[[Path, Path, Progress], Path]:
    try:
        kind = str(tomllib.loads(recipe.read_text(encoding="utf-8")).get("kind"))
    except (OSError, ValueError) as error:
        raise SimplifyError(f"Cannot read the recipe {recipe}: {error}") from error
    if kind not in _TRAINERS:
        raise SimplifyError(f"{recipe}: set kind to one of {', '.join(_TRAINERS)}.")
    try:
        trainer: Callable[[Path, Path, Progress], Path] = pkgutil.resolve_name(_TRAINERS[kind])
    except ModuleNotFoundError as error:
        raise SimplifyError(needs_extra(f"Training lacks {error.name}, so it", "train")) from error
    return trainer
