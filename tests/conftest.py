"""Fixtures that every test file shares."""

import os
from pathlib import Path

import pytest
from support import ignore_progress, require

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import install

# Tests leave the user's own models alone, and download theirs only on the first run.
if not os.environ.get("LSP_SIMPLIFY_HOME"):
    os.environ["LSP_SIMPLIFY_HOME"] = str(Path(__file__).parent.parent / "build" / "test-home")
_HOME = os.environ["LSP_SIMPLIFY_HOME"]


@pytest.fixture(scope="session")
def small_model() -> Path:
    """The small model's GGUF. The store's lock makes parallel workers share one pull."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LSP_SIMPLIFY_HOME", _HOME)
        try:
            folder = install.pull("small", ignore_progress)
        except SimplifyError as error:
            require(False, str(error))
    return folder / "small.gguf"
