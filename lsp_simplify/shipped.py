"""Reading the data files that come with the package, and noticing any damage to them."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lsp_simplify.errors import SimplifyError


@contextmanager
def reading_shipped(path: Path) -> Iterator[None]:
    """A damaged file can make its parser raise anything, and the cure is always the same."""
    try:
        yield
    except Exception as error:
        raise SimplifyError(f"{path} is damaged ({error}); install lsp-simplify again") from error


def seal(path: Path, others: Sequence[Path] = ()) -> None:
    """Adds to a JSON object a checksum of itself and of the files that go with it."""
    stored = json.loads(path.read_text("utf-8"))
    stored["checksum"] = _checksum(stored, others)
    path.write_text(json.dumps(stored) + "\n", "utf-8")


def read_sealed(path: Path, others: Sequence[Path] = ()) -> dict[str, Any]:
    """What is still being built has no checksum yet, and is taken as it is."""
    stored: dict[str, Any] = json.loads(path.read_text("utf-8"))
    if "checksum" in stored and stored["checksum"] != _checksum(stored, others):
        raise ValueError("wrong checksum")
    return stored


def _checksum(stored: dict[str, Any], others: Sequence[Path]) -> int:
    # Of the values and not the bytes, as git may change a text file's line ends.
    total = zlib.crc32(json.dumps(stored | {"checksum": None}).encode())
    for path in others:
        total = zlib.crc32(path.read_bytes(), total)
    return total
