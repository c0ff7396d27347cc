"""Readers of the public training data. `data` is a folder with one subfolder for each source."""

import gzip
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from lsp_simplify.errors import SimplifyError

_POS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}


@dataclass(frozen=True)
class ComplexityRow:
    """How hard readers found a word in a sentence, from 0 to 1."""

    sentence: str
    word: str
    complexity: float
    held_out: bool
    """Among the tenth of the train split's words that LoRA leaves out, for calibration."""


@dataclass(frozen=True)
class SubstitutionRow:
    """What annotators would put in place of `sentence[start:end]`."""

    source: Literal["coinco", "swords", "labelled"]
    sentence: str
    start: int
    end: int
    lemma: str
    pos: str
    """`n`, `v`, `a` or `r`."""
    tag: str
    """The Penn Treebank tag."""
    substitutes: dict[str, float]
    """By lemma: in CoInCo, how many annotators gave it; in SWORDS, the share who accept it."""
    held_out: bool
    """In the 15% of sentences that are kept for tuning. Nothing is trained on these."""

    @property
    def word(self) -> str:
        return self.sentence[self.start : self.end]


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, ElementTree.ParseError) as error:
        raise SimplifyError(f"{name} is not in its published format. Fetch it again.") from error


@_parsing("CompLex")
def complex_rows(
    data: Path,
    split: Literal["train", "trial", "test"],
    kind: Literal["single", "multi"] = "single",
) -> list[ComplexityRow]:
    """One split of CompLex: single words, or two-word phrases."""
    rows = []
    # Quotes in these files are text, so a CSV reader would join rows.
    for line in read_lines(data / "complex" / f"lcp_{kind}_{split}.tsv")[1:]:
        _, _, sentence, word, complexity = line.split("\t")
        held_out = split == "train" and _percentile(word.lower()) < 10
        rows.append(ComplexityRow(sentence, word, float(complexity), held_out))
    return rows


@_parsing("The word-complexity lexicon")
def word_ratings(data: Path) -> dict[str, float]:
    """The word-complexity lexicon: words rated without context, mapped from 1-6 to 0-1."""
    cells = (
        line.split("\t") for line in read_lines(data / "word-complexity-lexicon" / "lexicon.tsv")
    )
    return {word: (float(rating) - 1) / 5 for word, rating in cells}


def coinco_rows(data: Path) -> list[SubstitutionRow]:
    """CoInCo's targets, less those that its annotators marked as problematic."""
    return [row for row, problematic in _coinco(data).values() if not problematic]


@_parsing("SWORDS")
def swords_rows(data: Path) -> list[SubstitutionRow]:
    """SWORDS, dev and test. Substitutes that everyone rejected are kept, with a share of 0."""
    # SWORDS re-rates CoInCo's targets. Taking the sentence from there gives it a tag, and
    # keeps both sets on the same side of the held-out line.
    coinco = _coinco(data)
    rows = []
    for split in ("dev", "test"):
        swords = json.loads(_read(data / "swords-coinco" / f"swords-v1.1_{split}.json.gz"))
        shares: dict[str, dict[str, float]] = defaultdict(dict)
        for key, entry in swords["substitutes"].items():
            labels = swords["substitute_labels"][key]
            shares[entry["target_id"]][entry["substitute"]] = labels.count("TRUE") / len(labels)
        for key, target in swords["targets"].items():
            if found := coinco.get(target["extra"]["coinco_ids"][0]):
                rows.append(replace(found[0], source="swords", substitutes=shares[key]))
    return rows


@_parsing("CoInCo")
def _coinco(data: Path) -> dict[str, tuple[SubstitutionRow, bool]]:
    """Each target by its token id, and whether it is marked as problematic."""
    document = ElementTree.fromstring(_read(data / "swords-coinco" / "coinco_patched.xml.gz"))
    targets = {}
    for element in document.iter("sent"):
        sentence = " ".join(element.findtext("targetsentence", "").split())
        held_out = _percentile(sentence) < 15
        cursor = 0
        for token in element.iter("token"):
            form = token.attrib["wordform"]
            start = sentence.find(form, cursor)
            # The tokenizer rewrote a few tokens; a match past other words is some later token.
            if start < 0 or (not form.isalpha() and re.search(r"\w", sentence[cursor:start])):
                continue
            cursor = start + len(form)
            tag = _penn(token.attrib["posTT"])
            counts = {s.attrib["lemma"]: float(s.attrib["freq"]) for s in token.iter("subst")}
            # Tokens such as the "did" of "didn't" are not words that could be replaced alone.
            whole = not any(sentence[at : at + 1].isalpha() for at in (start - 1, cursor))
            if counts and whole and (pos := _POS.get(tag[:2])):
                lemma = token.attrib["lemma"]
                row = SubstitutionRow(
                    "coinco", sentence, start, cursor, lemma, pos, tag, counts, held_out
                )
                targets[token.attrib["id"]] = row, token.get("problematic") == "yes"
    return targets


def _penn(tree_tagger_tag: str) -> str:
    # A compound has a tag for each part. Its head is the last, unless that is a particle.
    head = tree_tagger_tag.removesuffix(" RP").split()[-1]
    return re.sub("^NP", "NNP", re.sub("^V[VH]", "VB", head))


def _percentile(text: str) -> int:
    return zlib.crc32(text.encode()) % 100


def read_lines(path: Path) -> list[str]:
    return [line for line in re.split(r"\r?\n", _read(path)) if line]


def _read(path: Path) -> str:
    try:
        content = path.read_bytes()
        return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise SimplifyError(
            f"Cannot read {path}. Give --data a folder that holds the public data sets."
        ) from error
