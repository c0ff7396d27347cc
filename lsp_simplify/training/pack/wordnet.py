"""A reader of wordnets in Princeton's database format."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from lsp_simplify.training.corpora import read_lines

Key = tuple[str, str]  # A lemma and its part of speech: n, v, a, r, or x for the rest.

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_KEY_POS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
# Hypernym, similar to, see also, verb group.
_RELATED = {"@", "&", "^", "$"}


@dataclass(eq=False)
class Synset:
    lemmas: list[str]
    definition: str
    examples: list[str]
    related: list["Synset"] = field(default_factory=list)
    opposites: list["Synset"] = field(default_factory=list)
    head: "Synset | None" = None  # For a shade of an adjective, the adjective that it shades.

    def opposite_lemmas(self) -> set[str]:
        poles = (self.head or self).opposites
        shades = [shade for pole in poles for shade in pole.related if shade.head is pole]
        return {lemma for synset in poles + shades for lemma in synset.lemmas}


class Wordnet:
    def __init__(self, folder: Path) -> None:
        self.senses: dict[Key, list[Synset]] = defaultdict(list)
        self.uses: Counter[Key] = Counter()
        for pos, name in _FILES.items():
            synsets = _synsets(folder / f"data.{name}")
            for line in _records(folder / f"index.{name}"):
                lemma, _, count, *rest = line.split()
                lemma = lemma.replace("_", " ")
                # The index is in lower case; a synset that has only `Turkey` is about a name.
                found = [synsets[offset] for offset in rest[-int(count) :]]
                if found := [synset for synset in found if lemma in synset.lemmas]:
                    self.senses[lemma, pos] = found
        for line in _records(folder / "cntlist.rev"):
            key, _, count = line.split()
            lemma, kind = key.split("%")
            self.uses[lemma.replace("_", " "), _SENSE_KEY_POS[kind[0]]] += int(count)

    def examples(self) -> list[str]:
        found = {e for senses in self.senses.values() for s in senses for e in s.examples}
        return sorted(found)


def _records(path: Path) -> list[str]:
    return [line for line in read_lines(path) if not line.startswith(" ")]


def _synsets(path: Path) -> dict[str, Synset]:
    synsets, links = {}, []
    for line in _records(path):
        record, _, gloss = line.partition("| ")
        offset, _, kind, count, *rest = record.split()
        size = 2 * int(count, 16)
        lemmas = [re.sub(r"\(.*", "", lemma).replace("_", " ") for lemma in rest[:size:2]]
        definition = gloss.split('"')[0].split(";")[0].strip(" :,")
        synsets[offset] = Synset(lemmas, definition, re.findall(r'"([^"]+)"', gloss))
        pointers = rest[size + 1 : size + 1 + 4 * int(rest[size])]
        for symbol, target, pos in zip(pointers[::4], pointers[1::4], pointers[2::4], strict=True):
            if pos.replace("s", "a") == kind.replace("s", "a"):
                links.append((synsets[offset], kind, symbol, target))
    for synset, kind, symbol, target in links:
        if symbol == "!":
            synset.opposites.append(synsets[target])
        elif symbol in _RELATED:
            synset.related.append(synsets[target])
            if kind == "s" and symbol == "&":
                synset.head = synsets[target]
    return synsets
