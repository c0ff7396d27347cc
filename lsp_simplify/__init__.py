"""Find the words that readers will find hard, and simpler ones to use instead."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lsp_simplify.checker import Checker, check
    from lsp_simplify.config.resolver import settings_for
    from lsp_simplify.errors import SimplifyError
    from lsp_simplify.findings.types import Finding
    from lsp_simplify.settings import Settings

__version__ = "0.1.0"
__all__ = ["Checker", "Finding", "Settings", "SimplifyError", "check", "settings_for"]

# Imported on first use, so that the worker and `--help` never pay for spaCy.
_HOMES = {
    "Checker": "checker",
    "Finding": "findings.types",
    "Settings": "settings",
    "SimplifyError": "errors",
    "check": "checker",
    "settings_for": "config.resolver",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
