"""The systems of two MLSP 2024 papers, to measure ours against. docs/papers.md describes them.

Only `predict` and `evaluate` use them, and each is imported only when it is run.
"""

from typing import NamedTuple

from lsp_simplify.settings import LLM_KEYS


class System(NamedTuple):
    function: str
    """`module:function` in this package. It takes a `Job`, and gives an `Answer` for each spot."""
    tasks: tuple[str, ...]
    options: tuple[str, ...]
    """Those that it reads."""
    needs: tuple[str, str] | None = None
    """An extra, and a module that shows it to be installed."""
    sorts: tuple[str, ...] = ()
    """The orders that its substitutes can be in. The first is the default."""


_LLM, _TRAIN = ("llm", "sentence_transformers"), ("train", "pooch")
_TRAINED = ("encoder", "train_rows", "data")
_PROMPTED = ("model", "endpoint", "endpoint_key_env", "also", "shots")
SORTS = ("probability", "frequency", "distance")
SYSTEMS = {
    "embedding-baseline": System(
        "embeddings:baseline", ("lcp", "ls"), ("sort", "vocabulary"), _LLM, SORTS[1:]
    ),
    "masked-lm": System("masked:masked_lm", ("ls",), ("sort", "encoder"), _LLM, SORTS),
    "encoder-mlp": System("mlp:encoder_mlp", ("lcp",), _TRAINED, _TRAIN),
    "encoder-ensemble": System("ensemble:encoder_ensemble", ("lcp",), _TRAINED, _TRAIN),
    "self-consistency": System("votes:self_consistency", ("lcp", "ls"), LLM_KEYS),
    "prompting": System("prompting:prompting", ("ls",), _PROMPTED),
    "labse-union": System("masked:labse_union", ("ls",), ("encoder", *_PROMPTED), _LLM),
}
