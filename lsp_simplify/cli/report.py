"""`lsp-simplify report`: one HTML page with a heat map of the files."""

import argparse
import os
import sys
from contextlib import suppress
from pathlib import Path

from lsp_simplify.cli.progress import progress_bar
from lsp_simplify.cli.sources import add_sources, read_documents, read_sources
from lsp_simplify.cli.terminal import inert
from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import Encoding, write_file
from lsp_simplify.report import is_report
from lsp_simplify.report.heat import measure
from lsp_simplify.report.page import render

_QUIET_CHARACTERS = 200_000  # Less than this takes a second or so, and needs no progress bar.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        default="simplify-report.html",
        help="the page to write, or - for stdout (default: %(default)s)",
    )
    add_sources(parser)


def run(args: argparse.Namespace) -> int:
    _check_output(args.output, args.paths)
    sources, failed = read_sources(args)
    if not sources:
        if failed:
            return 2
        raise SimplifyError("there are no documents to report on")
    documents = read_documents(sources)
    heats, done, size = [], 0, sum(len(source.text) for source in sources)
    with progress_bar() as progress:
        for source, document in zip(sources, documents, strict=True):
            if size > _QUIET_CHARACTERS:
                progress("Drawing the heat map", done / size if len(sources) > 1 else None)
            name = "standard input" if source.path == "-" else Path(source.path).as_posix()
            heats.append(measure(inert(name), source.text, document))
            done += len(source.text)
    page = render(heats, incomplete=failed)
    if args.output == "-":
        sys.stdout.write(page)
    else:
        _check_output(args.output, args.paths)  # Again, as the models may have taken minutes.
        write_file(Path(args.output), page, Encoding())
        print(f"Wrote {Path(args.output).resolve().as_uri()}")
    return 2 if failed else 0


def _check_output(output: str, inputs: list[str]) -> None:
    if output == "-":
        return
    path = Path(output)
    for given in inputs:
        with suppress(OSError):
            if path.samefile(given):
                raise SimplifyError(f"{output} is an input; name another file with --output")
    try:
        if not os.path.lexists(path):
            path.parent.stat()  # Better to hear of a missing folder before the work than after.
        elif not (path.is_file() and is_report(path)):
            raise SimplifyError(
                f"{output} exists and is not an earlier report; name another file with --output"
            )
    except OSError as error:
        raise SimplifyError(f"cannot write {output}: {error.strerror}") from error
