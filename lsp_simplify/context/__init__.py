"""The context stage's models: converting them, and reading their answers."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lsp_simplify.context.model import MaskedModel


def open_encoder(folder: Path, language: str, threads: int) -> "MaskedModel":
    """Takes the folder of the language's context model."""
    from lsp_simplify.context.english import EnglishEncoder
    from lsp_simplify.context.multilingual import MultilingualEncoder

    return (EnglishEncoder if language == "en" else MultilingualEncoder)(folder, threads)
