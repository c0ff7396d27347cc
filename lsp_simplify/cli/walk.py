"""The files in a folder, less those that git ignores."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsp_simplify.config.resolver import absolute

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NOT_WALKED = {"node_modules", "site-packages"}
_Rules = list[tuple[Path, "GitIgnoreSpec"]]  # Each with its folder, the nearest first.


def walk(folder: Path, complain: Callable[[str], None]) -> Iterator[Path]:
    """Links are not followed: one in a cloned repository could lead to any file of the user's."""
    rules: _Rules = []
    above = [absolute(folder), *absolute(folder).parents]
    root = next((index for index, each in enumerate(above) if (each / ".git").exists()), 0)
    for parent in above[1 : root + 1]:
        rules += _rules(parent)
    # A folder that the user names is meant, even if git ignores it.
    return _walk(folder, [] if _is_ignored(above[0], "/", rules) else rules, complain)


def _walk(folder: Path, rules: _Rules, complain: Callable[[str], None]) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_dir(), entry.name))
    except OSError as error:
        complain(f"cannot read {folder}: {error.strerror}")
        return
    here = absolute(folder)
    rules = _rules(here) + rules
    for entry in entries:
        if entry.name[0] == "." or entry.name in _NOT_WALKED:
            continue
        if entry.is_dir(follow_symlinks=False) and not _is_ignored(here / entry.name, "/", rules):
            yield from _walk(folder / entry.name, rules, complain)
        elif entry.is_file(follow_symlinks=False) and not _is_ignored(here / entry.name, "", rules):
            yield folder / entry.name


def _rules(folder: Path) -> _Rules:
    rules = []
    for file in (folder / ".gitignore", folder / ".git" / "info" / "exclude"):
        # Git, too, goes on without a file or a pattern that it cannot read.
        with suppress(OSError):
            if file.is_file() and not file.is_symlink():
                rules.append((folder, _spec(file.read_text("utf-8-sig", "replace"))))
    return rules


def _spec(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.splitlines():
        with suppress(ValueError):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def _is_ignored(path: Path, end: str, rules: _Rules) -> bool:
    verdicts = (
        spec.check_file(path.relative_to(at).as_posix() + end).include for at, spec in rules
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)
