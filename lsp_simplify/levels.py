"""Reader levels: the three that are built in, and those that users fit to their readers.

A fitted level goes by its name where its file is stored, and anywhere when it is written out in
full, as `clinic:general-0.012`.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import Encoding, read_text, write_file

LEVELS = ("learner", "general", "expert")
_FORMAT = 1
# A name is a file's on any system, and is shown as it stands in Markdown and in terminals.
_NAME = re.compile(r"[a-z][a-z0-9-]{0,39}")
_IN_FULL = re.compile(rf"{_NAME.pattern}:({'|'.join(LEVELS)})([+-]0\.[0-9]{{1,6}})")


class Level(NamedTuple):
    name: str
    base: str
    """The built-in level whose rules it follows."""
    shift: float = 0.0
    """Added to the complexity at which a word is hard at `base`."""

    def threshold(self, thresholds: Mapping[str, float]) -> float:
        return thresholds[self.base] + self.shift

    def in_full(self) -> str:
        return f"{self.name}:{self.base}{self.shift:+.3f}"


def level_names() -> tuple[str, ...]:
    stored = sorted(path.stem for path in _folder().glob("*.json"))
    return tuple(dict.fromkeys([*LEVELS, *filter(_NAME.fullmatch, stored)]))


def level_named(name: str) -> Level:
    if level := find_level(name):
        return level
    raise SimplifyError(f"unknown level {name!r}; choose from {', '.join(level_names())}")


def find_level(name: object) -> Level | None:
    """None if there is no such level. It raises if there is one and its file is damaged."""
    if not isinstance(name, str):
        return None
    if name in LEVELS:
        return Level(name, name)
    if match := _IN_FULL.fullmatch(name):
        return Level(name, match[1], float(match[2]))
    try:
        return _read(level_file(name)) if _NAME.fullmatch(name) else None
    except FileNotFoundError:
        return None


def level_file(name: str) -> Path:
    """Where a fitted level of this name is kept."""
    if name in LEVELS:
        raise SimplifyError(f"{name} is a built-in level; choose another name")
    if not _NAME.fullmatch(name):
        raise SimplifyError(
            f"{name!r} cannot name a level; use up to 40 of a-z, 0-9 and -, starting with a letter"
        )
    return _folder() / f"{name}.json"


def save_level(level: Level) -> None:
    path = level_file(level.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    stored = {"format": _FORMAT, "base": level.base, "shift": level.shift}
    write_file(path, json.dumps(stored) + "\n", Encoding())
    _read.cache_clear()


@cache  # So a running server keeps a level that it has read, whatever becomes of the file.
def _read(path: Path) -> Level:
    if not path.is_file():
        raise FileNotFoundError(path)  # Unlike a result, this is not remembered.
    try:
        stored = json.loads(read_text(path))
        if stored["format"] > _FORMAT:
            raise SimplifyError(f"{path} is from a later lsp-simplify; upgrade to use that level")
        if stored["base"] not in LEVELS or not -1 < stored["shift"] < 1:
            raise ValueError(stored)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise SimplifyError(
            f"the level in {path} is damaged; copy it again, or fit it again with "
            f"`lsp-simplify train level --rows FILE --name {path.stem}`"
        ) from error
    return Level(path.stem, stored["base"], stored["shift"])


def _folder() -> Path:
    from lsp_simplify.config.resolver import user_folder  # It imports the settings, and so this.

    return user_folder() / "levels"
