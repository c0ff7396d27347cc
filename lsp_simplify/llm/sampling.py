"""Many continuations of many prompts, a token at a time, all in one batch."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsp_simplify.llm.runtime import Logits, Runtime, Text

# A token this far below the best is e^-16 as likely. Leaving those out makes a draw far cheaper.
_LOG_RANGE = 16


class Sampling(NamedTuple):
    samples: int
    temperature: float
    most_tokens: int
    is_finished: Callable[[str], bool] = lambda _: False
    end: str = ""
    """Put after a sample that the model itself ends."""


class _Branch(NamedTuple):
    """Samples of one prompt that have been the same so far, and so are computed once."""

    prompt: int
    samples: list[int]
    written: bytes
    text: Text


def generate(
    runtime: Runtime, prompts: Sequence[Text], rngs: Sequence[np.random.Generator], how: Sampling
) -> list[list[str]]:
    """Each prompt's samples."""
    results = [[""] * how.samples for _ in prompts]
    branches = [
        _Branch(index, list(range(how.samples)), b"", runtime.fork(text))
        for index, text in enumerate(prompts)
    ]
    for left in reversed(range(how.most_tokens)):
        growing: list[tuple[_Branch, int]] = []
        for index, samples, written, text in branches:
            inherited = False
            tokens = _draw(text.logits, len(samples), how.temperature, rngs[index])
            for token in dict.fromkeys(tokens):
                same = [each for each, drawn in zip(samples, tokens, strict=True) if drawn == token]
                piece = runtime.piece(token)
                result = (written + piece).decode(errors="replace") + ("" if piece else how.end)
                for sample in same:
                    results[index][sample] = result
                if left and piece and not how.is_finished(result):
                    own, inherited = runtime.fork(text) if inherited else text, True
                    growing.append((_Branch(index, same, written + piece, own), token))
            if not inherited:
                runtime.release(text)
        runtime.feed([(branch.text, [token]) for branch, token in growing])
        branches = [branch for branch, _ in growing]
    return results


def softmax(logits: Logits) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = np.exp(logits - logits.max(), dtype=np.float64)
    weights /= weights.sum()
    return weights


def _draw(logits: Logits, count: int, temperature: float, rng: np.random.Generator) -> list[int]:
    if temperature <= 0:
        return [int(logits.argmax())] * count
    likely = np.flatnonzero(logits >= logits.max() - _LOG_RANGE * temperature)
    return list(rng.choice(likely, count, p=softmax(logits[likely] / temperature)).tolist())
