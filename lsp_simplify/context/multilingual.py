"""Asks XLM-R the same as `english` asks RoBERTa, in languages whose words are often in pieces.

The pass with `or` is made with one, two and three masks. A word is scored at as many masks as it
has pieces, each piece at its own.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sentencepiece import SentencePieceProcessor

from lsp_simplify.context.model import (
    LONGEST_TARGET,
    PROPOSED,
    UNLIKELY,
    Floats,
    MaskedModel,
    logits_of,
)
from lsp_simplify.grammar import load_grammar
from lsp_simplify.stages.evidence import ContextEvidence, Query
from lsp_simplify.words.pack import load_pack

_WINDOW = 12
_UNKNOWN = 3
_COMMON_WORDS = 20_000
# Where the masks of the `or` passes are among a query's, by their number. The plain pass's is 0.
_MASKS = {1: [1], 2: [2, 3], 3: [4, 5, 6]}
_GLUE = "\n.\n.1"  # No piece runs on from this, so what follows it is read as the rest of a word.


class _Vocabulary(NamedTuple):
    """The pieces of one language's common words. Probabilities are shared out among these."""

    vectors: Floats
    bias: Floats
    centre: Floats
    words: dict[int, str]
    """By row, those that are a whole word."""


class MultilingualEncoder(MaskedModel):
    def _prepare(self, folder: Path) -> None:
        # The `tokenizers` library would take 280 MB for this vocabulary, and this takes 40.
        self._tokenizer = SentencePieceProcessor()
        self._tokenizer.LoadFromSerializedProto((folder / "sentencepiece.bpe.model").read_bytes())
        self._start, self._end, self._mask = 0, 2, self._tokenizer.GetPieceSize() + 1
        # A language needs few of the embeddings. Mapped, they would all end up in memory.
        mapped = np.load(folder / "vectors.npy", mmap_mode="r")
        self._file, self._first_row = (folder / "vectors.npy").open("rb", 0), mapped.offset
        self._row_bytes = mapped.strides[0]
        self._glue = len(self._pieces(_GLUE))
        self._vocabulary = lru_cache(maxsize=3)(self._read_vocabulary)

    def _pieces(self, text: str) -> list[int]:
        """The model's numbers are the tokenizer's plus one, but for the unknown piece."""
        return [piece + 1 if piece else _UNKNOWN for piece in self._tokenizer.Encode(text)]

    def _vectors(self, pieces: list[int]) -> Floats:
        rows = []
        for piece in pieces:
            self._file.seek(self._first_row + piece * self._row_bytes)
            rows.append(np.frombuffer(self._file.read(self._row_bytes), np.float16))
        return np.array(rows, np.float32)

    def _word(self, text: str, language: str) -> list[int]:
        return self._joined(text) if language == "ja" else self._pieces(text)

    def _joined(self, text: str) -> list[int]:
        """The pieces of a text with no space before it."""
        return self._pieces(_GLUE + text)[self._glue :]

    def _read_vocabulary(self, language: str) -> _Vocabulary:
        pack = load_pack(language)
        split = {text: self._word(text, language) for text in pack.commonest(_COMMON_WORDS)}
        if load_grammar(pack).capital_nouns:
            split |= {t.capitalize(): self._word(t.capitalize(), language) for t in list(split)}
        pieces = sorted({piece for each in split.values() for piece in each})
        whole = {each[0]: text.lower() for text, each in split.items() if len(each) == 1}
        vectors = self._vectors(pieces)
        words = {row: whole[piece] for row, piece in enumerate(pieces) if piece in whole}
        return _Vocabulary(vectors, self._head["bias"][pieces], vectors.mean(0), words)

    def _states(self, query: Query) -> list[Floats]:
        sentence, start, end, candidates, language = query
        left = [self._start, *self._pieces(sentence[:start].rstrip())[-_WINDOW:]]
        word = self._word(sentence[start:end], language)[:LONGEST_TARGET] or [self._mask]
        right = [*self._joined(sentence[end:])[:_WINDOW], self._end]
        lead = left + word + self._word(load_grammar(load_pack(language)).word_for_or, language)
        passes = [lead + [self._mask] * count + right for count in _MASKS]
        passes = passes[:1] if candidates is None else [*passes, [*left, self._mask, *right]]
        hidden = np.array(self._model.forward_batch(passes).last_hidden_state)
        own = hidden[0, len(left) : len(left) + len(word)].mean(0)
        if candidates is None:
            return [own] * 8
        first, *others = (hidden[n - 1, len(lead) + at] for n in _MASKS for at in range(n))
        return [hidden[-1, len(left)], first, own, *others]

    def _add_fits(
        self, answers: list[ContextEvidence], queries: list[Query], masks: Floats
    ) -> None:
        vocabulary = self._vocabulary(queries[0].language)
        rows = np.array(list(vocabulary.words))
        every = logits_of(masks, vocabulary.vectors, vocabulary.bias)
        for answer, query, own, chances, totals in zip(
            answers, queries, masks, *every, strict=True
        ):
            best = rows[np.argsort(-chances[:2, rows].sum(0))[:PROPOSED]]
            proposed = sorted(vocabulary.words[row] for row in best.tolist())
            texts = list(dict.fromkeys([*(query.candidates or ()), *proposed]))
            word = query.sentence[query.start : query.end]
            cased = [text[:1].upper() + text[1:] for text in texts] if word.istitle() else texts
            fits = [
                self._fit(self._word(text, query.language), own, totals) for text in (word, *cased)
            ]
            vectors = np.array([vector for _, vector in fits]) - vocabulary.centre
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            table = np.column_stack([[row for row, _ in fits], vectors @ vectors[0]])
            entropies = -(np.exp(chances[:2]) * chances[:2]).sum(1)
            rounded = table.astype(float).round(2).tolist()
            answer["target"] = [*rounded[0][:2], *entropies.astype(float).round(2).tolist()]
            answer["fit"] = dict(zip(texts, rounded[1:], strict=True))

    def _fit(self, pieces: list[int], masks: Floats, totals: Floats) -> tuple[list[float], Floats]:
        """The first piece's log-probability in the plain pass; the word's with `or`; that of its
        worst piece and its first there; its number of pieces. Then its mean embedding."""
        pieces = pieces or [self._mask]
        vectors = self._vectors(pieces)
        logs = (masks @ vectors.T + self._head["bias"][pieces] - totals[:, None]).clip(UNLIKELY, 0)
        at = _MASKS[min(len(pieces), len(_MASKS))]
        own = logs[at, range(len(at))]
        return [logs[0, 0], own.sum(), own.min(), own[0], min(len(pieces), 5)], vectors.mean(0)
