"""Timing a whole process, and giving it a home with the user's models and an empty cache."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lsp_simplify import paths

_STOPPED = 124


class Run(NamedTuple):
    seconds: float | None
    """None if it was stopped."""
    megabytes: float
    output: str


def run(command: list[object], env: dict[str, str], limit: int = 0, fine: int = 0) -> Run:
    """It is stopped after `limit` seconds, if any. `fine` is the highest harmless exit status."""
    # GNU time, because a child of this large process would report our memory as its own.
    wrapped = ["time", "--format=%M", "timeout", str(limit), *map(str, command)]
    started = time.perf_counter()
    done = subprocess.run(wrapped, capture_output=True, text=True, env=os.environ | env)
    seconds = None if done.returncode == _STOPPED else time.perf_counter() - started
    if seconds and done.returncode > fine:
        raise SystemExit(f"{' '.join(wrapped)} failed:\n{done.stderr[-2000:]}")
    return Run(seconds, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout)


@contextmanager
def fresh_home() -> Iterator[dict[str, str]]:
    """Gives the environment that points to it."""
    with tempfile.TemporaryDirectory() as folder:
        if paths.models_dir().exists():
            Path(folder, "models").symlink_to(paths.models_dir())
        yield {"LSP_SIMPLIFY_HOME": folder, "LSP_SIMPLIFY_CONFIG": f"{folder}/config"}


def in_seconds(seconds: float | None) -> str:
    return "–" if seconds is None else f"{seconds:.{2 if seconds < 10 else 0}f}"


def in_ms(seconds: float | None) -> str:
    return "–" if seconds is None else f"{1000 * seconds:,.{1 if seconds < 0.1 else 0}f}"
