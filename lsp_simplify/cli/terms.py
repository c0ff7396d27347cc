"""`lsp-simplify terms`: propose a project's word list from its pages."""

import argparse
import os
import sys
from pathlib import Path

from lsp_simplify.cli.sources import add_sources, read_documents, read_sources
from lsp_simplify.cli.terminal import count, inert
from lsp_simplify.config.resolver import Resolver, absolute
from lsp_simplify.config.word_lists import add_words
from lsp_simplify.findings.terms import propose_terms


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="add them to the project's word list")
    add_sources(parser)
    parser.set_defaults(stage="lexicon")  # Counting words needs no model.


def run(args: argparse.Namespace) -> int:
    sources, failed = read_sources(args)
    if failed and not sources:
        return 2
    terms = propose_terms(read_documents(sources))
    for word, uses, files in terms:
        print(f"{inert(word):24} # {count(uses, 'use')} in {count(files, 'file')}")
    summary = f"{count(len(terms), 'new term')} in {count(len(sources), 'file').lower()}."
    if terms:
        folder = Path(os.path.commonpath([absolute(each.path).parent for each in sources]))
        file = Resolver().project_list(folder, Path.cwd())
        if args.write:
            add_words(file, sorted(term.word for term in terms))
        summary += f" {'Added' if args.write else '--write adds them'} to {file}."
    print(inert(summary), file=sys.stderr)
    return 2 * failed
