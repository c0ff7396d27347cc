"""Where shipped files, installed models and caches live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
PACKS = _PACKAGE / "packs"
# Recipes, adapters and weights: `models/` in a checkout, copied into the package in a wheel.
SHIPPED = _PACKAGE / "_models" if (_PACKAGE / "_models").is_dir() else _PACKAGE.parent / "models"
HEAD_FILE = "complexity-head.npy"


def ranker_dir(language: str) -> Path:
    """The folder of a language's ranker weights, and of its `HEAD_FILE`."""
    return SHIPPED / ("en-ranker" if language == "en" else "multilingual-ranker")


def models_dir() -> Path:
    """The folder that holds one subfolder for each installed model."""
    return _home(platformdirs.user_data_path("lsp-simplify", appauthor=False)) / "models"


def cache_dir() -> Path:
    """The folder for what can be worked out again."""
    return _home(platformdirs.user_cache_path("lsp-simplify", appauthor=False)) / "cache"


def _home(default: Path) -> Path:
    return Path(os.environ.get("LSP_SIMPLIFY_HOME") or default)
