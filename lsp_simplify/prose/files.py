"""Reading a user's file as text, and writing it back as it was saved."""

import codecs
import os
import re
import shutil
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsp_simplify import limits
from lsp_simplify.errors import SimplifyError

_MOST_BYTES = 4 * (limits.CHARACTERS + 1)
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_ENCODINGS += ["cp932", "euc-jp"]
# Colours in a pasted log, or a stray NUL, make chardet call a short text binary.
_STRAY = re.compile(rb"\x1b(?=[\[\]])|\0(?<=[ -~\n]{4}\0)")
_BOM_OR_CONTROL = re.compile(r"[\ufeff\0-\x08\x0e-\x1f]")


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: str = ""

    def encode(self, text: str, name: str) -> bytes:
        try:
            return (self.bom + text).encode(self.codec)
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            raise SimplifyError(f"{name} is in {self.codec}, which has no {letters!r}") from error


def read_text(path: str | Path) -> str:
    return read_file(path)[0]


def read_file(path: str | Path) -> tuple[str, Encoding]:
    """The text of a file, or of standard input for `-`, with its line ends as they are."""
    try:
        with os.fdopen(0, "rb", closefd=False) if path == "-" else Path(path).open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise SimplifyError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > _MOST_BYTES:
        raise limits.OverLimit(limits.CHARACTERS, "characters; split it", str(path))
    try:
        codec = codecs.lookup(_encoding_of(data)).name
        text = data.decode(codec)
    except (LookupError, UnicodeDecodeError) as error:
        raise SimplifyError(
            f"{path} is not text in UTF-8, UTF-16, Windows-1252, Shift-JIS or EUC-JP; is it binary?"
        ) from error
    limits.check_size(text, str(path))
    # Python's `utf-16` writes this machine's byte order, whichever it read.
    if codec == "utf-16" and data.startswith(codecs.BOM_UTF16_BE):
        return text, Encoding("utf-16-be", "\ufeff")
    return text, Encoding("utf-8" if codec == "ascii" else codec)


def _encoding_of(data: bytes) -> str:
    # Nearly every file is plain UTF-8, and chardet's first answer takes 60 ms.
    with suppress(UnicodeDecodeError):
        if not _BOM_OR_CONTROL.search(data.decode()):
            return "utf-8"
    import chardet

    # The spaces keep a last `”` in Windows-1252 from passing for half of a kanji.
    sample = _STRAY.sub(b" ", data) + b"  "
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample) + 1)
    return found["encoding"] or ""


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
