"""Reading a user's file as text."""

import sys
from pathlib import Path

import charset_normalizer

from lsp_simplify.errors import SimplifyError

MAX_CHARACTERS = 10_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def check_size(size: int, name: str) -> None:
    if size > MAX_CHARACTERS:
        raise SimplifyError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters; split it")


def read_text(path: str | Path) -> str:
    """The text of a file, or of standard input for `-`, with its line ends as they are."""
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            data = file.read(4 * MAX_CHARACTERS + 5)
    except OSError as error:
        raise SimplifyError(f"cannot read {path}: {error.strerror}") from error
    check_size(len(data) // 4, str(path))
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    if match is None or "\0" in (text := str(match)):
        raise SimplifyError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; is it binary?")
    check_size(len(text), str(path))
    return text
