"""`lsp-simplify predict`: benchmark rows, with our scores or substitutes added."""

import argparse

from lsp_simplify.cli import systems
from lsp_simplify.cli.options import add_settings, open_checker, settings_from
from lsp_simplify.evaluation import predictions, rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="tab-separated rows, or - for stdin")
    parser.add_argument(
        "--task", choices=["lcp", "ls"], required=True, help="complexity scores, or substitutes"
    )
    add_settings(parser)
    systems.add_options(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    found = rows.read_rows(args.file, args.task)
    systems.check_options(args, args.task)
    if args.system:
        answers = systems.predict(args, found, args.task)
    else:
        with open_checker(settings, exact=True) as checker:
            answers = predictions.predict(checker, found, substitutes=args.task == "ls")
    for row, answer in zip(found, answers, strict=True):
        added = answer.substitutes if args.task == "ls" else [f"{answer.complexity:.4f}"]
        print(*row.question, *added, sep="\t")
    return 0
