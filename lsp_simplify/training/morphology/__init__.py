"""Build-time inflection for the languages other than English.

The mechanisms are here, and what is particular to a language is in models/<code>/morphology.toml.
"""

import tomllib
from pathlib import Path

from lsp_simplify.training.morphology.base import Forms, Morphology
from lsp_simplify.training.morphology.german import German
from lsp_simplify.training.morphology.japanese import Japanese
from lsp_simplify.training.morphology.romance import Romance

__all__ = ["Forms", "Morphology", "load"]

_FAMILIES = {"plain": Morphology, "romance": Romance, "german": German, "japanese": Japanese}


def load(folder: Path, data: Path) -> Morphology:
    """The morphology that `folder` describes. Relative paths to sources are in `data`."""
    recipe = tomllib.loads((folder / "morphology.toml").read_text(encoding="utf-8"))
    return _FAMILIES[recipe["family"]](recipe, folder, data)
