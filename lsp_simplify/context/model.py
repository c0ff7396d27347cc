"""A masked language model, and the steps from queries to evidence that its readers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from lsp_simplify.errors import SimplifyError
from lsp_simplify.stages.evidence import ContextEvidence, Query

Floats = NDArray[np.floating]
LONGEST_TARGET = 12  # Pieces.
PROPOSED = 12
UNLIKELY = -20.0
OWN_STATE = 2
"""Which of a query's states is that of the word itself."""


class MaskedModel(ABC):
    def __init__(self, folder: Path, threads: int) -> None:
        try:
            self._model = ctranslate2.Encoder(
                str(folder), compute_type="auto", inter_threads=threads, intra_threads=1
            )
            self._head = load_file(folder / "head.safetensors")
            self._prepare(folder)
        except Exception as error:  # The tokenizer raises nothing more exact.
            raise SimplifyError(
                f"The context model is damaged. Run `lsp-simplify models remove {folder.name}`, "
                "and it will be downloaded again."
            ) from error
        self._pool = ThreadPoolExecutor(threads)

    def answer(self, queries: Sequence[Query], complexity_head: Floats) -> list[ContextEvidence]:
        return self.read(queries, self.states(queries), complexity_head)

    def states(self, queries: Sequence[Query]) -> Floats:
        """For each query: the states at its masks, and at the word itself."""
        return np.array(list(self._pool.map(self._states, queries)), np.float16).astype(np.float32)

    def read(
        self, queries: Sequence[Query], states: Floats, complexity_head: Floats
    ) -> list[ContextEvidence]:
        complexities = states[:, OWN_STATE] @ complexity_head[1:] + complexity_head[0]
        answers = [
            ContextEvidence(complexity=round(each, 4), target=[], fit={})
            for each in complexities.tolist()
        ]
        for language in {query.language for query in queries if query.candidates is not None}:
            asked = [
                index
                for index, query in enumerate(queries)
                if query.candidates is not None and query.language == language
            ]
            masks = self._transformed(np.delete(states[asked], OWN_STATE, axis=1))
            self._add_fits([answers[i] for i in asked], [queries[i] for i in asked], masks)
        return answers

    @abstractmethod
    def _prepare(self, folder: Path) -> None: ...

    @abstractmethod
    def _states(self, query: Query) -> Sequence[Floats]: ...

    @abstractmethod
    def _add_fits(
        self, answers: list[ContextEvidence], queries: list[Query], masks: Floats
    ) -> None:
        """The queries are all in one language."""

    def _transformed(self, states: Floats) -> Floats:
        """What the head compares with each piece's embedding."""
        head = self._head
        x = states.reshape(-1, states.shape[-1]) @ head["dense.weight"].T + head["dense.bias"]
        x = 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))  # GELU
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        result: Floats = x * head["layer_norm.weight"] + head["layer_norm.bias"]
        return result.reshape(states.shape)


def logits_of(masks: Floats, vectors: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """Each piece's log-probability at each mask, and what was taken from the logits to get it."""
    flat = masks.reshape(-1, masks.shape[-1])
    logits = (np.ascontiguousarray((vectors @ flat.T).T) + bias).reshape(*masks.shape[:-1], -1)
    most = logits.max(-1, keepdims=True)
    totals = most + np.log(np.exp(logits - most).sum(-1, keepdims=True))
    return logits - totals, totals[..., 0]
