"""`lsp-simplify rate`: a page where readers say how hard a document's words are."""

import argparse
import secrets
import shlex
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lsp_simplify.cli.sources import read_sources
from lsp_simplify.cli.terminal import complain, count, inert
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.address import is_loopback
from lsp_simplify.prose.files import Encoding, write_file
from lsp_simplify.rating.book import HEADING, Book
from lsp_simplify.rating.rowfile import note_path, open_rows
from lsp_simplify.rating.server import RatingServer
from lsp_simplify.rating.words import items_of, marks_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="FILE", nargs="+", help="a document, a folder, or - for stdin")
    add(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        default="ratings.tsv",
        help="where the ratings are added (default: %(default)s)",
    )
    add("--count", metavar="N", type=int, default=40, help="words for each reader (default: 40)")
    add("--language", metavar="CODE", help="the documents' language (default: auto)")
    add("--comments", action="store_true", default=None, help="read comments in source code")
    add("--host", default="127.0.0.1", help="0.0.0.0 lets other devices in (default: %(default)s)")
    add("--port", type=int, help="default: the same as last time, or any free one")
    add("--new-link", action="store_true", help="stop the link of earlier runs from working")
    parser.set_defaults(editor_settings=None, no_config=False, stdin_name=None)


def run(args: argparse.Namespace) -> int:
    if args.count < 1:
        raise SimplifyError("--count must be at least 1")
    sources, failed = read_sources(args)
    if failed:
        return 2
    items = items_of(
        mark for each in sources for mark in marks_in(each.text, each.format, each.settings)
    )
    if not items:
        raise SimplifyError("found no words to rate; is it prose, in a language that we read?")
    with open_rows(args.output, HEADING) as file:
        book = Book(file)

        def listen(port: int, secret: str) -> RatingServer:
            try:
                return RatingServer((args.host, port), secret, items, args.count, book, complain)
            except (OSError, OverflowError, TypeError) as error:
                raise SimplifyError(f"cannot listen on {args.host}:{port}: {error}") from error

        with _as_last_time(listen, args) as server, suppress(KeyboardInterrupt):
            address = link(args.host, server.server_address[1], server.secret)
            print(f"Each reader rates {count(min(args.count, len(items)), 'word')} at:\n{address}")
            if not is_loopback(address):
                print("Anyone on the network with this link can read the text. It is unencrypted.")
            print(inert(f"Each rating is saved to {args.output}. Ctrl-C stops."), flush=True)
            server.serve_forever()
        ratings, readers = book.totals()
    print(f"\n{count(ratings, 'rating')} from {count(readers, 'reader').lower()}.")
    if ratings:
        rows = inert(shlex.quote(str(args.output)))
        print(f"To fit a level to them: lsp-simplify train level --rows {rows} --name NAME")
    return 0


def link(host: str, port: int, secret: str) -> str:
    if host in ("", "0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{secret}/"


def _as_last_time(
    listen: Callable[[int, str], RatingServer], args: argparse.Namespace
) -> RatingServer:
    """The same files get the same link again, so that readers' open pages go on working."""
    note, server = note_path(".link", args.output, *args.paths), None
    # Standard input may be another text each time, which earlier readers must not see.
    if not (args.new_link or "-" in args.paths):
        with suppress(OSError, ValueError, SimplifyError):
            port, secret = note.read_text("utf-8").split()
            server = listen(int(port) if args.port is None else args.port, secret)
    server = server or listen(args.port or 0, secrets.token_hex(12))
    write_file(note, f"{server.server_address[1]} {server.secret}\n", Encoding())
    return server
