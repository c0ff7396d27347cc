"""What a finding says, in the editor and on the command line alike."""

from lsp_simplify.findings.types import Finding

READERS = {"learner": "learners", "general": "general readers", "expert": "expert readers"}
_SHOWN = 3


def readers(level: str) -> str:
    return READERS.get(level) or f"{level.partition(':')[0]} readers"


def message(finding: Finding, level: str) -> str:
    word = " ".join(finding.word.split())
    problem = f"“{word}” may be hard for {readers(level)}."
    simpler = ", ".join([substitute.text for substitute in finding.substitutes[:_SHOWN]])
    return f"{problem} Simpler: {simpler}." if simpler else problem
