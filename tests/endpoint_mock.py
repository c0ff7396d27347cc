"""An OpenAI-compatible server on loopback, which does whatever a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Score: 5. Simpler: hard, tough"


def choices(*texts, **more):
    """A good reply's status and body."""
    made = [{"message": {"content": text}, "finish_reason": "stop", **more} for text in texts]
    return 200, {"choices": made}


class MockEndpoint:
    """`respond` takes a request's body, and gives a status, a body, and perhaps headers."""

    def __init__(self):
        self.respond = lambda body: choices(*[REPLY] * body.get("n", 1))
        self.models = ["only"]
        self.requests, self.headers = [], []
        self.closing = threading.Event()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.reply(200, {"data": [{"id": name} for name in mock.models]})

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                mock.requests.append(body)
                mock.headers.append(str(self.headers))
                self.reply(*mock.respond(body))

            def reply(self, status, body, headers=None):
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                usual = {"content-type": "application/json", "retry-after-ms": "1"}
                with suppress(OSError):
                    self.send_response(status)
                    for header in (usual | {"content-length": len(data)} | (headers or {})).items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def hang(self, body):
        """A `respond` that does not, for as long as the test lasts."""
        self.closing.wait()
        return 500, {}

    def asked_about(self):
        """The last message of each request so far."""
        return [request["messages"][-1]["content"] for request in self.requests]
