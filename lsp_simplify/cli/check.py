"""`lsp-simplify check`: findings for files, folders or standard input."""

import argparse
from pathlib import Path

from lsp_simplify.cli.baseline import Baseline
from lsp_simplify.cli.output import WRITERS, locate
from lsp_simplify.cli.sources import add_sources, read_documents, read_sources
from lsp_simplify.cli.terminal import count, inert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=list(WRITERS), default="text", help="of the output")
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there are findings")
    baseline = parser.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", help="leave out the findings in this file")
    baseline.add_argument("--write-baseline", metavar="FILE", help="record all findings as known")
    add_sources(parser)


def run(args: argparse.Namespace) -> int:
    name = args.baseline or args.write_baseline
    baseline = Baseline(Path(name), must_exist=bool(args.baseline)) if name else None
    sources, failed = read_sources(args)
    if failed and not sources:
        return 2
    documents = read_documents(sources, exact=args.strict or bool(baseline))
    found = [
        each
        for source, document in zip(sources, documents, strict=True)
        for each in locate(source, document.findings())
    ]
    if baseline and args.write_baseline:
        baseline.write(sources, found)
        print(f"{count(len(found), 'finding')} recorded in {inert(name)}.")
        return 2 * failed
    new = baseline.new_among(found) if baseline else found
    WRITERS[args.format](new, args.strict)
    if args.format in ("text", "github"):
        known = f" {len(found) - len(new):,} more in the baseline." if new != found else ""
        print(f"{count(len(new), 'finding')} in {count(len(sources), 'file').lower()}.{known}")
    return 2 if failed else int(args.strict and bool(new))
