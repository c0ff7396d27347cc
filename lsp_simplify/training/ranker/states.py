"""The encoder's states for training rows. They take minutes, so they are kept between runs."""

from collections.abc import Sequence

import numpy as np

from lsp_simplify import paths
from lsp_simplify.context.model import Floats, MaskedModel
from lsp_simplify.stages import cache
from lsp_simplify.stages.evidence import Query
from lsp_simplify.store.catalogue import Progress

_BATCH = 256


def encoder_states(encoder: MaskedModel, queries: Sequence[Query], progress: Progress) -> Floats:
    # The name changes with anything that alters what the encoder makes of a sentence.
    probe = encoder.states(
        [Query("a " * 40 + "probe" + " a" * 40, 80, 85, [], queries[0].language)]
    )
    folder = paths.cache_dir() / f"states-{cache.key(probe.round(1).tolist()).hex()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    known: dict[str, Floats] = {}
    for file in folder.glob("*.npz"):
        with np.load(file) as saved:
            known.update(zip(saved["keys"].tolist(), saved["states"], strict=True))
    keys = [cache.key(*query[:3], query.candidates is None).hex() for query in queries]
    missing = list({k: q for k, q in zip(keys, queries, strict=True) if k not in known}.items())
    for start in range(0, len(missing), _BATCH):
        progress("Reading sentences with the context model", start / len(missing))
        batch = dict(missing[start : start + _BATCH])
        states = encoder.states(list(batch.values())).astype(np.float16)
        with (partial := folder / "partial").open("wb") as out:
            np.savez(out, keys=list(batch), states=states)
        partial.replace(folder / f"{len(known)}.npz")
        known.update(zip(batch, states, strict=True))
    return np.array([known[key] for key in keys], np.float32)
