"""A document through its versions. Only sentences that changed are ever scored again."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lsp_simplify.findings import policy
from lsp_simplify.findings.allowed import allowed
from lsp_simplify.findings.marks import Case, Mark
from lsp_simplify.findings.reasons import definition
from lsp_simplify.findings.team import team_words
from lsp_simplify.findings.types import Edit, Explanation, Finding
from lsp_simplify.prose.formats import BlockReader, format_named
from lsp_simplify.prose.spans import OPAQUE, ProseSpan
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.settings import LEVELS, Settings
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.words import layout
from lsp_simplify.words.tokens import sentences


class _Sentence(NamedTuple):
    cases: list[Case]
    words: int
    other_spelling: int


class _Block(NamedTuple):
    text: str
    spans: list[ProseSpan]
    sentences: dict[str, _Sentence]
    marks: list[Mark]
    lemmas: list[str]
    words: int
    other_spelling: int


class Document:
    def __init__(self, ranker: Ranker, settings: Settings, format: str) -> None:
        self.ranker = ranker
        self.settings = settings
        self._team = team_words(ranker.lexicon, settings)
        self._allowed = allowed(frozenset(settings.allow))
        self._thresholds = ranker.weights.levels
        self._reader = BlockReader(format_named(format))
        self._blocks: list[tuple[int, _Block]] = []
        self.uses: Counter[str] = Counter()
        """How often each word that may be hard is used, by lemma."""
        self.length = 0
        self._other_spelling = False

    def adopt(self, settings: Settings) -> bool:
        """Takes settings that need nothing scored again. False if these would."""
        if replace(settings, allow=self.settings.allow) != self.settings:
            return False
        self.settings, self._allowed = settings, allowed(frozenset(settings.allow))
        return True

    def update(self, text: str) -> None:
        read = self._reader.read(text)
        known = {block.text: block for _, block in self._blocks}
        texts = {block for _, block, _ in read}
        earlier = {s: v for t, b in known.items() if t not in texts for s, v in b.sentences.items()}
        scanned: dict[str, _Sentence] = {}
        for _, block, spans in read:
            if block not in known:
                known[block] = self._read_block(block, spans, earlier, scanned)
        self._blocks = [(offset, known[block]) for offset, block, _ in read]
        self._hold_verdicts(earlier, scanned)
        self.uses = Counter([lemma for _, block in self._blocks for lemma in block.lemmas])
        self.length = sum(block.words for _, block in self._blocks)
        self._other_spelling = sum(block.other_spelling for _, block in self._blocks) > 0

    def findings(self) -> list[Finding]:
        found = []
        for offset, block, mark in self._marks():
            assessment, evidence = mark.case.verdict(self.ranker)
            if not self._is_hard(mark.case, assessment.complexity):
                continue
            written = mark.written
            if not written or written[0] is not assessment or written[1] != self._other_spelling:
                ranked = policy.offered(assessment, self.settings.level)
                substitutes = mark.substitutes(
                    block.text, ranked, evidence, self.ranker.lexicon, self._other_spelling
                )
                written = mark.written = assessment, self._other_spelling, substitutes
            if written[2] or self.settings.mark_all or mark.case.rule:
                found.append(mark.finding(offset, assessment, written[2]))
        return found

    def waiting_for(self, stage: str) -> list[tuple[int, Case]]:
        """The cases that a stage could still decide, each with its offset."""
        return [
            (offset + mark.start, mark.case)
            for offset, _, mark in self._marks()
            if mark.case.lacks(stage) and self._is_shortlisted(mark.case)
        ]

    def forget(self, stage: str) -> None:
        for _, block in self._blocks:
            for mark in block.marks:
                mark.case.learn(stage, None)

    def explain(self, offset: int) -> Explanation | None:
        """About the word at an offset, flagged or not."""
        if not (found := self._at(offset)):
            return None
        start, block, scanned = found
        mark = scanned or self._any_word(block, offset - start)
        if mark is None:
            return None
        case, spot, lexicon = mark.case, mark.case.spot, self.ranker.lexicon
        assessment, evidence = case.verdict(self.ranker)
        hard_for = tuple(
            level
            for level in LEVELS
            if case.rule or policy.is_hard(spot, assessment.complexity, level, self._thresholds)
        )
        ranked = policy.plausible(assessment) if hard_for and not spot.is_name else []
        substitutes = mark.substitutes(block.text, ranked, evidence, lexicon, self._other_spelling)
        if self.settings.level not in hard_for:
            left_alone = ""
        elif scanned is None:
            left_alone = (
                "it is a name, a quotation, part of a fixed expression, or not a known word"
            )
        elif why := self._excuse(start, mark):
            left_alone = why
        elif not (
            self.settings.mark_all or case.rule or policy.offered(assessment, self.settings.level)
        ):
            left_alone = "no simpler word is sure to fit here"
        else:
            left_alone = ""
        return Explanation(
            mark.finding(start, assessment, substitutes),
            hard_for,
            spot.word.zipf,
            spot.word.cefr if spot.readings else "",
            bool(spot.word.flags & layout.CEFR_ESTIMATED),
            "" if spot.is_name else definition(lexicon, spot, assessment),
            left_alone,
        )

    def words(self) -> Iterator[tuple[int, int, float]]:
        """The start, end and complexity of every word of prose, in order."""
        lexicon = self.ranker.lexicon
        for offset, block in self._blocks:
            for span in block.spans:
                marks = [mark for mark in block.marks if mark.span is span]
                for first, sentence in sentences(span.text):
                    tokens = lexicon.tokenize(sentence)
                    for index, token in enumerate(tokens):
                        if not token.text[:1].isalpha() or OPAQUE in token.text:
                            continue
                        start, end = span.source_range(first + token.start, first + token.end)
                        if mark := next((m for m in marks if m.start <= start < m.end), None):
                            complexity = mark.case.verdict(self.ranker)[0].complexity
                        else:
                            spot = lexicon.spot_of(sentence, tokens, index, index + 1)
                            complexity = self.ranker.complexity(spot, Evidence())
                        yield offset + start, offset + end, complexity

    def is_referred_to(self, finding: Finding) -> bool:
        """Whether it is in a heading, which links point at, or a label that an interface shows."""
        found = self._at(finding.start)
        return bool(found and found[2] and found[2].is_referred_to())

    def ignore_edit(self, text: str, finding: Finding) -> Edit | None:
        """Inserts a comment that switches the finding off, where the format allows one."""
        insertion = self._reader.ignore_here(text, finding.start)
        return Edit(insertion[0], *insertion) if insertion else None

    def fixable(self) -> Iterator[Case]:
        """What the lexicon would flag if the document had no terms of its own."""
        for case in (mark.case for _, block in self._blocks for mark in block.marks):
            if not (case.rule or case in self._allowed):
                assessment, _ = case.verdict(self.ranker)
                if self._is_hard(case, assessment.complexity) and self._is_shortlisted(case):
                    yield case

    def _at(self, offset: int) -> tuple[int, _Block, Mark | None] | None:
        index = bisect_right(self._blocks, offset, key=lambda each: each[0]) - 1
        if index < 0:
            return None
        start, block = self._blocks[index]
        marks = (mark for mark in block.marks if mark.start <= offset - start < mark.end)
        return start, block, next(marks, None)

    def _marks(self) -> Iterator[tuple[int, _Block, Mark]]:
        for offset, block in self._blocks:
            for mark in block.marks:
                if not self._excuse(offset, mark):
                    yield offset, block, mark

    def _excuse(self, offset: int, mark: Mark) -> str:
        """Why a mark is not flagged, however hard its word is; empty if nothing excuses it."""
        case, silenced = mark.case, self._reader.silenced
        if not case.rule and policy.is_term(case.spot, self.uses[case.lemma], self.length):
            return "this document uses it as a term"
        if self.settings.allow and case in self._allowed:
            return "a word list allows it"
        if silenced:
            index = bisect_right(silenced, offset + mark.start, key=lambda each: each[0]) - 1
            if index >= 0 and offset + mark.start < silenced[index][1]:
                return "a comment switches checks off here"
        return ""

    def _is_hard(self, case: Case, complexity: float) -> bool:
        level = self.settings.level
        return bool(case.rule) or policy.is_hard(case.spot, complexity, level, self._thresholds)

    def _is_shortlisted(self, case: Case) -> bool:
        if case.shortlisted is None:
            complexity, ranked, _ = self.ranker.assess(case.spot, Evidence())
            fixable = any(each.confidence >= policy.SHORTLIST_CONFIDENCE for each in ranked)
            near = self._is_hard(case, complexity + policy.SHORTLIST_COMPLEXITY_MARGIN)
            case.shortlisted = near and (fixable or self.settings.mark_all)
        return case.shortlisted

    def _read_block(
        self,
        text: str,
        spans: list[ProseSpan],
        earlier: dict[str, _Sentence],
        scanned: dict[str, _Sentence],
    ) -> _Block:
        least = self._thresholds[self.settings.level] - 2 * policy.SHORTLIST_COMPLEXITY_MARGIN
        own, marks, words, spelling = {}, [], 0, 0
        for span in spans:
            if span.quoted and not self.settings.quotes:
                continue
            for start, sentence in sentences(span.text):
                if (read := scanned.get(sentence) or earlier.get(sentence)) is None:
                    spots, *counts = self.ranker.lexicon.scan(sentence, least)
                    read = _Sentence(self._team.cases(sentence, spots), *counts)
                own[sentence] = scanned[sentence] = read
                marks += [Mark.place(case, span, start) for case in read.cases]
                words += read.words
                spelling += read.other_spelling
        marks = [mark for mark in marks if mark.is_plain(text)]
        return _Block(text, spans, own, marks, [m.case.lemma for m in marks], words, spelling)

    def _hold_verdicts(self, earlier: dict[str, _Sentence], now: dict[str, _Sentence]) -> None:
        """Pairs the words of sentences that have gone with the same words in new ones."""
        gone: dict[str, list[Case]] = defaultdict(list)
        for case in (c for s, read in earlier.items() if s not in now for c in read.cases):
            gone[case.spot.word.text].append(case)
        for case in (c for s, read in now.items() if s not in earlier for c in read.cases):
            if (same := gone.get(case.spot.word.text)) and self._is_shortlisted(case):
                case.follow(same.pop(0), self.ranker)

    def _any_word(self, block: _Block, offset: int) -> Mark | None:
        for span in block.spans:
            if (inside := span.offset_at(offset)) is not None:
                start, sentence = [each for each in sentences(span.text) if each[0] <= inside][-1]
                if spot := self.ranker.lexicon.spot_at(sentence, inside - start):
                    return Mark.place(Case(spot), span, start)
        return None
