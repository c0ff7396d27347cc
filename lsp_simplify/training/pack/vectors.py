"""LaBSE vectors for words. Embedding is slow, so they are kept between builds."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lsp_simplify import paths
from lsp_simplify.llm.labse import find_labse
from lsp_simplify.store.catalogue import MODELS, Progress

_BATCH = 8192


class Vectors:
    """Unit vectors for `words`. An interrupted run resumes at its last whole batch."""

    def __init__(self, model: str, words: Iterable[str], progress: Progress) -> None:
        folder = paths.cache_dir() / "vectors" / model.replace("/", "--")
        folder.mkdir(parents=True, exist_ok=True)
        self._known: dict[str, NDArray[np.float16]] = {}
        for listing in sorted(folder.glob("*.json")):
            vectors = np.load(listing.with_suffix(".npy"))
            self._known.update(zip(json.loads(listing.read_text("utf-8")), vectors, strict=True))
        missing = sorted(set(words) - self._known.keys())
        if not missing:
            return
        import torch
        from sentence_transformers import SentenceTransformer

        pulled = find_labse() if model == MODELS["labse"].source.repo else None
        encoder = SentenceTransformer(str(pulled or model), model_kwargs={"dtype": torch.bfloat16})
        for start in range(0, len(missing), _BATCH):
            progress("Embedding words", start / len(missing))
            batch = missing[start : start + _BATCH]
            vectors = np.asarray(encoder.encode(batch, batch_size=256), np.float16)
            stem = folder / str(len(self._known))
            np.save(stem.with_suffix(".npy"), vectors)
            stem.with_suffix(".json").write_text(json.dumps(batch), "utf-8")
            self._known.update(zip(batch, vectors, strict=True))

    def of(self, words: Sequence[str]) -> NDArray[np.float32]:
        return np.array([self._known[word] for word in words], np.float32)
