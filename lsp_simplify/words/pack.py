"""Reading a language pack. Its tables are memory-mapped, so opening one costs next to nothing."""

import re
import zlib
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import marisa_trie
import numpy as np

from lsp_simplify import paths
from lsp_simplify.shipped import read_sealed, reading_shipped, seal
from lsp_simplify.words import layout

# Below this a word is easy at every reader level.
PLAIN_COMPLEXITY = 0.26
# Scores closer than this are within their own error.
_CLEAR_GAIN = 0.025
_GAIN_PER_LETTER = 0.012
_LEAST_KNOWN_SHARE = 0.6
_ELIDED_COMPLEXITY = 0.12
LONGEST_COUNTED = 14  # Letters.


class Reading(NamedTuple):
    """One thing that a word form can be: `utilized` is the past tense of `utilize`."""

    entry: int
    tag: str
    prior: float


class Word(NamedTuple):
    text: str
    zipf: float
    complexity: float
    cefr: str
    flags: int
    readings: tuple[Reading, ...]


class Difficulty(NamedTuple):
    text: str
    zipf: float
    complexity: float


def may_replace(easy: Word | Difficulty, hard: Word | Difficulty) -> bool:
    """Whether to rank it at all. A plain word's equally plain synonyms are ranked, not offered."""
    if easy.text.startswith(hard.text):
        return False  # `intro` is rarer than `introduction`, but no harder.
    if (
        easy.complexity < hard.complexity
        or max(easy.complexity, hard.complexity) < PLAIN_COMPLEXITY
    ):
        return True
    return easy.complexity < hard.complexity + _CLEAR_GAIN and easy.zipf > hard.zipf


def is_clearly_simpler(easy: Word, hard: Word) -> bool:
    """Fewer words are a gain in themselves, and a longer word has to earn its length."""
    if (hard.text.endswith(easy.text) and " " not in hard.text) or easy.text in hard.text.split(
        "-"
    ):
        return False  # A `subclass` is not just a `class`: the part that goes is the point.
    spaces = easy.text.count(" ") - hard.text.count(" ")
    longer = 0 if spaces else min(max(len(easy.text) - len(hard.text), 0), 3)
    gain = 0 if spaces < 0 else _CLEAR_GAIN + _GAIN_PER_LETTER * longer
    return easy.complexity <= hard.complexity - gain


def phrase_complexity(scores: list[float]) -> float:
    """As hard as its hardest word, and a little more for each further one."""
    return min(max(scores) + 0.03 * (len(scores) - 1), 1.0)


class Entry(NamedTuple):
    """A lemma in one part of speech."""

    lemma: str
    grade: str
    forms: dict[str, str]


class Candidate(NamedTuple):
    """A simpler entry that may stand in for another."""

    entry: int
    prior: float
    similarity: float
    sources: int
    place: int  # In the model-labelled list, from 1; 0 if it is not there.
    in_senses: int  # A bit for each of the hard word's senses that it belongs to.


