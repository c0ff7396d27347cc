"""Helpers that several test files share."""

import os
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest

from lsp_simplify import check


def require(condition: object, reason: str) -> None:
    """Skips on a user's machine. In CI it fails, so that nothing goes untested unnoticed."""
    if condition:
        return
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def require_extra(extra: str, module: str) -> None:
    require(find_spec(module), f"needs the [{extra}] extra")


def ignore_progress(message: str, fraction: float | None) -> None:
    pass


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)


def run(*arguments, stdin=None, env=None, cwd=None):
    """Runs the real command."""
    return subprocess.run(
        [sys.executable, "-m", "lsp_simplify", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        cwd=cwd,
    )


def assert_refused(result, *words):
    """One clear line, and exit 2."""
    assert result.returncode == 2, result
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for word in words:
        assert word in result.stderr


def words(text, format="markdown", **settings):
    return [finding.word for finding in check(text, format, stage="lexicon", **settings)]


def fixed(checker, text, format="markdown"):
    """The text with every first substitute put in."""
    for finding in reversed(checker.check(text, format)):
        text = finding.apply(text)
    return text


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
