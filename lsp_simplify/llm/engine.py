"""Asks a GGUF model how hard a word is, and what to write instead."""

import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lsp_simplify.llm import prompt
from lsp_simplify.llm.runtime import CONTEXT_TOKENS, Logits, Runtime

SAMPLES = 10
TEMPERATURE = 0.7
_SAMPLE_TOKENS = 24
_SCORE_FIELD_TOKENS = 32
_PROMPT_TOKENS = CONTEXT_TOKENS - SAMPLES * _SAMPLE_TOKENS - _SCORE_FIELD_TOKENS


@dataclass(frozen=True)
class _Branch:
    """Samples that have been the same so far, and so are computed once."""

    samples: list[int]
    text: bytes


class Llm:
    """Not for use by two threads at once. Calls about one sentence are fastest in a row."""

    def __init__(self, path: Path, threads: int) -> None:
        self._runtime = Runtime(path, threads, SAMPLES)
        # Alone, a digit may become a space and a digit. This finds it as it follows a prompt.
        empty = prompt.score_prompt("", "")
        self._digits = [self._runtime.tokenize(empty + digit)[-1] for digit in prompt.DIGITS]
        if len(set(self._digits)) < len(prompt.DIGITS):
            raise self._runtime.unusable("has no tokens for the digits 1 to 5")

    def score(self, sentence: str, target: str) -> float:
        """The complexity, from 0 to 1: the exact mean of the model's 1-5 score."""
        return self._score(self._ask(sentence, target)[1])

    def votes(self, sentence: str, target: str) -> dict[str, int]:
        """How many of ten samples offer each alternative, most votes first."""
        text, parts = self._ask(sentence, target)
        text += prompt.score_field(prompt.nearest_digit(self._score(parts)))
        rest = self._runtime.tokenize(text)[sum(map(len, parts)) :]
        rng = np.random.default_rng(zlib.crc32(text.encode()))
        samples = self._sample(self._runtime.read([*parts, rest]), rng)
        votes = Counter(word for sample in samples for word in prompt.parse_alternatives(sample))
        del votes[target.strip().lower()]
        return dict(votes.most_common())

    def _ask(self, sentence: str, target: str) -> tuple[str, list[list[int]]]:
        """The score prompt, and its tokens in two parts: the sentence's, and the target's."""
        limit = prompt.CONTEXT_CHARACTERS
        while True:
            text = prompt.score_prompt(sentence, target, limit)
            tokens = self._runtime.tokenize(text + prompt.DIGITS[0])[:-1]
            if len(tokens) <= _PROMPT_TOKENS:
                shared = len(self._runtime.tokenize(prompt.shared_part(text)))
                return text, [tokens[:shared], tokens[shared:]]
            limit //= 2  # Some scripts take several tokens for each character.

    def _score(self, parts: list[list[int]]) -> float:
        shares = _softmax(self._runtime.read(parts)[self._digits])
        return float(shares @ np.linspace(0, 1, len(shares)))

    def _sample(self, first: Logits, rng: np.random.Generator) -> list[str]:
        texts = [""] * SAMPLES
        branches, logits = [_Branch(list(range(SAMPLES)), b"")], [first]
        for step in range(_SAMPLE_TOKENS):
            growing: list[tuple[int, _Branch]] = []
            for branch, row in zip(branches, logits, strict=True):
                for token, samples in _draw(row, branch.samples, rng).items():
                    # A special token ends a sample as the closing tag does.
                    data = branch.text + (self._runtime.piece(token) or prompt.END.encode())
                    text = data.decode(errors="replace")
                    for sample in samples:
                        texts[sample] = text
                    if not prompt.is_finished(text):
                        growing.append((token, _Branch(samples, data)))
            if not growing:
                break
            branches = [branch for _, branch in growing]
            logits = self._runtime.extend(step, [(token, b.samples) for token, b in growing])
        return texts


def _draw(logits: Logits, samples: list[int], rng: np.random.Generator) -> dict[int, list[int]]:
    """Draws a next token for each sample, and groups the samples by token."""
    tokens = rng.choice(len(logits), len(samples), p=_softmax(logits / TEMPERATURE))
    drawn: dict[int, list[int]] = {}
    for sample, token in zip(samples, tokens, strict=True):
        drawn.setdefault(int(token), []).append(sample)
    return drawn


def _softmax(logits: Logits) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = np.exp(logits - logits.max(), dtype=np.float64)
    weights /= weights.sum()
    return weights
