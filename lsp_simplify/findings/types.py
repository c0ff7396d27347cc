"""What the core gives back. Offsets count characters of the source text, from 0."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits must be in order, and must not overlap."""
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


class Substitute(NamedTuple):
    text: str
    """In the case, form and spelling that it would have in the document."""
    title: str
    """All that the fix changes: `an arduous → a hard`."""
    confidence: float
    complexity: float
    reasons: tuple[str, ...]
    relative_edits: tuple[Edit, ...]
    """Counted from the start of the finding. `Finding.edits` places them."""
    lemma: str = ""


class Finding(NamedTuple):
    """A word or phrase that is hard for the reader."""

    start: int
    end: int
    word: str
    complexity: float
    stage: str
    substitutes: tuple[Substitute, ...]
    lemma: str = ""
    """The word's dictionary form, as a word list would have it."""

    @property
    def suggestions(self) -> list[str]:
        return [substitute.text for substitute in self.substitutes]

    def edits(self, choice: int = 0) -> list[Edit]:
        """The edits that put a substitute in, in document order."""
        return [
            Edit(self.start + start, self.start + end, text)
            for start, end, text in self.substitutes[choice].relative_edits
        ]

    def apply(self, text: str, choice: int = 0) -> str:
        """The text that this was found in, with a substitute put in."""
        return apply_edits(text, self.edits(choice))


class Explanation(NamedTuple):
    """All that is known about any word, flagged or not."""

    finding: Finding
    hard_for: tuple[str, ...]
    """Reader levels."""
    zipf: float
    """The logarithm of its uses in a billion words."""
    cefr: str
    cefr_estimated: bool
    definition: str
    left_alone: str
    """Why a word that is hard at the reader's level is not flagged; empty if it is, or is easy."""
    known: bool = False
    """Whether it is an ordinary word that the pack has: not a name, a slip or jargon."""
