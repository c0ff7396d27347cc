"""Installs, against a mock of the hub on loopback."""

import errno
import hashlib
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
from support import ignore_progress

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import catalogue, install
from lsp_simplify.store.catalogue import Model, Source

FILES = {"config.json": b"{}", "weights/model.bin": b"w" * 3_000_000}
SOURCE = Source("makers/toy", tuple(FILES), sum(map(len, FILES.values())))
TOY = Model("toy", "context", "", SOURCE, "MIT", build=f"{__name__}:build", build_size=1000)


def build(source, target):
    (target / "toy.gguf").write_bytes((source / "weights/model.bin").read_bytes()[:10])


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.reply()

    def do_GET(self):
        name, content = self.reply()
        self.server.downloads.append(name)
        if self.server.fault == "cut" and len(content) > 100:
            # The connection drops part way, and the client's attempts to resume get nothing.
            content = b"" if "Range" in self.headers else content[:100]
        if self.server.fault == "stall":
            self.server.release.wait(30)
        self.wfile.write(content)

    def reply(self):
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        content = FILES.get(name, b"")
        status = self.server.fault if isinstance(self.server.fault, int) else 200
        self.send_response(status if name in FILES else 404)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return name, content

    def log_message(self, *args):
        pass


def point_at(monkeypatch, port):
    url = f"http://127.0.0.1:{port}"
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setenv("HF_ENDPOINT", url)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", url)
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fault, server.downloads, server.release = None, [], threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    point_at(monkeypatch, server.server_port)
    monkeypatch.setenv("LSP_SIMPLIFY_HOME", str(tmp_path / "home"))
    for name, value in [
        ("HF_HUB_CACHE", str(tmp_path / "hf")),
        ("HF_HUB_OFFLINE", False),
        ("HF_HUB_DISABLE_IMPLICIT_TOKEN", True),
        ("HF_HUB_DISABLE_TELEMETRY", True),
    ]:
        monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    monkeypatch.setattr(paths, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setitem(catalogue.MODELS, "toy", TOY)
    yield server
    server.release.set()
    server.shutdown()
    server.server_close()


def pull(name="toy"):
    return install.pull(name, ignore_progress)


def folders():
    return sorted(path.name for path in paths.models_dir().glob("*") if path.is_dir())


def check_fails(message):
    started = time.monotonic()
    with pytest.raises(SimplifyError, match=message) as caught:
        pull()
    assert time.monotonic() - started < 15
    assert "\n" not in str(caught.value)
    assert folders() == []


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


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


def test_two_pulls_share_one_download(hub):
    hub.fault = "stall"
    messages = []
    with ThreadPoolExecutor() as pool:
        first = pool.submit(pull)
        wait_for(lambda: hub.downloads)
        second = pool.submit(install.pull, "toy", lambda message, _: messages.append(message))
        wait_for(lambda: messages)
        assert catalogue.installed("toy") is None
        hub.release.set()
    assert first.result() == second.result()
    assert messages[0].startswith("Waiting")
    assert hub.downloads == list(FILES)


def test_the_leftovers_of_a_killed_pull_are_cleared(hub):
    hub.fault = "stall"
    script = (
        "from lsp_simplify.store.catalogue import *; from lsp_simplify.store.install import pull;"
        f"MODELS['toy'] = {TOY!r}; pull('toy', lambda *_: None)"
    )
    process = subprocess.Popen([sys.executable, "-c", script])
    try:
        wait_for(lambda: hub.downloads)
    finally:
        process.kill()
        process.wait()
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
