"""Answers for benchmark rows: from the editor's own ranking, or from someone's file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lsp_simplify.checker import Checker
from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.rows import Row
from lsp_simplify.findings import fixes, policy
from lsp_simplify.findings.marks import Case
from lsp_simplify.levels import level_named
from lsp_simplify.stages.lexicon import Lexicon, Spot, load_lexicon
from lsp_simplify.words.detection import guess, prevailing
from lsp_simplify.words.languages import LANGUAGES, lacking
from lsp_simplify.words.tokens import sentences

MOST_SUBSTITUTES = 10


class Answer(NamedTuple):
    complexity: float
    substitutes: list[str]
    offered: list[str] | None = None
    """Those that make the editor's confidence cut."""
    flagged: bool | None = None
    """Whether the editor would flag the word, with this row as its document."""


def languages_of(rows: Sequence[Row], setting: str) -> list[str]:
    """Each row's own; else the setting; else the language that most of the rows are in."""
    unnamed = [guess(row.context) for row in rows if not row.language]
    default = prevailing(unnamed) if setting == "auto" else setting
    found = [row.language or default for row in rows]
    for language in set(found):
        if language not in LANGUAGES:
            raise SimplifyError("the rows are in none of the ten languages; give --language")
        if lacking(language):
            raise SimplifyError(lacking(language))
    return found


def locate(lexicon: Lexicon, context: str, target: str) -> Spot:
    """The target's first use as a whole word, in its own sentence. If it has none, it alone."""
    whole = rf"(?<!\w){re.escape(target)}(?!\w)"
    match = re.search(whole, context) or re.search(whole, context, re.IGNORECASE)
    # Japanese has no spaces, and Sinhala's vowel signs are not letters to `re`.
    match = match or (None if target.isascii() else re.search(re.escape(target), context))
    for start, sentence in sentences(context):
        if match and start <= match.start() and match.end() <= start + len(sentence):
            return lexicon.spot(sentence, match.start() - start, match.end() - start)
    return lexicon.spot(target, 0, len(target))


def spots_of(rows: Sequence[Row], setting: str) -> list[Spot]:
    return [
        locate(load_lexicon(language), row.context, row.target)
        for row, language in zip(rows, languages_of(rows, setting), strict=True)
    ]


def _narrowed(spot: Spot) -> Spot:
    """A target may come with an ending or an article. The editor would mark the word inside it."""
    if spot.readings or not spot.lexicon.grammar.cautious:
        return spot
    scanned = spot.lexicon.scan(spot.sentence, 0).spots
    inside = [each for each in scanned if spot.start <= each.start and each.end <= spot.end]
    return max(inside, key=lambda each: (bool(each.grade), each.word.complexity), default=spot)


def predict(checker: Checker, rows: Sequence[Row], substitutes: bool) -> list[Answer]:
    ranker, level = checker.ranker, level_named(checker.settings.level)
    targets = spots_of(rows, checker.settings.language)
    cases = [Case(_narrowed(spot)) for spot in targets]
    checker.refine(cases, substitutes)
    if not substitutes:
        return [Answer(ranker.complexity(case.spot, case.evidence), []) for case in cases]
    answers = []
    for row, target, case in zip(rows, targets, cases, strict=True):
        (assessment, _), spot = case.verdict(ranker), case.spot
        other_spelling = spot.lexicon.scan(row.context, 1).other_spelling > 0
        before = spot.sentence[target.start : spot.start].lower()
        after = spot.sentence[spot.end : target.end]
        ranked, offered = (
            [
                before + fixes.spelled(spot.lexicon, o.word.text, o.tag, other_spelling) + after
                for o, _ in group
            ]
            for group in (assessment.ranked, policy.offered(assessment, level))
        )
        answers.append(Answer(assessment.complexity, ranked[:MOST_SUBSTITUTES], offered))
    return answers


def with_flags(checker: Checker, rows: Sequence[Row], answers: Sequence[Answer]) -> list[Answer]:
    languages = languages_of(rows, checker.settings.language)
    texts = [
        (row.context, "text", replace(checker.settings, language=language))
        for row, language in zip(rows, languages, strict=True)
    ]
    checked = [document.findings() for document in checker.documents(texts)]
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
