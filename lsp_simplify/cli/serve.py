"""`lsp-simplify serve`: the language server."""

import argparse
import gc
import logging

from lsp_simplify.server.server import Server
from lsp_simplify.stdio import private_stdout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted; there is no other way")


def run(args: argparse.Namespace) -> int:
    # pygls logs whole messages when they fail, and those hold the user's text.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server()
    gc.freeze()  # Or every full collection walks all of spaCy, in the middle of a keystroke.
    server.lsp.start_io(stdout=private_stdout())
    server.exit()
