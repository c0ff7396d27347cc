"""What a language must say, beside its pack, for a swap to stay grammatical."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from lsp_simplify.words.english import English


class Swap(NamedTuple):
    """A substitute in its place. All words are in lower case."""

    before: Sequence[str]
    text: str
    after: Sequence[str]
    tag: str
    forms: Mapping[str, str]


class Grammar(Protocol):
    minor_words: frozenset[str]
    """Words that stay in lower case in a title."""

    word_for_or: str

    def fits(self, swap: Swap) -> bool:
        """False if no mending could make the swap grammatical."""

    def mend(self, swap: Swap) -> tuple[list[str], str]:
        """New text for the last few words before ("" drops one), and for the substitute."""

    def frame(self, before: Sequence[str], after: Sequence[str]) -> list[bool]:
        """Facts about a word's neighbours that bear on whether another word can go there."""


GRAMMARS: dict[str, Grammar] = {"en": English()}
