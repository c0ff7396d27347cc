"""What the report says about a document. Every verdict is the document's own, as in the editor."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import mode
from typing import NamedTuple

from lsp_simplify.findings.document import Document
from lsp_simplify.findings.types import Explanation, Finding
from lsp_simplify.levels import LEVELS
from lsp_simplify.prose.lines import Lines
from lsp_simplify.settings import Settings


class Simpler(NamedTuple):
    text: str
    complexity: float
    confidence: float
    reasons: tuple[str, ...]


class Card(NamedTuple):
    """What hover shows. It is rounded, so that most uses of a word share one."""

    word: str
    complexity: float
    band: int
    """The number of reader levels that the word is hard for."""
    hard: bool
    """At the file's own level."""
    flagged: bool
    definition: str
    left_alone: str
    simpler: tuple[Simpler, ...]
    known: bool


class HotWord(NamedTuple):
    """A word or phrase that is hard at some level. Its line and column count from 1."""

    start: int
    end: int
    line: int
    column: int
    card: Card


class Heat(NamedTuple):
    name: str
    text: str
    settings: Settings
    language: str
    word_starts: list[int]
    hot: list[HotWord]

    @property
    def words(self) -> int:
        return len(self.word_starts)

    @property
    def hard(self) -> int:
        return sum(word.card.hard for word in self.hot)

    @property
    def findings(self) -> int:
        return sum(word.card.flagged for word in self.hot)

    @property
    def difficulty(self) -> float:
        return percent(self.hard, self.words)


class HardWord(NamedTuple):
    word: str
    complexity: float
    uses: int
    simpler: str
    """The commonest first substitute of its findings; empty if it has none."""


def percent(hard: int, words: int) -> float:
    return 100 * hard / max(words, 1)


def measure(name: str, text: str, document: Document) -> Heat:
    settings, words = document.settings, _whole_words(text, document)
    findings = {finding.start: finding for finding in document.findings()}
    least = document.least_hard()
    # Explaining is the slow part, and most words are too easy to need it.
    starts = {start for start, _, complexity in words if complexity >= least} | findings.keys()
    lines, hot = Lines(text), list[HotWord]()
    for start in sorted(starts):
        explanation = document.explain(start)
        if explanation is None or not (explanation.hard_for or start in findings):
            continue
        finding = findings.get(start) or explanation.finding
        if hot and finding.start < hot[-1].end:
            continue  # A later word of the same phrase.
        line, column = lines.position(finding.start)
        card = _card(finding, explanation, document, flagged=start in findings)
        hot.append(HotWord(finding.start, finding.end, line + 1, column + 1, card))
    word_starts = [start for start, _, _ in words]
    return Heat(name, text, settings, document.language, word_starts, _less_names(text, hot))


def ranked(heats: Iterable[Heat]) -> list[Heat]:
    return sorted(heats, key=lambda heat: (-heat.difficulty, -heat.findings, heat.name))


def hardest_words(heats: Iterable[Heat]) -> list[HardWord]:
    """Less those that the pack lacks: typing slips and jargon would fill the top of the list."""
    uses: dict[str, list[Card]] = defaultdict(list)
    for card in (word.card for heat in heats for word in heat.hot):
        if card.flagged or (card.hard and card.known):
            uses[card.word].append(card)
    found = []
    for word, cards in uses.items():
        firsts = [card.simpler[0].text for card in cards if card.flagged and card.simpler]
        complexity = max(card.complexity for card in cards)
        first = mode(firsts or [""])
        first = first.lower() if word.islower() else first
        found.append(HardWord(word, complexity, len(cards), first))
    return sorted(found, key=lambda each: (-each.complexity, -each.uses, each.word))


def _whole_words(text: str, document: Document) -> list[tuple[int, int, float]]:
    """A contraction counts as one easy word. Its halves, `wo` and `n't`, score as rare ones."""
    words: list[tuple[int, int, float]] = []
    for start, end, complexity in document.words():
        if words and words[-1][1] == start and {"'", "’"} & set(text[start:end]):
            words[-1] = words[-1][0], end, 0.0
        else:
            words.append((start, end, complexity))
    return words


def _less_names(text: str, hot: list[HotWord]) -> list[HotWord]:
    """A name scores as a rare word, but makes no text hard. It has a capital and is not known."""
    # Names are gathered first, as one that opens a sentence passes for a common word there.
    names = {text[w.start : w.end] for w in hot if text[w.start].isupper() and not w.card.known}
    return [word for word in hot if word.card.flagged or text[word.start : word.end] not in names]


def _card(finding: Finding, explanation: Explanation, document: Document, flagged: bool) -> Card:
    level, word = document.level, " ".join(finding.word.split())
    return Card(
        word if document.language == "de" else word.lower(),  # A German noun keeps its capital.
        round(finding.complexity, 2),
        max(len({*explanation.hard_for} & {*LEVELS}), (LEVELS.index(level.base) + 1) * flagged),
        flagged or level.name in explanation.hard_for,
        flagged,
        explanation.definition,
        explanation.left_alone,
        tuple(
            Simpler(each.text, round(each.complexity, 2), round(each.confidence, 2), each.reasons)
            for each in finding.substitutes
        ),
        explanation.known,
    )
