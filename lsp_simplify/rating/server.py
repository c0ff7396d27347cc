"""Serves the rating page.

Everything is under a secret path, and there is no cookie. So another page in a reader's browser
has nothing to aim at, even if it points its own host name at this machine.
"""

import json
import re
import secrets
import socket
import sys
from collections.abc import Callable, Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import Any

from lsp_simplify.errors import SimplifyError
from lsp_simplify.rating.book import Book
from lsp_simplify.rating.words import Item, draw

_ASSETS = {
    "": ("page.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
    "wording.json": ("wording.json", "application/json"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_READER = re.compile(r"readers/([0-9a-f]{12})")
_LONGEST_BODY = 200


class RatingServer(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.
    request_queue_size = 128  # A whole class may open the link at once.

    def __init__(
        self,
        address: tuple[str, int],
        secret: str,
        items: Sequence[Item],
        count: int,
        book: Book,
        warn: Callable[[str], None],
    ) -> None:
        self.secret, self.count, self.book, self.warn = secret, count, book, warn
        self.items = {item.key: item for item in items}
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        super().__init__(address, _Handler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A reader may leave at any time.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: RatingServer
    timeout = 60

    def do_GET(self) -> None:
        if (name := self._name()) in _ASSETS:
            file, kind = _ASSETS[name]
            self._send(HTTPStatus.OK, files(__package__).joinpath(file).read_bytes(), kind)
        else:
            self._for_reader(self._send_words)

    def do_PUT(self) -> None:
        # Browsers send another site's PUT only after an OPTIONS request, which is never granted.
        self._for_reader(self._take_rating)

    def log_message(self, format: str, *args: Any) -> None:
        """A log would show the secret."""

    def _name(self) -> str | None:
        """The rest of the path, if it starts with the secret."""
        secret, slash, name = self.path.partition("?")[0][1:].partition("/")
        known = secrets.compare_digest(secret.encode(), self.server.secret.encode())
        return name if known and slash else None

    def _for_reader(self, respond: Callable[[str], None]) -> None:
        if not (match := _READER.fullmatch(self._name() or "")):
            self._send(HTTPStatus.NOT_FOUND, b"Open the whole link, with its last slash.")
            return
        try:
            respond(match[1])
        except SimplifyError as error:
            self.server.warn(str(error))
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR)

    def _send_words(self, reader: str) -> None:
        scores = self.server.book.scores(reader)
        words = [
            {
                "key": item.key,
                "parts": [item.before, item.word, item.after],
                "language": item.language,
                "score": scores.get(item.key),
            }
            for item in draw(self.server.items.values(), reader, self.server.count)
        ]
        self._send(HTTPStatus.OK, json.dumps(words).encode(), "application/json")

    def _take_rating(self, reader: str) -> None:
        try:
            length = min(max(int(self.headers["Content-Length"]), 0), _LONGEST_BODY)
            rating = json.loads(self.rfile.read(length))
            item, score = self.server.items.get(rating["key"]), rating["score"]
            if type(score) is not int or not 1 <= score <= 5:
                raise ValueError(score)
        except (ValueError, KeyError, TypeError):
            self._send(HTTPStatus.BAD_REQUEST)
            return
        if item:
            self.server.book.record(reader, item, score)
        self._send(HTTPStatus.OK if item else HTTPStatus.GONE)

    def _send(self, status: HTTPStatus, body: bytes = b"", kind: str = "text/plain") -> None:
        self.send_response(status)
        content = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | content).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
