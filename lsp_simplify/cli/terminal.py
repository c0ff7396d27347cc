"""Writing to a terminal without letting a document or a file name drive it."""

import os
import re
import sys

# Control characters, and those that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_STYLES = {"place": "1", "word": "1;33", "mark": "33"}


def inert(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def styled(text: str, style: str) -> str:
    colour = os.environ.get("FORCE_COLOR") or (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    )
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text


def count(number: int, thing: str) -> str:
    return f"{f'{number:,}' if number else 'No'} {thing}{'' if number == 1 else 's'}"


def complain(message: str) -> None:
    print(f"lsp-simplify: {inert(message)}", file=sys.stderr)
