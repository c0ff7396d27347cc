"""Readers for the public tables that the morphologies draw on."""

import gzip
import json
import lzma
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lsp_simplify.errors import SimplifyError

# WordNet 3.0 keeps its named places together, and its nouns for people.
PLACES = range(8_695_539, 9_179_000)
PEOPLE = range(9_483_738, 11_408_559)


def read(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise SimplifyError(
            f"Cannot read {path}: {error.strerror}. The language's morphology.toml says where it "
            "comes from."
        ) from error
    if path.suffix in (".gz", ".xz"):
        content = gzip.decompress(content) if path.suffix == ".gz" else lzma.decompress(content)
    return content.decode("utf-8")


def table(path: Path) -> dict[str, Any]:
    """Nested cells by lemma, from JSON or from UniMorph's three columns."""
    if path.suffix == ".json":
        return dict(json.loads(read(path)))
    found: dict[str, Any] = defaultdict(dict)
    for lemma, form, features in _rows(path, 3):
        parts = re.fullmatch(r"(.*);([123];(?:SG|PL))(.*)", features)
        tense, person = (parts[1] + parts[3], parts[2]) if parts else (features, "")
        found[lemma].setdefault(tense, {}).setdefault(person, form)
    return dict(found)


def cells(entry: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each string in a nested entry, after its keys joined by dots."""
    if isinstance(entry, str):
        yield path.strip("."), entry
    elif entry:
        for key, inner in entry.items() if isinstance(entry, dict) else enumerate(entry):
            yield from cells(inner, f"{path}.{key}")


def wordnets(paths: Iterable[Path]) -> dict[tuple[str, str], list[int]]:
    """The WordNet 3.0 offsets of each lemma and part of speech."""
    senses = defaultdict(list)
    for path in paths:
        for synset, kind, lemma in _rows(path, 3):
            if kind.endswith("lemma"):
                senses[lemma, synset[-1].replace("s", "a")].append(int(synset[:8]))
    return dict(senses)


def tagged(path: Path, patterns: dict[str, str]) -> dict[str, set[str]]:
    """For each label, the words in whose line or JSON entry the label's pattern is found."""
    if path.suffix == ".json":
        lines = [(word, f"{word} {entry}") for word, entry in table(path).items()]
    else:
        lines = [(re.split(r"[/\s]", line)[0], line) for line in read(path).splitlines()]
    searches = {label: re.compile(pattern).search for label, pattern in patterns.items()}
    return {
        label: {word for word, line in lines if search(line)} for label, search in searches.items()
    }


def _rows(path: Path, width: int) -> Iterator[list[str]]:
    return (row for line in read(path).splitlines() if len(row := line.split("\t")) == width)
