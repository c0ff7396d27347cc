"""`lsp-simplify models`: list, pull, remove and calibrate models."""

import argparse
from pathlib import Path

from rich.console import Console
from rich.table import Table

from lsp_simplify.cli.progress import progress_bar
from lsp_simplify.cli.terminal import complain
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import adapted, catalogue, install

_LEAST_ROWS = 25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="show what is installed and what can be (the default)")
    pull = actions.add_parser("pull", help="download and install a model")
    pull.add_argument("name", metavar="NAME", help=", ".join(catalogue.MODELS))
    pull.add_argument(
        "--adapter",
        metavar="PATH|REPO",
        help="merge this LoRA adapter into its base model, and install the result as NAME",
    )
    remove = actions.add_parser("remove", help="delete an installed model")
    remove.add_argument("name", metavar="NAME")
    fit = actions.add_parser("calibrate", help="fit how much an LLM's score and votes count")
    fit.add_argument("name", metavar="NAME|GGUF", nargs="?", help="default: the LLM installed last")
    fit.add_argument(
        "--data", metavar="FOLDER", type=Path, help="public data, to fit the score too"
    )
    fit.add_argument("--rows", type=int, default=500, help="at most this many of each kind (500)")


def run(args: argparse.Namespace) -> int:
    if args.action == "pull":
        try:
            if args.adapter is None:
                _pull(args.name)
            else:
                _pull_adapted(args.name, args.adapter)
        except KeyboardInterrupt:
            complain(f"Stopped, with {args.name} left as it was.")
            raise
    elif args.action == "calibrate":
        _calibrate(args.name, args.data, args.rows)
    elif args.action == "remove":
        install.remove(args.name)
        print(f"Removed {args.name}.")
    else:
        _list()
    return 0


def _pull(name: str) -> None:
    for model in install.plan(name):
        size = catalogue.size_text(model.source.size)
        print(f"{model.name}: {size} from {model.source.repo}, under {model.licence}", flush=True)
    with progress_bar() as progress:
        folder = install.pull(name, progress)
    if (origin := install.origin_of(folder)) == "installed":
        print(f"{name} is installed in {folder}")
    else:
        print(f"Kept the {name} that you {origin}. Remove it first to get the stock one.")


def _pull_adapted(name: str, adapter: str) -> None:
    with progress_bar() as progress:
        folder = adapted.pull_adapted(name, adapter, progress)
    print(f"{name} is installed in {folder}")


def _calibrate(name: str | None, data: Path | None, rows: int) -> None:
    from lsp_simplify import Checker, Settings
    from lsp_simplify.ranking.weights import save_calibration

    if rows < _LEAST_ROWS:
        raise SimplifyError(f"--rows must be at least {_LEAST_ROWS}")
    settings = Settings(stage="llm", model=name)
    with progress_bar() as progress, Checker(settings, progress=progress) as checker:
        from lsp_simplify.training.ranker.calibration import calibrate

        fitted = calibrate(checker, data, rows)
    gguf = catalogue.find_llm(name)
    assert gguf
    print(*fitted.report, f"Wrote {save_calibration(gguf, fitted.calibrations)}", sep="\n")


def _list() -> None:
    table = Table("Name", "Stage", "State", "Download", "Licence", "What it is", box=None)
    for model in catalogue.MODELS.values():
        size = catalogue.size_text(model.source.size)
        needs = "".join(f" (also pulls {name})" for name in model.needs)
        state = _state(model.name)
        table.add_row(model.name, model.stage, state, size, model.licence, model.summary + needs)
    for name in catalogue.installed_names():
        if name not in catalogue.MODELS:
            table.add_row(name, "llm", _state(name))
    Console().print(table)


def _state(name: str) -> str:
    folder = catalogue.installed(name)
    return install.origin_of(folder) if folder else "available"
