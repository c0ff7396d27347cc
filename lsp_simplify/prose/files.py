"""Reading a user's file as text, and writing it back as it was saved."""

import codecs
import json
import os
import re
import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsp_simplify.errors import SimplifyError

MAX_CHARACTERS = 10_000_000
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")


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
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            data = file.read(4 * MAX_CHARACTERS + 5)
    except OSError as error:
        raise SimplifyError(f"cannot read {path}: {error.strerror}") from error
    check_size(len(data) // 4, str(path))
    text, codec = _decode(data)
    # A stray NUL, as a paste or a crash can leave, does not make a text binary.
    if "\0" in text and len(_CONTROL.findall(head := text[:65_536])) > max(1, len(head) // 50):
        raise SimplifyError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; is it binary?")
    check_size(len(text), str(path))
    bom = "\ufeff" * text.startswith("\ufeff")
    return text[len(bom) :], Encoding(codec, bom)


def _decode(data: bytes) -> tuple[str, str]:
    """By rule, since statistical detectors misread short files, or take them for binary."""
    codec = json.detect_encoding(data).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):  # Named with its byte order, a codec leaves the BOM to us.
        codec += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    for name in (codec, "cp1252"):
        with suppress(UnicodeDecodeError):
            return data.decode(name), name
    return data.decode("latin-1"), "latin-1"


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
