"""Every lemma and word form that goes into a pack, before anything is learned about them."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from lsp_simplify.training.corpora import read_lines
from lsp_simplify.training.pack.sources import Sources
from lsp_simplify.training.pack.wordnet import Key, Synset
from lsp_simplify.words import layout


@dataclass(eq=False)
class Lemma:
    text: str
    pos: str
    forms: dict[str, list[str]]
    senses: list[Synset]
    zipf: float  # Of all its forms together.
    grade: str = ""
    labelled: list[list[str]] = field(default_factory=list)
    companions: Counter[str] = field(default_factory=Counter)
    """What the labelled list gives beside it, as substitutes for other words."""


Priors = dict[str, list[tuple[Lemma, str, float]]]
"""For each form: its lemmas and tags, and how often it is each."""


class Lexicon(ABC):
    zipf: Callable[[str], float]
    words: list[str]
    tags: list[str]
    fixed: set[str]

    def __init__(self, sources: Sources) -> None:
        self.sources, self.recipe = sources, sources.recipe
        self.lemmas: dict[Key, Lemma] = {}
        self.readings: dict[str, list[tuple[Lemma, str]]] = defaultdict(list)
        self.never = set(read_lines(sources.labelled_path("never_offer")))
        self.plain: dict[str, list[str]] = {}
        self.main_spelling: dict[str, str] = {}
        self.other_spelling: dict[str, str] = {}

    @abstractmethod
    def in_dictionary(self, text: str) -> bool: ...

    @abstractmethod
    def outline(self, word: str) -> str:
        """What two spellings of a word have in common: `programme` and `program` give `prgrm`."""

    def is_also_a_name(self, word: str) -> bool:
        return False

    def is_plural(self, lemma: Lemma) -> bool:
        return False

    def main(self, word: str) -> str:
        """The word or phrase in the pack's main spelling."""
        return " ".join(self.main_spelling.get(part, part) for part in word.split(" "))

    def flags(self, word: str) -> int:
        readings = [lemma for lemma, _ in self.readings.get(word, ())]
        lemmas = {word} | {lemma.text for lemma in readings}
        sure = [lemma.text for lemma in readings if lemma.grade == "sure"]
        return (
            layout.IN_DICTIONARY * self.in_dictionary(word)
            | layout.ALSO_A_NAME * self.is_also_a_name(word)
            | layout.FIXED_EXPRESSION * (word in self.fixed)
            | layout.NEVER_OFFER * (not lemmas.isdisjoint(self.never))
            | layout.WORDY * any(" " in text or text in self.plain for text in sure)
            | layout.MAIN_SPELLING * (word in self.other_spelling)
            | layout.OTHER_SPELLING * (word in self.main_spelling)
        )


def usual_reading(word: str, priors: Priors) -> Key:
    """The likeliest lemma and part of speech. A word with no reading is taken for a name."""
    if word not in priors:
        return word, "n"
    lemma, _, _ = max(priors[word], key=lambda reading: reading[2])
    return lemma.text, lemma.pos
