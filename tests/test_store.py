"""Installs, against a mock of the hub on loopback."""

import errno
import os
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import huggingface_hub
import pytest
from hub_mock import mock_hub, point_at, wait_for
from support import ignore_progress, require_extra, write

from lsp_simplify import paths
from lsp_simplify.cli.main import main
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import catalogue, install
from lsp_simplify.store.catalogue import Model, Source

FILES = {"config.json": b"{}", "weights/model.bin": b"w" * 3_000_000}
SOURCE = Source("makers/toy", tuple(FILES), sum(map(len, FILES.values())))
TOY = Model("toy", "context", "", SOURCE, "MIT", build=f"{__name__}:build", build_size=1000)


def build(source, target):
    (target / "toy.gguf").write_bytes((source / "weights/model.bin").read_bytes()[:10])


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setitem(catalogue.MODELS, "toy", TOY)
    with mock_hub(tmp_path, monkeypatch) as server:
        server.repos[SOURCE.repo] = FILES
        yield server


def pull(name="toy"):
    return install.pull(name, ignore_progress)


def folders():
    return sorted(path.name for path in paths.models_dir().glob("*") if path.is_dir())


def check_fails(message):
    with pytest.raises(SimplifyError, match=message) as caught:
        pull()
    assert "\n" not in str(caught.value)
    assert folders() == []


@pytest.fixture
def mistral(hub):
    """The stock GGUF's repository, and a LaBSE that is already installed."""
    require_extra("llm", "llama_cpp")
    source = catalogue.entry("mistral").source
    hub.repos[source.repo] = {source.files[0]: b"GGUF" * 1000}
    write(paths.models_dir(), {"labse/config.json": "{}"})
    return source


def machine(monkeypatch, disk=10**11, memory=10**11):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=disk))
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=memory))


def start_pull():
    """`models pull toy` in a process of its own, with no build."""
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from lsp_simplify.store.catalogue import *; from lsp_simplify.cli.main import main;"
        f"MODELS['toy'] = {replace(TOY, build=None)!r};"
        "raise SystemExit(main(['models', 'pull', 'toy']))"
    )
    return subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True)


def test_pull_mistral_states_its_size_and_licence(hub, mistral, monkeypatch, capsys):
    machine(monkeypatch)
    assert main(["models", "pull", "mistral"]) == 0
    assert capsys.readouterr().out.startswith(
        "mistral: 4.4 GB from TheBloke/Mistral-7B-Instruct-v0.2-GGUF, under Apache-2.0\n"
    )
    assert hub.downloads == ["mistral-7b-instruct-v0.2.Q4_K_M.gguf"]
    assert catalogue.find_llm(None).read_bytes() == b"GGUF" * 1000


@pytest.mark.parametrize(("lack", "message"), [("disk", "6.3 GB"), ("memory", "5.0 GB")])
def test_mistral_is_refused_before_any_download(hub, mistral, monkeypatch, lack, message):
    install.remove("labse")
    machine(monkeypatch, **{lack: 4 * 10**9})
    with pytest.raises(SimplifyError, match=f"mistral needs {message} of {lack}"):
        pull("mistral")
    assert hub.downloads == []


def test_a_gguf_from_the_cache_becomes_the_default_though_it_is_old(mistral, monkeypatch):
    machine(monkeypatch)
    os.utime(huggingface_hub.hf_hub_download(mistral.repo, mistral.files[0]), (0, 0))
    os.utime(pull() / "toy.gguf", (100, 100))
    assert pull("mistral") == catalogue.find_llm(None).parent


@pytest.mark.filterwarnings("ignore:Not enough free disk")
def test_the_leftovers_of_a_killed_pull_count_as_free_space(monkeypatch):
    write(paths.models_dir(), {".toy.partial/source/half": "w" * 2_000_000})
    machine(monkeypatch, disk=2_000_000)
    assert pull() == catalogue.installed("toy")


def test_ctrl_c_during_a_download_leaves_nothing(hub):
    hub.fault = "stall"
    with start_pull() as process:
        wait_for(lambda: hub.downloads)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith("Stopped, with toy left as it was.\n")
    assert process.returncode == 130
    assert folders() == []


def test_pull_builds_once_and_keeps_no_source(hub, tmp_path):
    seen = []
    folder = install.pull("toy", lambda *report: seen.append(report))
    assert folder == catalogue.installed("toy") == pull()
    assert (folder / "toy.gguf").read_bytes() == b"w" * 10
    assert seen[0] == ("Downloading makers/toy (3 MB)", 0)
    assert ("Downloading makers/toy (3 MB)", 1) in seen
    assert hub.downloads == list(FILES)
    assert not list(tmp_path.rglob("model.bin"))
    install.remove("toy")
    assert catalogue.installed("toy") is None
    assert folders() == []


def test_what_a_model_needs_is_pulled_too(monkeypatch):
    monkeypatch.setitem(catalogue.MODELS, "plain", replace(TOY, name="plain", build=None))
    monkeypatch.setitem(catalogue.MODELS, "toy", replace(TOY, needs=("plain",)))
    pull()
    for name, content in FILES.items():
        assert (catalogue.installed("plain") / name).read_bytes() == content


