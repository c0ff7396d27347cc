"""Asks RoBERTa which English words could stand where a hard one does.

Each word takes two passes. `The climb was ___.` says what is grammatical and natural there;
`The climb was arduous or ___.` says what is also close in meaning.
"""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from lsp_simplify.context.model import (
    LONGEST_TARGET,
    PROPOSED,
    UNLIKELY,
    Floats,
    MaskedModel,
    logits_of,
)
from lsp_simplify.stages.evidence import ContextEvidence, Query

_WINDOW = 16  # Pieces on each side of the word.


class EnglishEncoder(MaskedModel):
    def _prepare(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
        self._start, self._end, self._mask = self._pieces("<s></s><mask>")
        self._tokenizer.encode_special_tokens = True  # A `<mask>` in a document is only text.
        self._or = self._pieces(" or")
        self._vectors = self._head.pop("vectors").astype(np.float32)
        self._centre = self._vectors.mean(0)
        self._row = {piece: row for row, piece in enumerate(self._head["pieces"].tolist())}
        self._words = [str(self._tokenizer.id_to_token(piece))[1:] for piece in self._row]

    def _pieces(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _states(self, query: Query) -> list[Floats]:
        text = query.sentence[query.start : query.end]
        left = [self._start, *self._pieces(query.sentence[: query.start].rstrip())[-_WINDOW:]]
        word = self._pieces(" " + text)[:LONGEST_TARGET]
        right = [*self._pieces(query.sentence[query.end :])[:_WINDOW], self._end]
        passes = [[*left, *word, *self._or, self._mask, *right], [*left, self._mask, *right]]
        if query.candidates is None:
            passes.pop()
        hidden = np.array(self._model.forward_batch(passes).last_hidden_state)
        past_word = len(left) + len(word)
        return [
            hidden[-1, len(left)],
            hidden[0, past_word + len(self._or)],
            hidden[0, len(left) : past_word].mean(0),
        ]

    def _add_fits(
        self, answers: list[ContextEvidence], queries: list[Query], masks: Floats
    ) -> None:
        chances, _ = logits_of(masks, self._vectors, self._head["bias"])
        for each in zip(answers, queries, chances, strict=True):
            self._add_fit(*each)

    def _add_fit(self, answer: ContextEvidence, query: Query, chances: Floats) -> None:
        best = np.argpartition(-chances.sum(0), PROPOSED)[:PROPOSED]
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
        logs = np.where(rows >= 0, np.maximum(chances[:, rows], UNLIKELY), UNLIKELY).T
        vectors = self._vectors[rows] - self._centre
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines = vectors @ vectors[0] * (not split[0])
        entropies = -(np.exp(chances) * chances).sum(1)
        table = np.column_stack([logs, cosines, split]).astype(float).round(2).tolist()
        answer["target"] = [*table[0][:2], *entropies.astype(float).round(2).tolist()]
        answer["fit"] = dict(zip(texts, table[1:], strict=True))
