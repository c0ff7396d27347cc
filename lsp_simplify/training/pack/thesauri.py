"""Synonyms, from LibreOffice's thesauri, the Open Multilingual Wordnet and Sudachi's list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lsp_simplify.training.corpora import read_lines
from lsp_simplify.training.pack.sources import Sources

Group = tuple[list[str], list[str]]
"""The words that have a sense, and the words for it."""
_REMARK = re.compile(r"\([^()]*\)")


def synonyms(sources: Sources) -> dict[str, list[list[str]]]:
    """For each word, in lower case, a list for each of its senses."""
    found = defaultdict(list)
    for format, names in sources.recipe["thesauri"].items():
        for name in names:
            for heads, members in _READERS[format](sources.data / name):
                for head in heads if len(members) > 1 else ():
                    found[head].append(members)
    return found


def _mythes(path: Path) -> Iterator[Group]:
    encoding, _, content = path.read_bytes().partition(b"\n")
    head = ""
    for line in content.decode(encoding.decode("utf-8-sig").strip()).lower().splitlines():
        first, *cells = line.split("|")
        if len(cells) == 1 and cells[0].strip().isdigit():
            head = first
        else:
            plain = [cell for cell in cells if "antonym" not in cell and "begriff)" not in cell]
            yield [head], [head, *(_REMARK.sub("", cell).strip() for cell in plain)]


def _wordnet(path: Path) -> Iterator[Group]:
    synsets = defaultdict(list)
    for cells in (line.split("\t") for line in read_lines(path)):
        if len(cells) == 3 and cells[1].endswith("lemma") and cells[2] == cells[2].lower():
            synsets[cells[0]].append(cells[2].replace("_", " "))
    return ((members, members) for members in synsets.values())


def _sudachi(path: Path) -> Iterator[Group]:
    groups = defaultdict(list)
    for cells in (line.split(",") for line in read_lines(path)):
        # Not abbreviations, other spellings or slips: only each word's main form.
        if len(cells) > 8 and cells[4:7] == ["0", "0", "0"]:
            groups[cells[0]].append(cells[8])
    for members in groups.values():
        inflected = [word + ending for word in members for ending in ("", "する", "な")]
        yield inflected, inflected


_READERS = {"mythes": _mythes, "wordnet": _wordnet, "sudachi": _sudachi}
