"""Writing to a terminal without letting a document or a file name drive it."""

import re
import sys

# Control characters, and those that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def complain(message: str) -> None:
    print(f"lsp-simplify: {inert(message)}", file=sys.stderr)
