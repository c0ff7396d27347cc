"""A spot with its evidence so far, and its place in a block of the source."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsp_simplify.findings import fixes
from lsp_simplify.findings.reasons import reasons
from lsp_simplify.findings.types import Edit, Finding, Substitute
from lsp_simplify.prose.spans import ProseSpan
from lsp_simplify.ranking.ranker import Assessment, Ranked, Ranker
from lsp_simplify.settings import STAGES
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.stages.options import Option


class Rule(NamedTuple):
    """What a team's own settings say about a spot: it is hard, and these come first."""

    lemma: str
    model: Spot
    """The spot, in the case that a substitute should copy."""
    preferred: list[Option]


@dataclass(slots=True, eq=False)
class Case:
    """It lasts for as long as its sentence is unchanged."""

    spot: Spot
    evidence: Evidence = field(default_factory=Evidence)
    rule: Rule | None = None
    lemma: str = field(init=False)
    shortlisted: bool | None = None
    _assessment: Assessment | None = None
    # The verdict on the same word before its sentence was edited, and the evidence for it. It
    # stands until the models catch up, so that squiggles keep still while the writer types.
    _held: "tuple[Assessment, Evidence] | None" = None

    def __post_init__(self) -> None:
        named = self.rule or self.spot.entry
        self.lemma = named.lemma if named else self.spot.word.text

    def verdict(self, ranker: Ranker) -> tuple[Assessment, Evidence]:
        if self._held:
            return self._held
        if self._assessment is None:
            self._assessment = ranker.assess(self.spot, self.evidence)
        return self._assessment, self.evidence

    def lacks(self, stage: str) -> bool:
        return getattr(self.evidence, stage) is None

    def learn(self, stage: str, answer: Any) -> None:
        """Takes a stage's answer. None forgets the one that it gave."""
        setattr(self.evidence, stage, answer)
        self._assessment = None
        held = self._held[1] if self._held and answer is not None else Evidence()
        if not any(self.lacks(each) and getattr(held, each) for each in STAGES[1:]):
            self._held = None

    def follow(self, earlier: "Case", ranker: Ranker) -> None:
        if earlier._held or earlier.evidence != Evidence():
            self._held = earlier.verdict(ranker)


@dataclass(slots=True, eq=False)
class Mark:
    case: Case
    span: ProseSpan
    sentence_start: int
    start: int
    end: int
    written: "tuple[Assessment, bool, tuple[Substitute, ...]] | None" = None
    """The substitutes last worked out, and the assessment and spelling that they were for."""

    @classmethod
    def place(cls, case: Case, span: ProseSpan, sentence_start: int) -> "Mark":
        start, end = sentence_start + case.spot.start, sentence_start + case.spot.end
        return cls(case, span, sentence_start, *span.source_range(start, end))

    def is_plain(self, block: str) -> bool:
        """Whether the source has just these letters there, with no markup among them."""
        return block[self.start : self.end].split() == self.case.spot.text.split()

    def is_referred_to(self) -> bool:
        spot, start = self.case.spot, self.sentence_start
        return self.span.heading or self.span.is_label(start + spot.start, start + spot.end)

    def finding(
        self, offset: int, assessment: Assessment, substitutes: tuple[Substitute, ...]
    ) -> Finding:
        """Given its block's offset."""
        place = offset + self.start, offset + self.end, self.case.spot.text
        return Finding(
            *place, assessment.complexity, assessment.stage, substitutes, self.case.lemma
        )

    def substitutes(
        self,
        block: str,
        ranked: list[Ranked],
        evidence: Evidence,
        other_spelling: bool,
    ) -> tuple[Substitute, ...]:
        spot, rule, found = self.case.spot, self.case.rule, {}
        preferred = [Ranked(option, 1.0) for option in rule.preferred] if rule else []
        for index, (option, confidence) in enumerate(preferred + ranked):
            model = rule.model if rule else spot
            edits = fixes.sentence_edits(model, option, other_spelling)
            placed = [edit for each in edits if (edit := self._in_source(block, each))]
            if self.span.underlined and sum(len(e.text) - (e.end - e.start) for e in edits) > 0:
                continue
            if edits and len(placed) == len(edits) and edits[-1].text not in found:
                found[edits[-1].text] = Substitute(
                    edits[-1].text,
                    fixes.title(spot, edits),
                    confidence,
                    option.word.complexity,
                    ("preferred swap",) if index < len(preferred) else reasons(option, evidence),
                    tuple(placed),
                    option.entry.lemma,
                )
        return tuple(found.values())

    def _in_source(self, block: str, edit: Edit) -> Edit | None:
        """The edit, counted from this mark in the source; None if it would touch any markup."""
        offset = self.sentence_start
        start, end = self.span.source_range(offset + edit.start, offset + edit.end)
        if block[start:end].split() != self.case.spot.sentence[edit.start : edit.end].split():
            return None
        if re.search(r"  [\r\n]", block[start:end]):
            return None  # A line break in Markdown.
        return Edit(start - self.start, end - self.start, edit.text)
