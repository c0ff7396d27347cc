"""Reading a user's file as text, and writing it back as it was saved."""

import codecs
import os
import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import chardet

from lsp_simplify.errors import SimplifyError

MAX_CHARACTERS = 10_000_000
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: str = ""

    def encode(self, text: str, name: str) -> bytes:
        try:
            return (self.bom + text).encode(self.codec)
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            raise SimplifyError(f"{name} is in {self.codec}, which has no {letters!r}") from error


def check_size(size: int, name: str) -> None:
    if size > MAX_CHARACTERS:
        raise SimplifyError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters; split it")


def read_text(path: str | Path) -> str:
    return read_file(path)[0]


def read_file(path: str | Path) -> tuple[str, Encoding]:
    """The text of a file, or of standard input for `-`, with its line ends as they are."""
    try:
        with os.fdopen(0, "rb", closefd=False) if path == "-" else Path(path).open("rb") as file:
            data = file.read(4 * MAX_CHARACTERS + 5)
    except OSError as error:
        raise SimplifyError(f"cannot read {path}: {error.strerror}") from error
    check_size(len(data) // 4, str(path))
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    try:
        codec = codecs.lookup(found["encoding"] or "").name
        text = data.decode(codec)
    except (LookupError, UnicodeDecodeError) as error:
        raise SimplifyError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252; is it binary?"
        ) from error
    check_size(len(text), str(path))
    # Python's `utf-16` writes this machine's byte order, whichever it read.
    if codec == "utf-16" and data.startswith(codecs.BOM_UTF16_BE):
        return text, Encoding("utf-16-be", "\ufeff")
    return text, Encoding("utf-8" if codec == "ascii" else codec)


def write_file(path: Path, text: str, encoding: Encoding) -> None:
    """All or nothing. A link stays a link, and the file keeps its permissions and owner."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    data = encoding.encode(text, str(path))
    try:
        with draft.open("xb") as file:
            if target.exists():
                _take_rights(draft, target)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise SimplifyError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _take_rights(draft: Path, target: Path) -> None:
    status = target.stat()
    if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(0, "it is read-only")
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(draft, status.st_uid, status.st_gid)
    shutil.copymode(target, draft)
