"""Asking the writer about one finding after another."""

from pathlib import Path

from lsp_simplify.cli.output import in_its_line, locate
from lsp_simplify.cli.sources import Source
from lsp_simplify.cli.terminal import complain, inert
from lsp_simplify.config.resolver import Resolver
from lsp_simplify.config.word_lists import add_words
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings import bulk
from lsp_simplify.findings.document import Document
from lsp_simplify.findings.types import Finding

_HELP = "NUMBER: replace, NUMBERa: all in this file, Enter: skip, w: allow in the project, q: quit"


class Review:
    def __init__(self) -> None:
        self._allowed: set[tuple[Path, str]] = set()
        self._resolver = Resolver(complain=complain)
        self._over = False

    def of(self, source: Source, document: Document) -> list[bulk.Choice]:
        """What the writer accepts. Quitting, in any way, keeps what has been accepted so far."""
        findings, chosen = document.findings(), dict[int, bulk.Choice]()
        for index, located in enumerate(locate(source, findings)):
            finding = located.finding
            if self._over or finding.start in chosen or self._is_allowed(source, finding):
                continue
            print(f"\n{in_its_line(located)}", end="")
            if document.is_referred_to(finding):
                print("    This is a heading or a label: links or an interface may depend on it.")
            answer = self._ask(finding)
            if answer == "w":
                self._allow(source, finding)
            elif answer == "q":
                self._over = True
            elif answer:
                choice = finding, int(answer[0]) - 1
                later = findings[index:] if answer.endswith("a") else [finding]
                chosen |= {f.start: (f, n) for f, n in bulk.throughout(document, later, choice)}
        return list(chosen.values())

    def _ask(self, finding: Finding) -> str:
        numbers = "123456789"[: len(finding.substitutes)]
        for number, substitute in zip(numbers, finding.substitutes, strict=False):
            print(f"  {number}  {inert(substitute.title)} ({substitute.confidence:.0%})")
        answers = {"", "w", "q", *numbers, *(f"{number}a" for number in numbers)}
        try:
            while (answer := input(f"{_HELP}\n> ").strip().lower()) not in answers:
                pass
        except (EOFError, KeyboardInterrupt):
            print()
            return "q"
        return answer

    def _list(self, source: Source) -> Path:
        return self._resolver.project_list(Path(source.path).parent, Path.cwd())

    def _is_allowed(self, source: Source, finding: Finding) -> bool:
        return bool(self._allowed) and (self._list(source), finding.lemma) in self._allowed

    def _allow(self, source: Source, finding: Finding) -> None:
        try:
            add_words(file := self._list(source), [finding.lemma])
        except SimplifyError as error:
            complain(str(error))
        else:
            self._allowed.add((file, finding.lemma))
            print(inert(f"Added “{finding.lemma}” to {file}."))
