"""Helpers that several test files share."""

import os
from importlib.util import find_spec

import pytest


def require(condition: object, reason: str) -> None:
    """Skips on a user's machine. In CI it fails, so that nothing goes untested unnoticed."""
    if condition:
        return
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def require_extra(extra: str, module: str) -> None:
    require(find_spec(module), f"needs the [{extra}] extra")


def ignore_progress(message: str, fraction: float | None) -> None:
    pass
