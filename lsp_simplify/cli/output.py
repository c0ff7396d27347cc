"""Findings as the command line prints them."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from lsp_simplify import __version__
from lsp_simplify.cli.sources import Source
from lsp_simplify.cli.terminal import inert, styled
from lsp_simplify.config.resolver import absolute
from lsp_simplify.findings.types import Finding
from lsp_simplify.findings.wording import message
from lsp_simplify.prose.lines import Lines

_BEFORE, _AFTER = 50, 40  # Characters of its line shown around a word.
_RULE = "hard-word"


class Located(NamedTuple):
    source: Source
    lines: Lines
    finding: Finding

    @property
    def message(self) -> str:
        return inert(message(self.finding, self.source.settings.level))

    def place(self, start: int, end: int) -> tuple[int, int, int, int]:
        """The line and column of each end, from 1."""
        (line, column), (end_line, end_column) = map(self.lines.position, (start, end))
        return line + 1, column + 1, end_line + 1, end_column + 1


def locate(source: Source, findings: Sequence[Finding]) -> list[Located]:
    lines = Lines(source.text if findings else "")
    return [Located(source, lines, finding) for finding in findings]


def in_its_line(located: Located) -> str:
    from rich.cells import cell_len

    source, lines, finding = located
    line, column = lines.position(finding.start)
    before = lines.text[finding.start - min(column, _BEFORE) : finding.start]
    rest = lines.text[finding.start : finding.end + _AFTER + 1].replace("\r", "\n").split("\n")[0]
    word, after = inert(rest[: finding.end - finding.start]), rest[finding.end - finding.start :]
    before = inert(before).lstrip() if column <= _BEFORE else "…" + inert(before)
    after = inert(after if len(after) <= _AFTER else after[:_AFTER] + "…")
    place = styled(f"{inert(source.path)}:{line + 1}:{column + 1}:", "place")
    return (
        f"{place} {located.message}\n"
        f"    {before}{styled(word, 'word')}{after}\n"
        f"    {' ' * cell_len(before)}{styled('^' * cell_len(word), 'mark')}\n"
    )


def _text(found: Sequence[Located], strict: bool) -> None:
    sys.stdout.writelines(map(in_its_line, found))


def _json(found: Sequence[Located], strict: bool) -> None:
    names = "line", "column", "end_line", "end_column"
    _print_json(
        [
            {
                "path": each.source.path,
                **dict(zip(names, each.place(*each.finding[:2]), strict=True)),
                "word": each.finding.word,
                "complexity": round(each.finding.complexity, 3),
                "suggestions": each.finding.suggestions,
                "confidences": [round(s.confidence, 2) for s in each.finding.substitutes],
                "stage": each.finding.stage,
            }
            for each in found
        ]
    )


def _github(found: Sequence[Located], strict: bool) -> None:
    for each in found:
        line, column, end_line, end_column = each.place(*each.finding[:2])
        file = inert(from_here(each.source.path).as_posix())
        file = file.replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
        # GitHub takes columns only within one line, and counts the last one in.
        columns = f",col={column},endColumn={end_column - 1}" if line == end_line else ""
        print(
            f"::{'error' if strict else 'warning'} file={file},line={line},endLine={end_line}"
            f"{columns},title=Hard word::{each.message.replace('%', '%25')}"
        )


def _sarif(found: Sequence[Located], strict: bool) -> None:
    rule = {
        "id": _RULE,
        "name": "HardWord",
        "shortDescription": {"text": "A word that readers may find hard"},
        "fullDescription": {"text": "The word is hard for the reader level that is set."},
        "help": {"text": "Use a simpler word, or add this one to simplify-words.txt."},
    }
    run = {
        "tool": {"driver": {"name": "lsp-simplify", "version": __version__, "rules": [rule]}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, "error" if strict else "warning") for each in found],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    _print_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _result(located: Located, level: str) -> dict[str, Any]:
    def region(start: int, end: int) -> dict[str, int]:
        names = "startLine", "startColumn", "endLine", "endColumn"
        return dict(zip(names, located.place(start, end), strict=True))

    finding, path = located.finding, from_here(located.source.path)
    file = {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))}
    where = {"artifactLocation": file, "region": region(finding.start, finding.end)}
    result = {
        "ruleId": _RULE,
        "level": level,
        "message": {"text": located.message},
        "locations": [{"physicalLocation": where}],
    }
    fixes = []
    for choice, substitute in enumerate(finding.substitutes):
        replacements = [
            {"deletedRegion": region(start, end), "insertedContent": {"text": text}}
            for start, end, text in finding.edits(choice)
        ]
        change = {"artifactLocation": file, "replacements": replacements}
        fixes.append({"description": {"text": substitute.title}, "artifactChanges": [change]})
    return {**result, "fixes": fixes}


def _print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1))


def from_here(name: str) -> Path:
    path = absolute(name)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


WRITERS: dict[str, Callable[[Sequence[Located], bool], None]] = {
    "text": _text,
    "json": _json,
    "sarif": _sarif,
    "github": _github,
}
