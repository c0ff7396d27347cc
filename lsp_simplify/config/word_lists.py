"""Plain-text word lists: a word or phrase on each line, and `#` for comments."""

import re
import zlib
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import Encoding, read_file, read_text, write_file

_COMMENT = re.compile(r"(?:^|\s)#.*")
_SECONDS_TO_WAIT = 5


def read_words(path: Path) -> list[str]:
    return _words(read_text(path))


def add_words(path: Path, words: Iterable[str]) -> None:
    """Puts those that are new at the end, and leaves every byte before them as it was."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _locked(path):
            text, encoding = read_file(path) if path.exists() else ("", Encoding())
            known = {word.casefold() for word in _words(text)}
            new = [word for word in dict.fromkeys(words) if word.casefold() not in known]
            end = "\r\n" if "\r\n" in text else "\n"
            if new:
                text += end if text[-1:] not in "\r\n" else ""
                write_file(path, text + end.join(new) + end, encoding)
    except OSError as error:
        raise SimplifyError(f"cannot write {path}: {error.strerror or error}") from error


def _locked(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    # The lock is kept out of the project, where it would show up as an untracked file.
    lock = paths.cache_dir() / "locks" / f"{zlib.crc32(bytes(path.resolve())):08x}"
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(lock).acquire(_SECONDS_TO_WAIT)
    except Timeout:
        raise
    except OSError:  # A read-only home folder is no reason to refuse a project's word.
        return nullcontext()


def _words(text: str) -> list[str]:
    lines = (" ".join(_COMMENT.sub("", line).split()) for line in text.splitlines())
    return [line for line in lines if line]
