"""A small LSP client that talks to the real server process. The benchmarks use it too."""

import json
import os
import queue
import subprocess
import sys
import threading
import time

URI = "file:///doc.md"
SERVE = ("-m", "lsp_simplify", "serve", "--stdio")


def span(start_line, start, end_line, end):
    return {
        "start": {"line": start_line, "character": start},
        "end": {"line": end_line, "character": end},
    }


def ranges(diagnostics):
    """As `line:column-line:column`."""
    ends = [(d["range"]["start"], d["range"]["end"]) for d in diagnostics]
    return [f"{a['line']}:{a['character']}-{b['line']}:{b['character']}" for a, b in ends]


class Client:
    def __init__(
        self, settings=None, capabilities=None, env=None, process_id=None, root=None, program=SERVE
    ):
        self.process = subprocess.Popen(
            [sys.executable, *program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **(env or {})},
        )
        self.seen = []
        self.configuration = None
        self._inbox = queue.Queue()
        self._count = 0
        threading.Thread(target=self._read, daemon=True).start()
        self.capabilities = self.request(
            "initialize",
            processId=process_id,
            rootUri=root and root.as_uri(),
            capabilities=capabilities or {},
            initializationOptions={"stage": "lexicon"} if settings is None else settings,
        )["capabilities"]
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            self._inbox.put(json.loads(stream.read(int(header.split(b":")[1]))))
        self._inbox.put(None)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        self._count += 1
        self._send(id=self._count, method=method, params=params or None)
        reply = self.wait(lambda m: m.get("id") == self._count and "method" not in m)
        assert "error" not in reply, reply
        return reply.get("result")

    def wait(self, wanted, seconds=120):
        deadline = time.monotonic() + seconds
        while True:
            message = self._inbox.get(timeout=max(deadline - time.monotonic(), 0))
            assert message, "the server has ended"
            self.seen.append(message)
            if "id" in message and "method" in message:
                asked = message["method"] == "workspace/configuration"
                self._send(id=message["id"], result=[self.configuration] if asked else None)
            if wanted(message):
                return message

    def received(self, method):
        return [m["params"] for m in self.seen if m.get("method") == method]

    def warnings(self):
        return [m["message"] for m in self.received("window/showMessage") if m["type"] <= 2]

    def next_warning(self):
        self.wait(lambda m: m.get("method") == "window/showMessage" and m["params"]["type"] <= 2)
        return self.warnings()[-1]

    def diagnostics(self, uri=URI, version=None):
        def wanted(message):
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            params = message["params"]
            return params["uri"] == uri and version in (None, params.get("version"))

        return self.wait(wanted)["params"]["diagnostics"]

    def open(self, text, uri=URI, language="markdown"):
        self._count += 1
        item = {"uri": uri, "languageId": language, "version": self._count, "text": text}
        self.notify("textDocument/didOpen", textDocument=item)
        return self.diagnostics(uri, self._count)

    def change(self, place, text, uri=URI):
        self._count += 1
        self.notify(
            "textDocument/didChange",
            textDocument={"uri": uri, "version": self._count},
            contentChanges=[{"range": place, "text": text} if place else {"text": text}],
        )
        return self.diagnostics(uri, self._count)

    def close(self, uri=URI):
        self.notify("textDocument/didClose", textDocument={"uri": uri})
        return self.diagnostics(uri)

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", settings={"lsp-simplify": settings})

    def hover(self, line, character, uri=URI):
        position = {"line": line, "character": character}
        found = self.request("textDocument/hover", textDocument={"uri": uri}, position=position)
        return found and found["contents"]["value"]

    def hover_until(self, line, character, wanted, seconds=120):
        deadline = time.monotonic() + seconds
        while wanted not in (text := self.hover(line, character)):
            assert time.monotonic() < deadline, (text, self.warnings())
            time.sleep(0.1)
        return text

    def fixes(self, place, uri=URI, **context):
        return self.request(
            "textDocument/codeAction",
            textDocument={"uri": uri},
            range=place,
            context={"diagnostics": [], **context},
        )
