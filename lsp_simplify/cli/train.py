"""`lsp-simplify train`: run a recipe, or fit a reader level."""

import argparse
import pkgutil
from pathlib import Path
from typing import Any

from lsp_simplify import paths
from lsp_simplify.cli.progress import progress_bar
from lsp_simplify.cli.terminal import complain
from lsp_simplify.errors import SimplifyError
from lsp_simplify.imports import without_torch
from lsp_simplify.store.catalogue import needs_extra
from lsp_simplify.training.lora.options import Options, read_toml

_RECIPE = "recipe.toml"
_LEVEL = "level"
# By a recipe's `kind`. They are imported on use, since each needs the `[train]` extra.
_TRAINERS = {
    "lora": "lsp_simplify.training.lora.train:train",
    "pack": "lsp_simplify.training.pack.build:train",
    "ranker": "lsp_simplify.training.ranker.build:train",
}
# The kinds that read each option.
_READ_BY = {
    "data": tuple(_TRAINERS),
    "rows": ("lora", _LEVEL),
    "name": ("lora", _LEVEL),
    "analysis": ("lora",),
    "start": ("lora",),
    "processes": ("lora",),
    "language": (_LEVEL,),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "recipe",
        metavar="RECIPE",
        help=f"{', '.join(_shipped())}, the path of a {_RECIPE}, or {_LEVEL} for a reader level",
    )
    add("--data", metavar="FOLDER", type=Path, help="the public data; an LLM's can be fetched")
    add("--rows", metavar="FILE", type=Path, nargs="+", action="extend", help="your rated rows")
    add("--name", help="what to call the LLM or the level")
    add("--analysis", action="store_true", default=None, help="learn an analysis before the score")
    add("--start", metavar="ADAPTER", type=Path, help="run only the last step, from this adapter")
    add("--processes", metavar="N", type=int, help="default: one for each GPU")
    add("--language", metavar="CODE", help="the language of a level's rows")


def run(args: argparse.Namespace) -> int:
    if args.recipe == _LEVEL:
        _check_options(args, _LEVEL, required=("rows", "name"))
        with without_torch():
            from lsp_simplify.rating.level import fit

            print(fit(args.rows, args.name, args.language))
        return 0
    recipe = _find(args.recipe)
    kind = str(read_toml(recipe).get("kind"))
    if kind not in _TRAINERS:
        raise SimplifyError(f"{recipe}: set kind to one of {', '.join(_TRAINERS)}.")
    _check_options(args, kind, required=() if kind == "lora" else ("data",))
    if args.data and not args.data.is_dir():
        raise SimplifyError(f"{args.data} is not a folder. Give --data the public data sets.")
    if kind == "lora":
        _train_llm(recipe, args)
    else:
        with progress_bar() as progress:
            result = _trainer(kind)(recipe, args.data, progress)
        print(f"Built {result}")
    return 0


def _check_options(args: argparse.Namespace, kind: str, required: tuple[str, ...]) -> None:
    for option, kinds in _READ_BY.items():
        given = getattr(args, option) is not None
        if given and kind not in kinds:
            raise SimplifyError(f"`train {args.recipe}` does not take --{option}.")
        if option in required and not given:
            raise SimplifyError(f"`train {args.recipe}` needs --{option}.")


def _train_llm(recipe: Path, args: argparse.Namespace) -> None:
    options = Options(
        args.data, args.rows or (), args.name, bool(args.analysis), args.start, args.processes
    )
    try:
        with progress_bar() as progress:
            folder, measures = _trainer("lora")(recipe, options, progress)
    except KeyboardInterrupt:
        complain("Stopped. The same command goes on from the last checkpoint.")
        raise
    print(*measures, f"{folder.name} is installed in {folder}", sep="\n")
    print(f"To share it, give others {folder / 'adapter'} for `models pull NAME --adapter PATH`.")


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


def _trainer(kind: str) -> Any:
    try:
        return pkgutil.resolve_name(_TRAINERS[kind])
    except ModuleNotFoundError as error:
        raise SimplifyError(needs_extra(f"Training lacks {error.name}, so it", "train")) from error
