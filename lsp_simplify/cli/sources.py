"""From a command's arguments to the files that it reads, and to their documents."""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lsp_simplify.cli.options import add_settings, open_checker, options_from
from lsp_simplify.cli.terminal import complain
from lsp_simplify.cli.walk import walk
from lsp_simplify.config.resolver import Resolver
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.document import Document
from lsp_simplify.prose.files import Encoding, read_file
from lsp_simplify.prose.formats import format_of
from lsp_simplify.report import is_report
from lsp_simplify.settings import Settings


class Source(NamedTuple):
    path: str
    """As the user would write it. For standard input, `-` or the `--stdin-name`."""
    text: str
    format: str
    settings: Settings
    encoding: Encoding


def add_sources(parser: argparse.ArgumentParser) -> None:
    """The arguments that `read_sources` needs."""
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file, a folder, or - for stdin")
    add_settings(parser)
    for option, meaning in (
        ("--mark-all", "also hard words with no substitute"),
        ("--quotes", "also check block quotes"),
        ("--comments", "also check comments and docstrings in source code"),
    ):
        parser.add_argument(option, action=argparse.BooleanOptionalAction, help=meaning)
    parser.add_argument("--no-config", action="store_true", help="read no config or word list")
    parser.add_argument(
        "--editor-settings",
        metavar="JSON",
        type=_json_object,
        help="for editor clients: their settings, which a project's config file wins over",
    )
    parser.add_argument(
        "--stdin-name", metavar="FILE", help="the file that stdin stands for (default: Markdown)"
    )


def read_sources(args: argparse.Namespace) -> tuple[list[Source], bool]:
    """The files to check, and whether any could not be read. Each of those has been reported."""
    resolver = Resolver(args.editor_settings, options_from(args), files=not args.no_config)
    resolver.resolve(None)  # A bad option is an error even where there is no file.
    sources, problems, seen = [], [], set()

    def failed(message: str) -> None:
        complain(message)
        problems.append(message)

    def files() -> Iterator[tuple[str, bool]]:
        for given in args.paths:
            if given != "-" and _is_folder(given):
                yield from ((str(file), True) for file in walk(Path(given), failed))
            else:
                yield given, False

    for path, walked in files():
        name = args.stdin_name or path if path == "-" else path
        if walked and (not format_of(name, comments=True) or is_report(Path(path))):
            continue
        if (real := os.path.realpath(name)) in seen:
            continue
        seen.add(real)
        resolved = resolver.resolve(name)
        if format := "markdown" if name == "-" else resolved.format(name):
            try:
                text, encoding = read_file(path)
                sources.append(Source(name, text, format, resolved.settings, encoding))
            except SimplifyError as error:
                failed(str(error))
        elif not walked:
            if resolved.excluded:
                complain(f"skipped {name}: it is excluded, or is a word list")
            else:
                hint = "; use --comments" if format_of(name, comments=True) else ""
                complain(f"skipped {name}: it is not prose{hint}")
    return sources, bool(problems)


def read_documents(sources: list[Source], exact: bool = False) -> list[Document]:
    """One for each source, with every stage's evidence. For `exact`, see `open_checker`."""
    if not sources:
        return []
    settings = max(
        (source.settings for source in sources),
        key=lambda each: (len(each.batch_stages), bool(each.stage)),
    )
    with open_checker(settings, exact) as checker:
        texts = [(each.text, each.format, each.settings) for each in sources]
        return checker.documents(texts, [each.path for each in sources])


def _json_object(text: str) -> dict[str, object]:
    if not isinstance(values := json.loads(text), dict):
        raise argparse.ArgumentTypeError("must be a JSON object")
    return values


def _is_folder(path: str) -> bool:
    try:
        return Path(path).is_dir()
    except OSError:  # Reading it will say what is wrong.
        return False
