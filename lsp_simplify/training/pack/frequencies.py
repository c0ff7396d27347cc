"""How common words are in a language other than English."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import wordfreq
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from lsp_simplify.store.catalogue import MODELS
from lsp_simplify.training.pack.sources import Sources

_PHRASE_DISCOUNT = 0.3


def zipf_of(share: float) -> float:
    return math.log10(share * 1e9 + 1)


class Pieces:
    """XLM-R's tokenizer, which has seen far more of a small language than any word list."""

    def __init__(self) -> None:
        text = Path(hf_hub_download(MODELS["multilingual"].source.repo, "tokenizer.json"))
        self._tokenizer = Tokenizer.from_file(str(text))
        self._vocabulary: list[tuple[str, float]] = json.loads(text.read_bytes())["model"]["vocab"]

    def measure(self, words: Sequence[str]) -> list[tuple[int, float]]:
        """Each word's number of pieces, and their log-probability."""
        encoded = self._tokenizer.encode_batch_fast(words, add_special_tokens=False)
        return [(len(e.ids), sum(self._vocabulary[i][1] for i in e.ids)) for e in encoded]

    def shares(self, script: str) -> dict[str, float]:
        """Of the pieces in a script that start a word."""
        starts = re.compile(f"▁[{script}]+")
        found = {p[1:]: math.exp(log) for p, log in self._vocabulary if starts.fullmatch(p)}
        total = sum(found.values())
        return {word: chance / total for word, chance in found.items()}


class Frequencies:
    def __init__(self, sources: Sources, pieces: Pieces) -> None:
        recipe = sources.recipe["frequency"]
        if "spoken" in recipe:
            counts = {word: each[0] for word, each in sources.spoken_counts().items()}
            del counts["[TOTAL]"]
        else:
            counts = sources.subtitle_counts()
        total = sum(counts.values())
        self.spoken = {word: count / total for word, count in counts.items()}
        self.least_spoken = min(self.spoken.values())
        self._endings = re.compile(recipe.get("counted_without", "(?!)"))
        if script := recipe.get("script"):  # For a language that wordfreq lacks.
            written = pieces.shares(script)
            spoken = {w: share for w, share in self.spoken.items() if re.match(f"[{script}]", w)}
            self.shares = {w: (spoken.get(w, 0) + written.get(w, 0)) / 2 for w in spoken | written}
        else:
            self.shares = wordfreq.get_frequency_dict(sources.recipe["language"])

    def share(self, text: str) -> float:
        if " " in text:
            return _PHRASE_DISCOUNT * min(map(self.share, text.split(" ")))
        return self.shares.get(text.casefold(), 0.0)

    def counted(self, forms: Iterable[str]) -> list[str]:
        """The entries of a word list that count towards a lemma with these forms."""
        return sorted({self._endings.sub("", form) for form in forms})
