"""A document through its versions: its findings, and what there is to say about any word."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from lsp_simplify import limits
from lsp_simplify.findings import policy
from lsp_simplify.findings.allowed import allowed
from lsp_simplify.findings.marks import Case, Mark
from lsp_simplify.findings.reasons import definition
from lsp_simplify.findings.scanned import Block, ScannedText
from lsp_simplify.findings.types import Edit, Explanation, Finding
from lsp_simplify.levels import LEVELS, Level, level_named
from lsp_simplify.prose.formats import BlockReader, format_named
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.settings import Settings
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.words import layout


class Document:
    def __init__(self, ranker: Ranker, settings: Settings, format: str) -> None:
        self.ranker = ranker
        self.settings = settings
        self._allowed = allowed(frozenset(settings.allow))
        self.level = level_named(settings.level)
        self._reader = BlockReader(format_named(format))
        # With a method here, a closed document would wait for the garbage collector.
        least = partial(_least_marked, ranker, self.level)
        self._text = ScannedText(self._reader, format, settings, least)
        self.refusal: limits.OverLimit | None = None
        """Which limit the text is over, if any. Then it has no findings."""
        self.uses: Counter[str] = Counter()
        """How often each word that may be hard is used, by lemma."""
        self.length = 0
        self._other_spelling = self._specialist = False
        self._shortlist: list[tuple[int, Block, Mark]] | None = None

    @property
    def language(self) -> str:
        """Its main language, which may be none of ours."""
        return self._text.language.main

    @property
    def languages(self) -> set[str]:
        """All of ours that it has had paragraphs in."""
        return self._text.languages

    def least_hard(self) -> float:
        """Below this complexity, no word of it is hard at any level."""
        levels = [self.ranker.weights(each).levels for each in self.languages]
        return min((min(*each.values(), self.level.threshold(each)) for each in levels), default=1)

    def adopt(self, settings: Settings) -> bool:
        """Takes settings that need nothing scored again. False if these would."""
        if replace(settings, allow=self.settings.allow) != self.settings:
            return False
        self.settings, self._allowed = settings, allowed(frozenset(settings.allow))
        self._shortlist = None
        return True

    def update(self, text: str) -> None:
        self._shortlist = None
        try:
            limits.check_size(text)
            followers, self.refusal = self._text.update(text), None
        except limits.OverLimit as refusal:
            followers, self.refusal = self._text.update(""), refusal
        for case, earlier in followers:
            if self._is_shortlisted(case):
                case.follow(earlier, self.ranker)
        blocks = [block for _, block in self._text.blocks]
        self.uses = Counter(chain.from_iterable(block.lemmas for block in blocks))
        self._specialist = policy.is_specialist([term for block in blocks for term in block.terms])
        self.length = sum(block.words for block in blocks)
        self._other_spelling = sum(block.other_spelling for block in blocks) > 0
        if self.uses.total() > limits.HARD_WORDS:
            marks = ((at, mark) for at, block in self._text.blocks for mark in block.marks)
            if sum(not self._excuse(*each) for each in marks) > limits.HARD_WORDS:
                self.refusal = limits.OverLimit(limits.HARD_WORDS, "hard words; split it")

    def findings(self) -> list[Finding]:
        found = []
        for offset, block, mark in self._marks():
            assessment, evidence = mark.case.verdict(self.ranker)
            if not self._is_hard(mark.case, assessment.complexity):
                continue
            written = mark.written
            if not written or written[0] is not assessment or written[1] != self._other_spelling:
                ranked = policy.offered(assessment, self.level)
                substitutes = mark.substitutes(block.text, ranked, evidence, self._other_spelling)
                written = mark.written = assessment, self._other_spelling, substitutes
            if written[2] or self.settings.mark_all or mark.case.rule:
                found.append(mark.finding(offset, assessment, written[2]))
        return found

    def waiting_for(self, stage: str, languages: Container[str]) -> list[tuple[int, Case]]:
        """The cases in these languages that a stage could still decide, each with its offset."""
        return [
            (offset + mark.start, mark.case)
            for offset, _, mark in self._marks()
            if mark.case.lacks(stage) and mark.case.spot.lexicon.language in languages
        ]

    def forget(self, stage: str, languages: Container[str]) -> None:
        for _, block in self._text.blocks:
            for mark in block.marks:
                if mark.case.spot.lexicon.language in languages:
                    mark.case.learn(stage, None)

    def explain(self, offset: int) -> Explanation | None:
        """About the word at an offset, flagged or not."""
        if not (found := self._text.at(offset)):
            return None
        start, block, scanned = found
        mark = scanned or block.any_word(offset - start)
        if mark is None:
            return None
        case, spot = mark.case, mark.case.spot
        assessment, evidence = case.verdict(self.ranker)
        hard_for = tuple(
            level.name
            for level in dict.fromkeys([*map(level_named, LEVELS), self.level])
            if self._is_hard(case, assessment.complexity, level)
        )
        offered = policy.offered(assessment, self.level)
        ranked = (offered or policy.plausible(assessment)) if hard_for and not spot.is_name else []
        substitutes = mark.substitutes(block.text, ranked, evidence, self._other_spelling)
        if self.settings.level not in hard_for:
            left_alone = ""
        elif scanned is None:
            left_alone = (
                "it is a name, a quotation, part of a fixed expression, or not a known word"
            )
        elif why := self._excuse(start, mark):
            left_alone = why
        elif not (self.settings.mark_all or case.rule or offered):
            left_alone = "no simpler word is sure to fit here"
        else:
            left_alone = ""
        return Explanation(
            mark.finding(start, assessment, substitutes),
            hard_for,
            spot.word.zipf,
            spot.word.cefr if spot.readings else "",
            bool(spot.word.flags & layout.CEFR_ESTIMATED),
            "" if spot.is_name else definition(spot, assessment),
            left_alone,
            bool(spot.readings) and not spot.is_name,
        )

    def words(self) -> Iterator[tuple[int, int, float]]:
        """The start, end and complexity of every word of prose, in order."""
        plain: dict[object, float] = {}  # In lower case, a word scores the same in any sentence.
        for offset, block in self._text.blocks:
            for span, first, sentence, lexicon in block.places:
                tokens = lexicon.tokenize(sentence)
                for index, token in enumerate(tokens):
                    if not token.text[:1].isalpha() or OPAQUE in token.text:
                        continue
                    start, end = span.source_range(first + token.start, first + token.end)
                    word = sentence[token.start : token.end]
                    if mark := block.mark_at(start):
                        complexity = self.ranker.complexity(mark.case.spot, mark.case.evidence)
                    elif (complexity := plain.get((lexicon, word), -1)) < 0:
                        spot = lexicon.spot_of(sentence, tokens, index, index + 1)
                        complexity = self.ranker.complexity(spot, Evidence())
                        if word == word.lower():
                            plain[lexicon, word] = complexity
                    yield offset + start, offset + end, complexity

    def is_referred_to(self, finding: Finding) -> bool:
        """Whether it is in a heading, which links point at, or a label that an interface shows."""
        found = self._text.at(finding.start)
        return bool(found and found[2] and found[2].is_referred_to())

    def ignore_edit(self, text: str, finding: Finding) -> Edit | None:
        """Inserts a comment that switches the finding off, where the format allows one."""
        insertion = self._reader.ignore_here(text, finding.start)
        return Edit(insertion[0], *insertion) if insertion else None

    def fixable(self) -> Iterator[Case]:
        """What the lexicon would flag if the document had no terms of its own."""
        for case in (mark.case for _, block in self._text.blocks for mark in block.marks):
            if not (case.rule or case in self._allowed):
                assessment, _ = case.verdict(self.ranker)
                if self._is_hard(case, assessment.complexity) and self._is_shortlisted(case):
                    yield case

    def _marks(self) -> list[tuple[int, Block, Mark]]:
        """Those that may earn a flag. The models' answers never change which they are."""
        if self._shortlist is None:
            self._shortlist = [
                (offset, block, mark)
                for offset, block in (() if self.refusal else self._text.blocks)
                for mark in block.marks
                # Many are soon known to be hopeless, and a keystroke visits them all.
                if mark.case.shortlisted is not False
                and not self._excuse(offset, mark)
                and self._is_shortlisted(mark.case)
            ]
        return self._shortlist

    def _excuse(self, offset: int, mark: Mark) -> str:
        """Why a mark is not flagged, however hard its word is; empty if nothing excuses it."""
        case, silenced = mark.case, self._reader.silenced
        if not case.rule and policy.is_term(
            case.spot, self.uses[case.lemma], self.length, self._specialist
        ):
            return "this document uses it as a term"
        if self.settings.allow and case in self._allowed:
            return "a word list allows it"
        if silenced:
            index = bisect_right(silenced, offset + mark.start, key=lambda each: each[0]) - 1
            if index >= 0 and offset + mark.start < silenced[index][1]:
                return "a comment switches checks off here"
        return ""

    def _is_hard(self, case: Case, complexity: float, level: Level | None = None) -> bool:
        thresholds = self.ranker.weights(case.spot.lexicon.language).levels
        level = level or self.level
        return bool(case.rule) or policy.is_hard(case.spot, complexity, level, thresholds)

    def _is_shortlisted(self, case: Case) -> bool:
        """Whether the lexicon's verdict leaves it any chance of a flag."""
        if case.shortlisted is None:
            complexity = self.ranker.complexity(case.spot, Evidence())
            case.shortlisted = self._is_hard(
                case, complexity + policy.SHORTLIST_COMPLEXITY_MARGIN
            ) and (
                bool(case.rule)
                or self.settings.mark_all
                or policy.is_promising(case.verdict(self.ranker)[0])
            )
        return case.shortlisted


def _least_marked(ranker: Ranker, level: Level, language: str) -> float:
    return level.threshold(ranker.weights(language).levels) - 2 * policy.SHORTLIST_COMPLEXITY_MARGIN
