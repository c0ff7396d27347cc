"""Fixtures that every test file shares."""

import os
import shutil
from pathlib import Path

import pytest
from support import ignore_progress, require

from lsp_simplify import Checker, Settings, SimplifyError
from lsp_simplify.store import catalogue, hub, install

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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    require(chromium, "needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def offline(tmp_path):
    """The environment of a machine with no models and no network."""
    return {
        "LSP_SIMPLIFY_HOME": str(tmp_path / "home"),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "1",
    }


@pytest.fixture
def bare_home(offline, context_model):
    """The same with the context model: no LLM, no LaBSE to load, and nothing in the cache."""
    models = Path(offline["LSP_SIMPLIFY_HOME"], "models")
    models.mkdir(parents=True)
    (models / "context").symlink_to(context_model)
    return offline


@pytest.fixture(scope="session")
def untuned_model(small_model, tmp_path_factory) -> Path:
    """The small model's base, without our adapter, as a GGUF."""
    from lsp_simplify.llm.build import build_gguf

    source, path = catalogue.entry("small").source, tmp_path_factory.mktemp("llm") / "untuned.gguf"
    base = hub.cached(source) or hub.download(source, path.with_name("base"), ignore_progress)
    build_gguf(base, None, path, "Q8_0")
    return path


@pytest.fixture
def passes(monkeypatch):
    """How many tokens each pass through a GGUF takes in, from now on."""
    from lsp_simplify.llm.runtime import Runtime

    sizes, feed = [], Runtime.feed

    def counting(self, additions):
        sizes.extend([sum(len(tokens) for _, tokens in additions)] * bool(additions))
        feed(self, additions)

    monkeypatch.setattr(Runtime, "feed", counting)
    return sizes
