"""Changes a model's folder all at once, so that nobody ever sees half a model."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.catalogue import Progress, size_text

_ELSEWHERE = "or set LSP_SIMPLIFY_HOME to another folder"


@dataclass(frozen=True)
class Staging:
    folder: Path
    """Where the model is installed."""
    scratch: Path
    """A sibling for work in progress. It is gone afterwards, whatever happens."""

    @property
    def draft(self) -> Path:
        """The folder to build the model in."""
        return self.scratch / "draft"

    def publish(self) -> Path:
        self.withdraw()
        return self.draft.rename(self.folder)

    def withdraw(self) -> None:
        if self.folder.exists():
            self.folder.rename(self.scratch / "withdrawn")


@contextmanager
def staged(name: str, progress: Progress) -> Iterator[Staging]:
    """Holds the sole right to change this model."""
    root = paths.models_dir()
    staging = Staging(root / name, root / f".{name}.partial")
    with exclusive(root, name, progress):
        # Whatever is there now was left by a process that was killed.
        shutil.rmtree(staging.scratch, ignore_errors=True)
        try:
            staging.draft.mkdir(parents=True)
            yield staging
        finally:
            shutil.rmtree(staging.scratch, ignore_errors=True)


@contextmanager
def exclusive(root: Path, name: str, progress: Progress) -> Iterator[None]:
    """Locks a name in a folder against other processes, and explains failures to write there."""
    lock = FileLock(root / f".{name}.lock")
    try:
        root.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress(f"Waiting for another process that is working on {name}", None)
            lock.acquire()
        yield
    except OSError as error:
        denied = error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR)
        advice = "Make it writable" if denied else "Free some space"
        raise SimplifyError(
            f"Cannot write to {root}: {error.strerror or error}. {advice}, {_ELSEWHERE}."
        ) from error
    finally:
        lock.release()


def require_space(folder: Path, size: int, name: str) -> None:
    free = shutil.disk_usage(folder).free
    if free < size:
        raise SimplifyError(
            f"{name} needs {size_text(size)} of disk, and {size_text(free)} is free. "
            f"Free some space, {_ELSEWHERE}."
        )
