"""Answers for benchmark rows: from the editor's own ranking, or from someone's file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lsp_simplify.checker import Checker
from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.rows import Row
from lsp_simplify.findings import fixes, policy
from lsp_simplify.findings.marks import Case
from lsp_simplify.settings import LANGUAGES
from lsp_simplify.stages.lexicon import Lexicon, Spot
from lsp_simplify.words.tokens import sentences

_MOST_SUBSTITUTES = 10


class Answer(NamedTuple):
    complexity: float
    substitutes: list[str]
    offered: list[str] | None = None
    """Those that make the editor's confidence cut."""
    flagged: bool | None = None
    """Whether the editor would flag the word, with this row as its document."""


def require_pack(rows: Sequence[Row], language: str) -> None:
    for row in rows:
        if row.language and row.language != language:
            raise SimplifyError(
                f"{row.place}: there is no {LANGUAGES[row.language]} pack; "
                f"keep to the {LANGUAGES[language]} rows (`evaluate --language {language}` does)"
            )


def locate(lexicon: Lexicon, context: str, target: str) -> Spot:
    """The target's first use as a whole word, in its own sentence. If it has none, it alone."""
    whole = rf"(?<!\w){re.escape(target)}(?!\w)"
    match = re.search(whole, context) or re.search(whole, context, re.IGNORECASE)
    for start, sentence in sentences(context):
        if match and start <= match.start() and match.end() <= start + len(sentence):
            return lexicon.spot(sentence, match.start() - start, match.end() - start)
    return lexicon.spot(target, 0, len(target))


def predict(checker: Checker, rows: Sequence[Row], substitutes: bool) -> list[Answer]:
    ranker, lexicon = checker.ranker, checker.ranker.lexicon
    cases = [Case(locate(lexicon, row.context, row.target)) for row in rows]
    checker.refine(cases, substitutes)
    if not substitutes:
        return [Answer(ranker.complexity(case.spot, case.evidence), []) for case in cases]
    answers = []
    for row, case in zip(rows, cases, strict=True):
        assessment, _ = case.verdict(ranker)
        other_spelling = lexicon.scan(row.context, 1).other_spelling > 0
        ranked, offered = (
            [fixes.spelled(lexicon, each.option.word.text, other_spelling) for each in group]
            for group in (assessment.ranked, policy.offered(assessment, checker.settings.level))
        )
        answers.append(Answer(assessment.complexity, ranked[:_MOST_SUBSTITUTES], offered))
    return answers


def with_flags(checker: Checker, rows: Sequence[Row], answers: Sequence[Answer]) -> list[Answer]:
    checked = checker.check_all([(row.context, "text") for row in rows])
    return [
        answer._replace(
            flagged=any(f" {row.target} ".lower() in f" {f.word} ".lower() for f in found)
        )
        for row, answer, found in zip(rows, answers, checked, strict=True)
    ]


def from_file(
    gold: Sequence[Row], theirs: Sequence[Row], task: str, path: str, language: str | None
) -> list[Answer]:
    """Their answer to each gold row in the language, in whatever order their file has them."""
    waiting: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in reversed(theirs):
        waiting[row.context, row.target].append(row)
    answers = []
    for row in (row for row in gold if row.is_in(language)):
        if not waiting[row.context, row.target]:
            raise SimplifyError(f"{path} has no row for {row.target!r} ({row.place})")
        found = waiting[row.context, row.target].pop()
        if task == "lcp" and found.score is None:
            raise SimplifyError(f"{found.place}: no score")
        answers.append(Answer(found.score or 0.0, found.substitutes))
    return answers
