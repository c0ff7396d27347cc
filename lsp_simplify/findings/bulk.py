"""Many fixes at once. Nobody looks at each, so headings and interface labels are left alone."""

from collections.abc import Iterable, Sequence

from lsp_simplify.findings.document import Document
from lsp_simplify.findings.types import Edit, Finding

CONFIDENT = 0.85

Choice = tuple[Finding, int]
"""A finding, and the index of one of its substitutes."""


def confident(document: Document, least: float = CONFIDENT) -> list[Choice]:
    return [
        (finding, 0)
        for finding in document.findings()
        if finding.substitutes
        and finding.substitutes[0].confidence >= least
        and not document.is_referred_to(finding)
    ]


def throughout(document: Document, findings: Sequence[Finding], chosen: Choice) -> list[Choice]:
    """The chosen fix, and the same substitute wherever else it is offered for that word."""
    first, index = chosen
    return [
        (finding, choice)
        for finding in findings
        if finding.lemma == first.lemma
        and (finding.start == first.start or not document.is_referred_to(finding))
        for choice in _offering(finding, first.substitutes[index].lemma)[:1]
    ]


def edits_for(choices: Iterable[Choice]) -> list[Edit]:
    """In order. A fix that reaches back into the one before it is dropped whole."""
    edits: list[Edit] = []
    for finding, choice in sorted(choices, key=lambda each: each[0].start):
        own = finding.edits(choice)
        if not edits or edits[-1].end <= own[0].start:
            edits += own
    return edits


def _offering(finding: Finding, lemma: str) -> list[int]:
    return [index for index, each in enumerate(finding.substitutes) if each.lemma == lemma]
