"""Asks the masked language model which words could stand where a hard one does.

Each word takes two passes. `The climb was ___.` says what is grammatical and natural there;
`The climb was arduous or ___.` says what is also close in meaning.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from lsp_simplify.errors import SimplifyError
from lsp_simplify.stages.evidence import ContextEvidence, Query
from lsp_simplify.words.grammar import GRAMMARS

Floats = NDArray[np.floating]
_WINDOW = 16  # Pieces on each side of the word.
_LONGEST_TARGET = 12
_PROPOSED = 12
_UNLIKELY = -20.0


class Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        try:
            self._model = ctranslate2.Encoder(
                str(folder), compute_type="auto", inter_threads=threads, intra_threads=1
            )
            self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
            self._head = load_file(folder / "head.safetensors")
        except (OSError, RuntimeError, ValueError, SafetensorError) as error:
            raise SimplifyError(
                "The context model is damaged. Run `lsp-simplify models remove context`, "
                "and it will be downloaded again."
            ) from error
        self._start, self._end, self._mask = map(
            self._tokenizer.token_to_id, ("<s>", "</s>", "<mask>")
        )
        self._tokenizer.encode_special_tokens = True  # A `<mask>` in a document is only text.
        self._vectors = self._head.pop("vectors").astype(np.float32)
        self._centre = self._vectors.mean(0)
        self._row = {piece: row for row, piece in enumerate(self._head["pieces"].tolist())}
        self._words = [str(self._tokenizer.id_to_token(piece))[1:] for piece in self._row]
        self._pool = ThreadPoolExecutor(threads)

    def answer(self, queries: Sequence[Query], complexity_head: Floats) -> list[ContextEvidence]:
        return self.read(queries, self.states(queries), complexity_head)

    def states(self, queries: Sequence[Query]) -> Floats:
        """For each query: the states at its two masks, and at the word itself."""
        return np.array(list(self._pool.map(self._states, queries)), np.float16).astype(np.float32)

    def _states(self, query: Query) -> list[Floats]:
        text = query.sentence[query.start : query.end]
        left = [self._start, *self._pieces(query.sentence[: query.start].rstrip())[-_WINDOW:]]
        word = self._pieces(" " + text)[:_LONGEST_TARGET]
        right = [*self._pieces(query.sentence[query.end :])[:_WINDOW], self._end]
        word_for_or = self._pieces(" " + GRAMMARS[query.language].word_for_or)
        passes = [[*left, *word, *word_for_or, self._mask, *right], [*left, self._mask, *right]]
        if query.candidates is None:
            passes.pop()
        hidden = np.array(self._model.forward_batch(passes).last_hidden_state)
        past_word = len(left) + len(word)
        return [
            hidden[-1, len(left)],
            hidden[0, past_word + len(word_for_or)],
            hidden[0, len(left) : past_word].mean(0),
        ]

    def read(
        self, queries: Sequence[Query], states: Floats, complexity_head: Floats
    ) -> list[ContextEvidence]:
        complexities = states[:, 2] @ complexity_head[1:] + complexity_head[0]
        answers = [
            ContextEvidence(complexity=round(each, 4), target=[], fit={})
            for each in complexities.tolist()
        ]
        asked = [index for index, query in enumerate(queries) if query.candidates is not None]
        if asked:
            for index, chances in zip(asked, self._log_chances(states[asked, :2]), strict=True):
                self._add_fits(answers[index], queries[index], chances)
        return answers

    def _log_chances(self, states: Floats) -> Floats:
        head = self._head
        x = states.reshape(-1, states.shape[-1]) @ head["dense.weight"].T + head["dense.bias"]
        x = 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))  # GELU
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        x = x * head["layer_norm.weight"] + head["layer_norm.bias"]
        logits = np.ascontiguousarray((self._vectors @ x.T).T) + head["bias"]
        logits -= logits.max(1, keepdims=True)
        chances: Floats = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        return chances.reshape(len(states), 2, -1)

    def _add_fits(self, answer: ContextEvidence, query: Query, chances: Floats) -> None:
        best = np.argpartition(-chances.sum(0), _PROPOSED)[:_PROPOSED]
        own = query.sentence[query.start : query.end].lower()
        texts = list(
            dict.fromkeys([*(query.candidates or ()), *sorted(self._words[i] for i in best)])
        )
        pieces = [self._pieces(" " + text) for text in (own, *texts)]
        # A word of several pieces goes by its first; the ranker is told, and makes allowance.
        rows = np.array([self._row.get(each[0], -1) for each in pieces])
        split = [
            len(p) > text.count(" ") + 1 for p, text in zip(pieces, (own, *texts), strict=True)
        ]
        logs = np.where(rows >= 0, np.maximum(chances[:, rows], _UNLIKELY), _UNLIKELY).T
        vectors = self._vectors[rows] - self._centre
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines = vectors @ vectors[0] * (not split[0])
        entropies = -(np.exp(chances) * chances).sum(1)
        table = np.column_stack([logs, cosines, split]).astype(float).round(2).tolist()
        answer["target"] = [*table[0][:2], *entropies.astype(float).round(2).tolist()]
        answer["fit"] = dict(zip(texts, table[1:], strict=True))

    def _pieces(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)
