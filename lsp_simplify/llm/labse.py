"""How close words are in meaning, by LaBSE."""

from pathlib import Path
from typing import Any

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import catalogue, hub


def find_labse() -> Path | None:
    """LaBSE's folder, among our models or in the user's Hugging Face cache."""
    return catalogue.installed("labse") or hub.cached(catalogue.entry("labse").source)


class Labse:
    """Reads local files only: it never downloads."""

    def __init__(self, threads: int) -> None:
        folder = find_labse()
        if folder is None:
            raise SimplifyError("LaBSE is not installed. Run `lsp-simplify models pull labse`.")
        # These take seconds to import, which a missing model should not have to wait for.
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()  # type: ignore[no-untyped-call]
        torch.set_num_threads(max(1, threads))
        try:
            self._model: Any = SentenceTransformer(str(folder), local_files_only=True)
        except Exception as error:
            raise SimplifyError(
                f"LaBSE in {folder} is damaged. Delete that folder, "
                "then run `lsp-simplify models pull labse`."
            ) from error

    def similarity(self, word: str, others: list[str]) -> list[float]:
        """The cosine between `word` and each of `others`."""
        if not others:
            return []
        vectors = self._model.encode(
            [word, *others], normalize_embeddings=True, show_progress_bar=False
        )
        return [float(cosine) for cosine in vectors[1:] @ vectors[0]]
