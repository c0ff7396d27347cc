"""Fixtures that every test file shares."""

import os
from pathlib import Path

import pytest
from support import ignore_progress, require

from lsp_simplify import Checker, Settings, SimplifyError
from lsp_simplify.store import install

# Tests leave the user's own models alone, and download theirs only on the first run.
if not os.environ.get("LSP_SIMPLIFY_HOME"):
    os.environ["LSP_SIMPLIFY_HOME"] = str(Path(__file__).parent.parent / "build" / "test-home")
_HOME = os.environ["LSP_SIMPLIFY_HOME"]


@pytest.fixture(scope="session", autouse=True)
def _no_user_settings(tmp_path_factory):
    os.environ["LSP_SIMPLIFY_CONFIG"] = str(tmp_path_factory.mktemp("config"))


@pytest.fixture
def user_folder(tmp_path_factory, monkeypatch):
    """A config folder of the user's, for one test to write in."""
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("LSP_SIMPLIFY_CONFIG", str(folder))
    return folder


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


@pytest.fixture(scope="session")
def context_model() -> Path:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LSP_SIMPLIFY_HOME", _HOME)
        try:
            return install.pull("context", ignore_progress)
        except SimplifyError as error:
            require(False, str(error))


@pytest.fixture(scope="session", params=["lexicon", "context"])
def checker(request):
    """What holds in the lexicon stage must still hold once the context model has spoken."""
    if request.param == "context":
        request.getfixturevalue("context_model")
    with Checker(Settings(stage=request.param)) as checker:
        yield checker


@pytest.fixture
def offline(tmp_path):
    """The environment of a machine with no models and no network."""
    return {
        "LSP_SIMPLIFY_HOME": str(tmp_path / "home"),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "1",
    }