@pytest.mark.parametrize("function", [TOY.build, None])
def test_the_hugging_face_cache_is_used_and_left_whole(hub, monkeypatch, function):
    monkeypatch.setitem(catalogue.MODELS, "toy", replace(TOY, build=function))
    cached = [huggingface_hub.hf_hub_download(SOURCE.repo, name) for name in FILES]
    hub.fault = 503
    assert pull() == catalogue.installed("toy")
    install.remove("toy")
    assert all(map(os.path.isfile, cached))


def test_a_new_calibration_is_installed_but_a_users_own_is_kept():
    shipped = paths.SHIPPED / "toy" / "calibration.json"
    beside = pull() / "toy.calibration.json"
    shipped.parent.mkdir(parents=True)
    shipped.write_text("shipped")
    pull()
    assert beside.read_text() == "shipped"
    beside.write_text("mine")
    pull()
    assert beside.read_text() == "mine"


def test_a_failed_upgrade_keeps_the_installed_model(hub):
    folder = pull()
    (paths.SHIPPED / "toy").mkdir(parents=True)
    (paths.SHIPPED / "toy" / "adapter_model.safetensors").write_text("newer")
    hub.fault = 503
    with pytest.raises(SimplifyError):
        pull()
    assert (folder / "toy.gguf").exists()


def test_pull_leaves_a_trained_model_alone():
    trained = paths.models_dir() / "toy" / "toy.gguf"
    trained.parent.mkdir(parents=True)
    trained.write_text("hours of work")
    pull()
    assert trained.read_text() == "hours of work"


def test_two_processes_share_one_download(hub):
    hub.fault = "stall"
    with start_pull() as first:
        wait_for(lambda: hub.downloads)
        with start_pull() as second:
            assert second.stderr.readline().startswith("Waiting")
            assert catalogue.installed("toy") is None
            hub.release.set()
            assert first.wait() == second.wait() == 0
    assert catalogue.installed("toy")
    assert hub.downloads == list(FILES)


def test_the_leftovers_of_a_killed_pull_are_cleared(hub):
    hub.fault = "stall"
    with start_pull() as process:
        wait_for(lambda: hub.downloads)
        process.kill()
    assert folders() == [".toy.partial"]
    assert catalogue.installed_names() == []
    hub.fault = None
    pull()
    assert folders() == ["toy"]


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "Check the network"), (503, "503. Try later"), (404, "404")]
)
def test_a_failing_hub(hub, caplog, fault, message):
    hub.fault = fault
    check_fails(message)
    assert caplog.text == ""


def test_no_network(monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        point_at(monkeypatch, refusing.getsockname()[1])
        check_fails("Check the network")


def test_offline_mode(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    check_fails("HF_HUB_OFFLINE")


def test_too_little_disk_is_found_before_downloading(hub, monkeypatch, tmp_path):
    free = shutil.disk_usage(tmp_path).free
    monkeypatch.setitem(catalogue.MODELS, "toy", replace(TOY, build_size=2 * free))
    check_fails("toy needs .* of disk")
    assert hub.downloads == []


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "Free some space"),
        (RuntimeError("bad\nheader"), "Cannot convert .* bad header"),
    ],
)
def test_a_build_that_fails_half_way(monkeypatch, error, message):
    def failing(source, target):
        (target / "toy.gguf").write_text("half")
        raise error

    monkeypatch.setattr(sys.modules[__name__], "build", failing)
    check_fails(message)


def test_a_disk_that_fills_during_the_download(monkeypatch):
    def fill(url, file, **options):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("huggingface_hub.file_download.http_get", fill)
    check_fails("No space left on device. Free some space")


def test_a_home_that_cannot_be_written(tmp_path):
    # Permissions do not stop root, but a file in the way stops everyone.
    (tmp_path / "home").write_text("")
    check_fails("Cannot write to .*LSP_SIMPLIFY_HOME")


def test_an_llm_names_the_missing_extra_before_downloading(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    with pytest.raises(SimplifyError, match=r"pip install .*\[llm\]"):
        pull("small")
    assert hub.downloads == []


@pytest.mark.parametrize("name", ["..", "../models", "", "/", "absent"])
def test_only_installed_models_can_be_removed(name):
    pull()
    with pytest.raises(SimplifyError, match="not installed"):
        install.remove(name)
    assert folders() == ["toy"]


def test_find_llm(tmp_path):
    assert catalogue.find_llm(None) is None
    for setting, message in [
        ("small", "models pull small"),
        ("context", "not an LLM"),
        (str(tmp_path), "neither"),
        ("~nobody-at-all/\0.gguf", "neither"),
    ]:
        with pytest.raises(SimplifyError, match=message):
            catalogue.find_llm(setting)
    older = pull() / "toy.gguf"
    os.utime(older, (0, 0))
    newer = paths.models_dir() / "trained" / "trained.gguf"
    newer.parent.mkdir()
    newer.write_text("")
    assert catalogue.find_llm(None) == newer
    assert catalogue.find_llm("toy") == catalogue.find_llm(str(older)) == older


def test_the_catalogue_imports_nothing_heavy():
    script = (
        "import sys, lsp_simplify.store.catalogue, lsp_simplify.llm.prompt;"
        "print(*{'huggingface_hub', 'numpy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
