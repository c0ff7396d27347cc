"""Workers that crash, hang or idle, and which words a slow model is asked about."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from client import URI, Client, span
from support import require, wait_until

from lsp_simplify import Settings, paths
from lsp_simplify.stages import process
from lsp_simplify.stages.cache import Cache, key
from lsp_simplify.stages.evidence import Query
from lsp_simplify.stages.faults import Cancelled, Setback
from lsp_simplify.stages.models import open_stage

TEXT = "It was an arduous climb."
QUERY = Query(TEXT, 10, 17, ["hard"])
FILLER = "\n\n" + "The dog sat by the door. " * 20 + "\n\n"


def workers(pid, kind):
    found = []
    for each in psutil.Process(pid).children():
        try:
            found += [each] * (kind in each.cmdline())
        except psutil.Error:
            continue
    return found


@pytest.fixture
def home(bare_home, monkeypatch):
    for name, value in bare_home.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def context(home):
    """A started stage, and its worker."""
    before = workers(os.getpid(), "context")
    with closing(open_stage("context", Settings())) as stage:
        stage.start()
        [worker] = set(workers(os.getpid(), "context")) - set(before)
        yield stage, worker


@pytest.fixture
def large_model(small_model, tmp_path):
    """The small model, padded to the size of a large one."""
    path = shutil.copy(small_model, tmp_path / "large.gguf")
    os.truncate(path, 610_000_000)
    yield path
    path.unlink()


def test_a_killed_worker_is_restarted_and_the_editor_keeps_its_answers(home):
    with Client({"stage": "context"}) as client:
        client.open(TEXT)
        before = client.hover_until(0, 11, "Scored from its sentence")
        [worker] = workers(client.process.pid, "context")
        worker.kill()
        client.change(span(0, 24, 0, 24), "\n\nWe utilize it.")
        assert "will be tried again" in client.next_warning()
        assert client.hover(0, 11) == before
        client.hover_until(2, 4, "Scored from its sentence")
        assert len(client.warnings()) == len(workers(client.process.pid, "context")) == 1


def test_a_hung_worker_is_ended_and_replaced(context):
    stage, worker = context
    worker.suspend()
    patience, stage.patience = stage.patience, 0.5
    with pytest.raises(Setback, match="hung"):
        # It is more than a pipe holds, so that writing it would hang too.
        stage.ask_worker([QUERY._replace(sentence=TEXT * 100)] * 100)
    assert not worker.is_running()
    stage.patience = patience
    assert "hard" in stage.ask([QUERY])[0]["fit"]


def test_a_worker_that_computes_without_end_is_ended(context, monkeypatch):
    stage, worker = context
    monkeypatch.setattr(process, "BUSY_SECONDS", 0.3)
    with pytest.raises(Setback, match="hung"):
        stage.ask_worker([QUERY._replace(sentence=f"{TEXT} {n}") for n in range(2000)])
    assert not worker.is_running()


def test_a_worker_that_runs_out_of_memory_is_replaced(context):
    stage, worker = context
    require(hasattr(worker, "rlimit"), "needs limits on another process's memory")
    worker.rlimit(psutil.RLIMIT_AS, (1, 1))
    with pytest.raises(Setback):
        stage.ask_worker([QUERY._replace(sentence=TEXT * 10_000)] * 500)
    assert not worker.is_running()
    assert "hard" in stage.ask([QUERY])[0]["fit"]


def test_an_llm_drops_stale_work_and_goes_on(home, small_model):
    with closing(open_stage("llm", Settings(model=str(small_model)))) as stage:
        [before] = stage.ask_worker([QUERY])
        running, stale_at = stage.start(), time.monotonic() + 0.3
        with pytest.raises(Cancelled):
            stage.ask_worker([QUERY] * 2000, lambda: time.monotonic() > stale_at)
        assert stage.ask_worker([QUERY]) == [before]
        assert stage.start() is running


def test_an_idle_model_is_unloaded_and_comes_back(home, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nif 'serve' in sys.orig_argv:\n"
        "    from lsp_simplify.server import refiner\n    refiner.IDLE_SECONDS = 0.2\n"
    )
    with Client({"stage": "context"}, env={"PYTHONPATH": str(tmp_path)}) as client:
        client.open(TEXT)
        before = client.hover_until(0, 11, "Scored from its sentence")
        wait_until(lambda: not psutil.Process(client.process.pid).children())
        assert client.hover(0, 11) == before
        client.change(span(0, 24, 0, 24), "\n\nWe utilize it.")
        client.hover_until(2, 4, "Scored from its sentence")
        assert client.warnings() == []


def test_a_large_model_on_a_cpu_reads_near_the_cursor_and_on_request(home, large_model):
    from lsp_simplify.llm.runtime import has_gpu

    if has_gpu():
        pytest.skip("a GPU reads the whole document")
    text = FILLER.join([TEXT, "We utilize it.", "We commence it."])

    def rests(client):
        def is_idle(message):
            return message.get("method") == "lsp-simplify/status" and not message["params"]["busy"]

        client.wait(lambda message: "Loading large" in str(message))
        client.wait(is_idle)

    def is_cached():
        """The middle word's answer. Hovering over it would bring the cursor there."""
        stage = open_stage("llm", Settings(model=str(large_model)))
        wanted = key(stage.identity, Query("We utilize it.", 3, 10, []))
        return Cache(paths.cache_dir() / "answers.sqlite").get([wanted])

    status = {"experimental": {"simplifyStatus": True}}
    with Client({"model": str(large_model)}, status) as client:
        client.open(text)
        rests(client)
        assert "from the LLM" in client.hover(0, 11)
        assert "from the LLM" not in client.hover(8, 4)
        [worker] = workers(client.process.pid, "gguf")
        assert os.name == "nt" or worker.nice() >= 10
        client.hover_until(8, 4, "Scored from the LLM")
        [offer] = [each for each in client.fixes(span(0, 11, 0, 11)) if "LLM" in each["title"]]
        assert offer["command"]["arguments"] == [URI]
        assert not is_cached()
        client.request("workspace/executeCommand", **offer["command"])
        wait_until(is_cached)
        assert client.warnings() == []


def test_two_servers_share_one_cache(home):
    text = "\n\n".join(f"It was an arduous climb on day {n}." for n in range(3))

    def refined(_):
        with Client({"stage": "context"}) as client:
            client.open(text)
            hovers = [client.hover_until(n, 11, "Scored from its sentence") for n in (0, 2, 4)]
            return hovers, client.warnings(), len(workers(client.process.pid, "context"))

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(refined, range(2))
    assert first[1] == second[1] == []
    assert refined(None) == (first[0], [], 0)  # A third needs no worker of its own.
