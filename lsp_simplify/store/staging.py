"""Changes a model's folder all at once, so that nobody ever sees half a model."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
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
    staging = Staging(root / name, _scratch(name))
    with exclusive(root, name, progress):
        # Whatever is there now was left by a process that was killed.
        shutil.rmtree(staging.scratch, ignore_errors=True)
        try:
            staging.draft.mkdir(parents=True)
            yield staging
        finally:
            shutil.rmtree(staging.scratch, ignore_errors=True)


def staged_bytes(name: str) -> int:
    """What another pull, running or killed, has written. A new one needs no room for it again."""
    try:
        return sum(file.stat().st_size for file in _scratch(name).rglob("*"))
    except OSError:
        return 0


def _scratch(name: str) -> Path:
    return paths.models_dir() / f".{name}.partial"


@contextmanager
def workspace(name: str, progress: Progress, kind: str = "training") -> Iterator[Path]:
    """A folder for long work on a model. It is kept until the work succeeds, so that it resumes."""
    work = paths.cache_dir() / kind / name
    with exclusive(work.parent, name, progress):
        work.mkdir(exist_ok=True)
        yield work
        shutil.rmtree(work)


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
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    free = shutil.disk_usage(existing).free
    if free < size:
        raise SimplifyError(
            f"{name} needs {size_text(size)} of disk, and {size_text(free)} is free. "
            f"Free some space, {_ELSEWHERE}."
        )


def require_memory(size: int, name: str) -> None:
    total = psutil.virtual_memory().total
    if total < size:
        raise SimplifyError(
            f"{name} needs {size_text(size)} of memory, and this machine has {size_text(total)}. "
            "Pull small instead."
        )
