"""The `lsp-simplify` command. Each command's module is imported only when it is run."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from lsp_simplify import __version__
from lsp_simplify.cli.terminal import complain
from lsp_simplify.errors import SimplifyError
from lsp_simplify.imports import without_torch

_COMMANDS = {
    "check": "find hard words in files",
    "serve": "run the language server on standard input and output",
    "predict": "add scores or substitutes to benchmark rows",
    "evaluate": "measure scores or substitutes against a benchmark",
    "models": "list, pull, remove or calibrate models",
    "train": "build a pack, a ranker or an LLM from a recipe",
    "doctor": "say what is installed and what to do next",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SimplifyError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # Our matrices are tiny, and a pool of BLAS threads costs more to start than it ever saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    parser = _Parser(prog="lsp-simplify", description="Finds hard words, and simpler ones to use.")
    parser.add_argument("--version", action="version", version=f"lsp-simplify {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    try:
        for name, summary in _COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary.capitalize())
            if [name] == list(argv[:1]):
                with without_torch():
                    module = import_module(f"lsp_simplify.cli.{name}")
                module.add_arguments(command)
                command.set_defaults(run=module.run)
        args = parser.parse_args(argv)
        code: int = args.run(args)
        sys.stdout.flush()
    except SimplifyError as error:
        complain(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return code
