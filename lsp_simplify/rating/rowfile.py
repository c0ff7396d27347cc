"""A file of rated rows that grows while a command runs, and is whole whenever that is killed."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import Encoding, read_text, write_file
from lsp_simplify.training.rows import read_rated


class RowFile:
    """Its first line says where the rows are from, so that people's and models' never mix."""

    def __init__(self, path: Path, heading: str) -> None:
        self.path, self._heading = path, heading

    def lines(self) -> list[str]:
        """Those under the heading. They are read afresh, so that the user's own edits stay."""
        if not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size):
            return []
        text = read_text(self.path) if self.path.is_file() else ""
        first, *rest = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if first.strip() != self._heading:
            raise SimplifyError(
                f"{self.path} exists and does not start with {self._heading!r}; "
                "name another file with --output"
            )
        return [line + "\n" for line in rest if line.strip()]

    def save(self, lines: Sequence[str]) -> None:
        text = f"{self._heading}\n{''.join(lines)}"
        write_file(self.path, text.encode(errors="replace").decode(), Encoding())


@contextmanager
def open_rows(path: Path, heading: str) -> Iterator[RowFile]:
    """For this process alone. Any fault of the file shows now, before there is work to lose."""
    file, lock = RowFile(path, heading), FileLock(note_path(".lock", path))
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise SimplifyError(f"another lsp-simplify is writing {path}") from error
    try:
        if lines := file.lines():
            read_rated(path)
        file.save(lines)
        yield file
    finally:
        lock.release()


def note_path(suffix: str, *files: str | Path) -> Path:
    """Where to keep a note about these files, out of the user's own folders."""
    name = hashlib.sha256(b"\0".join(os.fsencode(os.path.realpath(each)) for each in files))
    folder = paths.cache_dir() / "rows"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{name.hexdigest()[:32]}{suffix}"
