"""`lsp-simplify evaluate`: our stages, a paper's system or anyone's predictions, on a benchmark."""

import argparse
import json

from rich.console import Console
from rich.table import Table
from rich.text import Text

from lsp_simplify.cli import systems
from lsp_simplify.cli.options import add_settings, open_checker, settings_from
from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation import predictions, report, rows
from lsp_simplify.words.languages import LANGUAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="an MLSP, TSAR or CompLex file with answers")
    parser.add_argument("--predictions", metavar="FILE", help="score this file, not our stages")
    parser.add_argument("--task", choices=["lcp", "ls"], help="needed if GOLD has both answers")
    parser.add_argument(
        "--scoring",
        choices=["tsar", "mlsp"],
        help="tsar drops the target from the gold substitutes and mlsp keeps it "
        "(default: mlsp if the rows have ids or the file's name says multilex or mlsp)",
    )
    parser.add_argument("--format", choices=["table", "json"], default="table")
    add_settings(parser)
    systems.add_options(parser)


def run(args: argparse.Namespace) -> int:
    task = args.task or rows.task_of(args.gold)
    gold = rows.read_rows(args.gold, task, answered=True)
    language = args.language if args.language in LANGUAGES else None
    settings = settings_from(args)
    if args.predictions and args.system:
        raise SimplifyError("give --predictions or --system, not both")
    systems.check_options(args, task)
    if args.predictions:
        theirs = rows.read_rows(args.predictions, task)
        answers = predictions.from_file(gold, theirs, task, args.predictions, language)
    gold = [row for row in gold if row.is_in(language)]
    if not gold:
        raise SimplifyError(f"{args.gold} has no rows to score")
    if args.system:
        answers = systems.predict(args, gold, task)
    elif not args.predictions:
        with open_checker(settings, exact=True) as checker:
            answers = predictions.predict(checker, gold, substitutes=task == "ls")
            if task == "ls":
                answers = predictions.with_flags(checker, gold, answers)
    named_mlsp = any(name in args.gold.lower() for name in ("multilex", "mlsp"))
    scoring = args.scoring or ("mlsp" if named_mlsp or gold[0].language else "tsar")
    results = report.by_language(gold, answers, task, keep_target=scoring == "mlsp")
    if args.format == "json":
        about = {"task": task, **({"scoring": scoring} if task == "ls" else {})}
        print(json.dumps({**about, "results": results}, indent=1))
    else:
        _print_tables(results, f", {scoring.upper()} scoring" if task == "ls" else "")
    return 0


def _print_tables(results: dict[str, report.Result], note: str) -> None:
    for language, result in results.items():
        table = Table("Measure", "Value", "95% interval", box=None)
        for name, each in result["measures"].items():
            value, low, high = (
                "-" if each[part] is None else f"{each[part]:.4f}"
                for part in ("value", "low", "high")
            )
            table.add_row(Text(name), value, f"{low} to {high}")
        Console().print(Text(f"{language}: {result['rows']} rows{note}", "bold"), table, "")
