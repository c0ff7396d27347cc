"""`lsp-simplify config`: the settings that hold for a file, and where to change them."""

import argparse
import json
from importlib.resources import files
from pathlib import Path

from lsp_simplify.cli.terminal import count, inert
from lsp_simplify.config.resolver import CONFIG_FILE, Resolver, user_folder, user_list
from lsp_simplify.settings import KEYS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", nargs="?", type=Path, default=Path(), help="a file or a folder"
    )
    parser.add_argument("--schema", action="store_true", help=f"print {CONFIG_FILE}'s JSON schema")


def run(args: argparse.Namespace) -> int:
    if args.schema:
        print(files("lsp_simplify.config").joinpath("schema.json").read_text("utf-8"), end="")
        return 0
    resolver = Resolver()
    file = args.path / "untitled" if args.path.is_dir() else args.path
    settings, excluded = resolver.resolve(file)
    for name, path in {
        "Your settings": user_folder() / CONFIG_FILE,
        "Your words": user_list(),
        "Project settings": resolver.project_file(file.parent),
        "Project words": resolver.project_list(file.parent, Path.cwd()),
    }.items():
        where = f"{path}{'' if path.exists() else ' (not there yet)'}" if path else "none"
        print(f"{name:17} {inert(where)}")
    print(f"\n{inert(str(args.path))} is excluded." if excluded else "")
    for key in KEYS:
        value = getattr(settings, key)
        is_list = isinstance(value, frozenset | dict)
        shown = count(len(value), "word").lower() if is_list else json.dumps(value).strip('"')
        print(f"{key:17} {'unset' if value is None else shown}")
    return 0