class Pack:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with reading_shipped(folder):
            # A damaged table would give wrong words, and a damaged trie would crash the process.
            self.about = read_sealed(*_files(folder))
            if self.about["format"] != layout.FORMAT:
                raise ValueError(f"format {self.about['format']}")
            self._trie = marisa_trie.Trie().mmap(str(folder / "words.marisa"))
            self._tables = {
                name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
                for name in layout.TABLES
            }
            self._tags: list[str] = self.about["tags"]
        self.word = lru_cache(maxsize=1 << 15)(self._word)
        self.begins = lru_cache(maxsize=1 << 14)(self._begins)
        self.definitions = lru_cache(maxsize=1 << 10)(self._definitions)
        self.entry = lru_cache(maxsize=1 << 14)(self._entry)

    def _word(self, text: str) -> Word | None:
        index = self._trie.get(text)
        if index is None:
            return None
        zipf, complexity, cefr, flags, _ = self._tables["words"].item(index)
        readings = tuple(
            Reading(entry, self._tags[tag], prior / 255)
            for entry, tag, prior in self._rows("words", index, "readings")
        )
        zipf /= layout.ZIPF_SCALE
        return Word(text, zipf, complexity / 255, layout.CEFR[cefr], flags, readings)

    def phrase(self, text: str) -> Word | None:
        """Like `word`, but the many misses do not crowd its cache."""
        return self.word(text) if text in self._trie else None

    def guess(self, text: str) -> Word:
        """For what the pack lacks. It goes by its parts, if those are known, and is rare if not."""
        if len(parts := re.split("[- ]|(?<=')(?=.)", text)) > 1:
            scores = [(self.word(part) or self.guess(part)).complexity for part in parts]
            return Word(text, 0.0, phrase_complexity(scores), "", 0, ())
        constant, per_letter = self.about["unknown"]
        complexity = constant + per_letter * min(len(text), LONGEST_COUNTED)
        if text.endswith("'"):
            complexity = _ELIDED_COMPLEXITY  # An elided article or pronoun.
        elif self.about.get("joins_words") and (scores := self._ends(text)):
            # However plain its parts, a word too rare for the pack is not an easy one.
            complexity = (max(scores) + complexity) / 2
        return Word(text, 0.0, complexity, "", 0, ())

    def _ends(self, text: str) -> list[float]:
        """The scores of the known words at each end: a compound's parts, or a stem and ending."""
        first = max(self._trie.prefixes(text), key=len, default="")
        last = next((text[i:] for i in range(len(first), len(text)) if text[i:] in self._trie), "")
        if len(first + last) < _LEAST_KNOWN_SHARE * len(text) or len(first) < len(text) // 4:
            return []
        return [word.complexity for part in (first, last) if (word := self.word(part))]

    def _entry(self, index: int) -> Entry:
        lemma, grade, *_ = self._tables["entries"].item(index)
        forms = {
            self._tags[tag]: self._trie.restore_key(word)
            for word, tag in self._rows("entries", index, "forms")
        }
        return Entry(self._trie.restore_key(lemma), layout.GRADES[grade], forms)

    def candidates(self, entry: int) -> list[Candidate]:
        return [
            Candidate(other, prior / 255, similarity / 255, *rest)
            for other, prior, similarity, *rest in self._rows("entries", entry, "candidates")
        ]

    def _definitions(self, entry: int) -> list[str]:
        """One for each sense, commonest first."""
        definitions = []
        for (gloss,) in self._rows("entries", entry, "senses"):
            block, line = divmod(gloss, layout.GLOSSES_PER_BLOCK)
            packed = bytes(self._rows("gloss_blocks", block, "gloss_bytes"))
            definitions.append(zlib.decompress(packed).decode().split("\n")[line])
        return definitions

    def cefr_listed(self) -> list[Word]:
        """The words whose CEFR level comes from a published list."""
        words = (self._word(text) for text in self._trie.iterkeys())
        return [w for w in words if w and w.cefr and not w.flags & layout.CEFR_ESTIMATED]

    def commonest(self, count: int) -> list[str]:
        order = np.argsort(~self._tables["words"]["zipf"][:-1], kind="stable")[:count]
        return [self._trie.restore_key(index) for index in order.tolist()]

    def _begins(self, text: str) -> bool:
        """Whether any word or phrase starts so."""
        return next(self._trie.iterkeys(text), None) is not None

    @cached_property
    def other_spellings(self) -> dict[str, str]:
        """From the pack's main spelling to its other one: American to British, in English."""
        key = self._trie.restore_key
        return {key(main): key(other) for main, other in self._tables["spellings"].tolist()}

    def _rows(self, table: str, index: int, part: str) -> list[Any]:
        start, end = self._tables[table][part][index : index + 2].tolist()
        rows: list[Any] = self._tables[part][start:end].tolist()
        return rows


def seal_pack(folder: Path) -> None:
    """The last step of a build. From then on, a pack that has changed at all does not open."""
    seal(*_files(folder))


def _files(folder: Path) -> tuple[Path, list[Path]]:
    names = "words.marisa", "tagger.json", *(f"{table}.npy" for table in layout.TABLES)
    return folder / "pack.json", [folder / name for name in names]


@cache
def load_pack(language: str) -> Pack:
    return Pack(paths.PACKS / language)
