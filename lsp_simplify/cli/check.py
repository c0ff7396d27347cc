"""`lsp-simplify check`: findings for files, folders or standard input."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lsp_simplify.cli.options import add_settings, open_checker, settings_from
from lsp_simplify.cli.terminal import complain, inert
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.types import Finding
from lsp_simplify.findings.wording import message
from lsp_simplify.prose.files import read_text
from lsp_simplify.prose.formats import format_of
from lsp_simplify.prose.lines import Lines

_BEFORE, _AFTER = 50, 40  # Characters of its line shown around a word.
_NOT_WALKED = {"node_modules", "site-packages"}
_STYLES = {"place": "1", "word": "1;33", "mark": "33"}


class _Located(NamedTuple):
    path: str
    lines: Lines
    finding: Finding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file, a folder, or - for stdin")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="of the output")
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there are findings")
    add_settings(parser)
    parser.add_argument(
        "--mark-all", action="store_true", help="also hard words with no substitute"
    )
    parser.add_argument("--quotes", action="store_true", help="also check block quotes")


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    texts, failed = {}, False
    for path in (file for given in args.paths for file in _files(given)):
        try:
            texts[path] = read_text(path)
        except SimplifyError as error:
            complain(str(error))
            failed = True
    if failed and not texts:
        return 2
    with open_checker(settings, exact=args.strict) as checker:
        formats = ["markdown" if path == "-" else format_of(path) or "text" for path in texts]
        results = checker.check_all(list(zip(texts.values(), formats, strict=True)))
    located = []
    for (path, text), findings in zip(texts.items(), results, strict=True):
        lines = Lines(text if findings else "")
        located += [_Located(path, lines, finding) for finding in findings]
    if args.format == "json":
        print(json.dumps([_as_json(each) for each in located], ensure_ascii=False, indent=1))
    else:
        colour = os.environ.get("FORCE_COLOR") or (
            sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        )
        sys.stdout.writelines(_as_text(each, settings.level, bool(colour)) for each in located)
        print(f"{_count(len(located), 'finding')} in {_count(len(texts), 'file')}.")
    return 2 if failed else int(args.strict and bool(located))


def _files(given: str) -> Iterator[str]:
    if given == "-" or not Path(given).is_dir():
        yield given
        return
    for folder, folders, names in os.walk(given):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_WALKED)
        yield from (str(Path(folder, name)) for name in sorted(names) if format_of(name))


def _as_json(located: _Located) -> dict[str, Any]:
    path, lines, finding = located
    (line, column), (end_line, end_column) = map(lines.position, finding[:2])
    return {
        "path": path,
        "line": line + 1,
        "column": column + 1,
        "end_line": end_line + 1,
        "end_column": end_column + 1,
        "word": finding.word,
        "complexity": round(finding.complexity, 3),
        "suggestions": finding.suggestions,
        "confidences": [round(each.confidence, 2) for each in finding.substitutes],
        "stage": finding.stage,
    }


def _as_text(located: _Located, level: str, colour: bool) -> str:
    from rich.cells import cell_len

    def styled(text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text

    path, lines, finding = located
    line, column = lines.position(finding.start)
    before = lines.text[finding.start - min(column, _BEFORE) : finding.start]
    rest = lines.text[finding.start : finding.end + _AFTER + 1].replace("\r", "\n").split("\n")[0]
    word, after = inert(rest[: finding.end - finding.start]), rest[finding.end - finding.start :]
    before = inert(before).lstrip() if column <= _BEFORE else "…" + inert(before)
    after = inert(after if len(after) <= _AFTER else after[:_AFTER] + "…")
    place = styled(f"{inert(path)}:{line + 1}:{column + 1}:", "place")
    return (
        f"{place} {inert(message(finding, level))}\n"
        f"    {before}{styled(word, 'word')}{after}\n"
        f"    {' ' * cell_len(before)}{styled('^' * cell_len(word), 'mark')}\n"
    )


def _count(number: int, thing: str) -> str:
    return f"{number or 'No':{',' if number else ''}} {thing}{'' if number == 1 else 's'}"
