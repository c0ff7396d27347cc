"""`lsp-simplify completion`: a script that completes commands, options and paths in a shell."""

import argparse

import shtab

from lsp_simplify.cli.main import COMMANDS, build_parser
from lsp_simplify.levels import level_names
from lsp_simplify.settings import STAGES
from lsp_simplify.words.languages import LANGUAGES

_CHOICES = {"language": ("auto", *LANGUAGES), "level": level_names(), "stage": STAGES}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: argparse.Namespace) -> int:
    parser, commands = build_parser(COMMANDS)
    for action in (action for command in commands for action in command._actions):
        if action.metavar in ("PATH", "FILE", "FOLDER", "GOLD", "RECIPE", "NAME|GGUF"):
            action.complete = shtab.FILE  # type: ignore[attr-defined]
        # Settings checks these itself, to name the likely one, so argparse has no choices for them.
        action.choices = _CHOICES.get(action.dest, action.choices)
    print(shtab.complete(parser, args.shell))
    return 0
