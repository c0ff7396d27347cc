"""Any BERT-like model, through transformers: the context stage's two cannot be tuned."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

from lsp_simplify.errors import SimplifyError
from lsp_simplify.stages.evidence import Query
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.stages.models import silent
from lsp_simplify.store.catalogue import Progress

BATCH = 16
_LONGEST_TARGET = 12
# Pieces on each side of the target. Training reads thousands of rows, so it takes fewer.
_STATE_WINDOW, _MASK_WINDOW = 12, 48


class _Pieces(NamedTuple):
    left: list[int]
    target: list[int]
    right: list[int]


def query_of(spot: Spot) -> Query:
    return Query(spot.sentence, spot.start, spot.end, None, spot.lexicon.language)


class Encoder:
    """Its weights are frozen, and its dropout is off."""

    def __init__(self, name: str, progress: Progress) -> None:
        progress(f"Loading {name}", None)
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, loading = AutoModelForMaskedLM.from_pretrained(
                name,
                dtype=torch.float32,
                attn_implementation="eager",  # On a CPU the fused kernel is slow in bfloat16.
                trust_remote_code=False,
                output_loading_info=True,
            )
        except Exception as error:
            reason = str(error).strip().partition("\n")[0][:200]
            raise SimplifyError(f"Cannot load the encoder {name}: {reason}") from error
        if not self._tokenizer.is_fast:
            raise SimplifyError(f"The tokenizer of {name} cannot say where in a text a piece is.")
        self.model: Any = model.requires_grad_(False)
        self._is_whole = not loading["missing_keys"]
        self.name = name
        self.width: int = self.model.config.hidden_size

    @torch.no_grad()
    def read(self, queries: Sequence[Query], progress: Progress = silent) -> torch.Tensor:
        """`states`, for any number of queries."""
        parts = []
        for start in range(0, len(queries), BATCH):
            progress(f"Asking {self.name}", start / len(queries))
            parts.append(self.states(queries[start : start + BATCH]))
        return torch.cat(parts)

    def states(self, queries: Sequence[Query]) -> torch.Tensor:
        """The mean of the last layer over each target's pieces."""
        inputs, is_target = self._batch([self._pieces(each, _STATE_WINDOW) for each in queries])
        with _half_precision():
            hidden: torch.Tensor = self.model.base_model(**inputs).last_hidden_state
        return (hidden.float() * is_target[..., None]).sum(1) / is_target.sum(1, keepdim=True)

    def at_mask(self, query: Query, count: int) -> list[str]:
        """The likeliest pieces where the target is masked, as text."""
        if not self._is_whole:  # What is missing has been filled in at random.
            raise SimplifyError(f"{self.name} has no trained head for filling in a mask.")
        masked = self._pieces(query, _MASK_WINDOW)._replace(target=[self._tokenizer.mask_token_id])
        inputs, is_target = self._batch([masked])
        # Scoring the whole vocabulary at every place would cost more than the layers do.
        only_mask = self.model.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][is_target]
        )
        with only_mask:
            [logits] = self.model(**inputs).logits
        best = logits.argsort(descending=True)[:count].tolist()
        return [self._tokenizer.decode([piece]).strip() for piece in best]

    def _pieces(self, query: Query, window: int) -> _Pieces:
        tokenizer = self._tokenizer
        encoded = tokenizer(
            query.sentence,
            add_special_tokens=False,
            split_special_tokens=True,  # A `[MASK]` in a row is only text.
            return_offsets_mapping=True,
        )
        ids, places = encoded["input_ids"], encoded["offset_mapping"]
        first = sum(end <= query.start for _, end in places)
        past = sum(start < query.end for start, _ in places)
        return _Pieces(
            [tokenizer.cls_token_id, *ids[:first][-window:]],
            ids[first:past][:_LONGEST_TARGET] or [tokenizer.unk_token_id],
            [*ids[past:][:window], tokenizer.sep_token_id],
        )

    def _batch(self, rows: Sequence[_Pieces]) -> tuple[Any, torch.Tensor]:
        ids = [left + target + right for left, target, right in rows]
        inputs = self._tokenizer.pad({"input_ids": ids}, return_tensors="pt", padding_side="right")
        is_target = torch.zeros_like(inputs["input_ids"], dtype=torch.bool)
        for marks, (left, target, _) in zip(is_target, rows, strict=True):
            marks[len(left) : len(left) + len(target)] = True
        return inputs, is_target


def _half_precision() -> torch.autocast:
    """Emulated, bfloat16 is far slower than float32."""
    return torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported())
