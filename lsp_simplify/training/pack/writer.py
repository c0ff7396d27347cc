"""Writing a pack's files."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import marisa_trie
import numpy as np

from lsp_simplify.errors import SimplifyError
from lsp_simplify.training.pack.candidates import MOST_SENSES, Found
from lsp_simplify.training.pack.complexity import Scores
from lsp_simplify.training.pack.lexicon import Lemma, Lexicon, Priors
from lsp_simplify.words import layout

_LONGEST_DEFINITION = 110


def write_pack(
    folder: Path,
    lexicon: Lexicon,
    priors: Priors,
    scores: Scores,
    candidates: Mapping[Lemma, list[Found]],
) -> None:
    if len(lexicon.lemmas) > 0xFFFF:
        raise SimplifyError("a pack holds 65,535 lemmas at most; raise the recipe's limits")
    trie = marisa_trie.Trie(lexicon.words)
    tags = {tag: index for index, tag in enumerate(lexicon.tags)}
    number = {lemma: index for index, lemma in enumerate(lexicon.lemmas.values())}
    rows: dict[str, list[Any]] = {name: [] for name in layout.TABLES}
    phrase_starts = {
        text.split(" ")[0]
        for text, readings in priors.items()
        if " " in text and any(lemma.labelled for lemma, _, _ in readings)
    }

    for word in map(trie.restore_key, range(len(trie))):
        cefr, estimated = scores.cefr(word)
        flags = lexicon.flags(word)
        flags |= layout.CEFR_ESTIMATED * estimated | layout.STARTS_PHRASE * (word in phrase_starts)
        zipf = round(lexicon.zipf(word) * layout.ZIPF_SCALE)
        complexity = _byte(scores.complexity(word))
        rows["words"].append((zipf, complexity, cefr, flags, len(rows["readings"])))
        rows["readings"] += [
            (number[lemma], tags[tag], _byte(prior)) for lemma, tag, prior in priors.get(word, ())
        ]
    rows["words"].append((0, 0, 0, 0, len(rows["readings"])))

    glosses: dict[str, int] = {}
    parts = ("forms", "candidates", "senses")
    for lemma in number:
        grade = layout.GRADES.index(lemma.grade)
        rows["entries"].append((trie[lemma.text], grade, *(len(rows[part]) for part in parts)))
        rows["forms"] += [(trie[each[0]], tags[tag]) for tag, each in lemma.forms.items()]
        rows["candidates"] += [
            (number[c.lemma], _byte(c.prior), _byte(c.similarity), c.sources, c.place, c.senses)
            for c in candidates.get(lemma, ())
        ]
        for sense in (each for each in lemma.senses[:MOST_SENSES] if each.definition):
            rows["senses"].append((glosses.setdefault(_short(sense.definition), len(glosses)),))
    rows["entries"].append((0, 0, *(len(rows[part]) for part in parts)))

    lines = list(glosses)
    for start in range(0, len(lines), layout.GLOSSES_PER_BLOCK):
        rows["gloss_blocks"].append((len(rows["gloss_bytes"]),))
        block = "\n".join(lines[start : start + layout.GLOSSES_PER_BLOCK])
        rows["gloss_bytes"] += zlib.compress(block.encode(), 9)
    rows["gloss_blocks"].append((len(rows["gloss_bytes"]),))
    rows["spellings"] = [
        (trie[main], trie[other])
        for main, other in sorted(lexicon.other_spelling.items())
        if main in trie and other in trie
    ]

    folder.mkdir(parents=True, exist_ok=True)
    trie.save(str(folder / "words.marisa"))
    for name, dtype in layout.TABLES.items():
        np.save(folder / f"{name}.npy", np.array(rows[name], dtype))
    about = {
        "format": layout.FORMAT,
        "language": lexicon.recipe["language"],
        "tags": lexicon.tags,
        "unknown": scores.unknown,
        **lexicon.recipe.get("about", {}),
    }
    (folder / "pack.json").write_text(json.dumps(about) + "\n", "utf-8")


def _byte(fraction: float) -> int:
    return min(round(fraction * 255), 255)


def _short(definition: str) -> str:
    if len(definition) <= _LONGEST_DEFINITION:
        return definition
    return definition[:_LONGEST_DEFINITION].rsplit(" ", 1)[0] + "…"
