"""An endpoint as users meet it: a real llama-server, and a mock behind the commands and editor."""

# ruff: noqa: E402
import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import pytest
from client import Client, ranges, span
from support import assert_refused, require, require_extra, run, wait_until, write

require_extra("endpoint", "openai")
require_extra("llm", "llama_cpp")

from endpoint_mock import MockEndpoint

from lsp_simplify.llm.chat import Question
from lsp_simplify.llm.endpoint import Endpoint
from lsp_simplify.llm.engine import Llm
from lsp_simplify.llm.remote import RemoteLlm

TEXT = "It was an arduous climb."
STATUS = {"experimental": {"simplifyStatus": True}}
QUESTION = Question("They purchased a new car last week.", "purchased")


@contextmanager
def llama_server(gguf, *options):
    require(shutil.which("llama-server"), "needs llama-server; see .ci/llama-server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "-m", gguf, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--threads", "1", "--ctx-size", "4096", "--offline", *options]

    def is_up():
        assert process.poll() is None
        with suppress(OSError):
            connection = HTTPConnection("127.0.0.1", port)
            connection.request("GET", "/health")
            return connection.getresponse().status == 200

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(is_up)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture
def mock():
    with MockEndpoint() as mock:
        yield mock


def test_llama_server_gives_an_untuned_models_score_as_we_do(untuned_model, bare_home):
    with llama_server(untuned_model, "--parallel", "10", "--kv-unified", "--api-key", "k") as url:
        options = "--endpoint", url, "--endpoint-key-env", "TEAM_KEY"
        result = run("doctor", *options, env=bare_home | {"TEAM_KEY": "wrong"})
        assert result.returncode == 1 and "HTTP 401" in result.stdout
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TEAM_KEY", "k")
            endpoint = Endpoint(url, key_env="TEAM_KEY")
        [answer] = RemoteLlm(endpoint, tagged=False).answer([QUESTION])
        france = [{"role": "user", "content": "What is the capital of France?"}]
        assert "Paris" in endpoint.chat(france, temperature=0, max_tokens=12)[0]
    assert answer.score == pytest.approx(Llm(untuned_model, 1).score(*QUESTION[:2]), abs=0.06)
    assert answer.votes


def test_llama_server_serves_a_tuned_model_with_too_few_slots_for_n(small_model, bare_home):
    with llama_server(small_model, "--parallel", "2") as url:
        [answer] = RemoteLlm(Endpoint(url), tagged=True).answer([QUESTION])
        with Client({"endpoint": url, "endpoint_format": "tagged"}, env=bare_home) as client:
            client.open(TEXT)
            client.hover_until(0, 11, "Scored from the LLM", seconds=300)
            assert client.warnings() == []
    assert answer.score == pytest.approx(Llm(small_model, 1).score(*QUESTION[:2]), abs=0.03)
    assert answer.votes  # Its samples are not seeded, so no one word is certain.


def test_the_editor_is_told_where_text_goes_and_rides_out_a_failure(mock, bare_home, user_folder):
    write(user_folder, {"simplify.toml": f'endpoint = "{mock.url}"'})
    working, mock.respond = mock.respond, lambda body: (429, {})
    with Client({}, STATUS, env=bare_home) as client:
        assert client.open(TEXT)
        assert "rate limit" in client.next_warning()
        assert f"sent to {mock.host}" in client.received("window/showMessage")[0]["message"]
        assert client.received("lsp-simplify/status")[-1]["endpoint"] == mock.host
        client.hover_until(0, 11, "Scored from its sentence")
        mock.respond = working
        client.change(span(0, 24, 0, 24), "\n")
        assert "10 of 10 votes" in client.hover_until(0, 11, "Scored from the LLM")
        assert len(client.warnings()) == 1
        client.configure(stage="context")
        client.hover_until(0, 11, "Scored from its sentence")
        assert client.received("lsp-simplify/status")[-1]["endpoint"] is None


def test_work_on_a_sentence_that_has_gone_is_dropped(mock, bare_home):
    working = mock.respond
    mock.respond = lambda body: (mock.hang if "climb" in str(body) else working)(body)
    with Client({"endpoint": mock.url}, env=bare_home) as client:
        client.open(TEXT)
        wait_until(lambda: mock.requests)
        assert ranges(client.change(None, "We utilize it.")) == ["0:3-0:10"]
        client.hover_until(0, 4, "Scored from the LLM")
        # Had it been waited for, it would have timed out and been sent again.
        assert sum("climb" in each for each in mock.asked_about()) == 1


def test_a_workspace_cannot_name_an_endpoint(mock, bare_home, tmp_path):
    write(tmp_path, {"simplify.toml": f'endpoint = "{mock.url}"'})
    with Client({}, env=bare_home, root=tmp_path) as client:
        uri = (tmp_path / "a.md").as_uri()
        client.open(TEXT, uri)
        assert "only your own settings may give endpoint" in client.warnings()[0]
        client.configure(endpoint=mock.url)
        wait_until(lambda: client.hover(0, 11, uri) and len(client.warnings()) > 1)
        assert any("an endpoint is not taken" in each for each in client.warnings())
        wait_until(lambda: "from its sentence" in client.hover(0, 11, uri))
        time.sleep(0.5)
    assert mock.requests == []


def test_commands_use_the_users_endpoint_and_do_without_it(mock, bare_home, user_folder):
    write(user_folder, {"simplify.toml": f'endpoint = "{mock.url}"\nmodel = "big"'})
    said = run("doctor", env=bare_home).stdout
    assert f"sent to {mock.host}" in said and f"ready: big at {mock.host}" in said
    assert "stays on this machine" not in said

    def check(text, *options):
        return run("check", "--format", "json", *options, "-", stdin=text, env=bare_home)

    assert json.loads(check(TEXT).stdout)[0]["suggestions"][0] in ("hard", "tough")
    assert "climb" in mock.asked_about()[-1]
    mock.respond = lambda body: (200, b"<html>")
    result = check("We utilize it.")
    assert result.returncode == 0 and mock.host in result.stderr
    assert json.loads(result.stdout)[0]["suggestions"][0] == "use"
    assert_refused(check("We utilize it.", "--strict"), mock.host)
