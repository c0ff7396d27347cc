"""A mock on loopback of the Hugging Face hub, and of a host of raw files."""

import hashlib
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub


class Hub(BaseHTTPRequestHandler):
    """Serves `server.repos`: for each repository, its files' contents by name."""

    def do_HEAD(self):
        self.reply()

    def do_GET(self):
        name, content = self.reply()
        if name:
            self.server.downloads.append(name)
        if self.server.fault == "cut" and len(content) > 100:
            # The connection drops part way, and the client's attempts to resume get nothing.
            content = b"" if "Range" in self.headers else content[:100]
        if self.server.fault == "stall":
            self.server.release.wait(120)
        self.wfile.write(content)

    def reply(self):
        name, content = self.find(self.path.partition("?")[0].split("/")[1:])
        status = self.server.fault if isinstance(self.server.fault, int) else 200
        self.send_response(404 if content is None else status)
        content = content or b""
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return name, content

    def find(self, parts):
        if parts[:2] == ["api", "models"]:
            repo = "/".join(parts[2:4])
            files = self.server.repos.get(repo, {})
            siblings = [{"rfilename": name, "size": len(data)} for name, data in files.items()]
            return "", json.dumps({"id": repo, "siblings": siblings}).encode() if files else None
        # The hub has `resolve/REVISION` before a file's name, and a raw host has a commit.
        name = "/".join(parts[4:] if "resolve" in parts else parts[3:])
        return name, self.server.repos.get("/".join(parts[:2]), {}).get(name)

    def log_message(self, *args):
        pass


def point_at(monkeypatch, port):
    url = f"http://127.0.0.1:{port}"
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setenv("HF_ENDPOINT", url)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", url)
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)


@contextmanager
def mock_hub(folder, monkeypatch):
    """Also gives the test an empty home and an empty Hugging Face cache, in `folder`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fault, server.downloads, server.release = None, [], threading.Event()
    server.repos = {}
    server.handle_error = lambda *_: None  # Some tests kill a client in the middle of a reply.
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    point_at(monkeypatch, server.server_port)
    monkeypatch.setenv("LSP_SIMPLIFY_HOME", str(folder / "home"))
    for name, value in [
        ("HF_HUB_CACHE", str(folder / "hf")),
        ("HF_HUB_OFFLINE", False),
        ("HF_HUB_DISABLE_IMPLICIT_TOKEN", True),
        ("HF_HUB_DISABLE_TELEMETRY", True),
    ]:
        monkeypatch.setenv(name, str(value))
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    try:
        yield server
    finally:
        server.release.set()
        server.shutdown()
        server.server_close()


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
