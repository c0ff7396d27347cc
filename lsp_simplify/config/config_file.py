"""One config file: what it says, checked, and what a project's may not say."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import read_text
from lsp_simplify.settings import KEYS, LLM_KEYS, Settings, one_of, strings

TOOL = "lsp-simplify"
TOP_KEYS = (*KEYS, "word_lists", "exclude", "overrides")
OVERRIDE_KEYS = (*(key for key in KEYS if key not in LLM_KEYS), "word_lists", "paths")
_MENTION = re.compile(r"\blsp[-_]simplify\b")

Complain = Callable[[str], None]
Matcher = Callable[[str], bool]


@dataclass
class Section:
    """The top of a file, or one of its overrides."""

    values: dict[str, object] = field(default_factory=dict)
    word_lists: list[Path] = field(default_factory=list)
    applies: Matcher = lambda _: True


@dataclass
class ConfigFile:
    path: Path
    trusted: bool
    """True of the user's own. Any other may have come with a cloned repository."""
    complain: Complain
    sections: list[Section] = field(default_factory=list)
    excludes: Matcher = lambda _: False

    def read(self) -> bool:
        """False for a pyproject.toml with nothing for us. A bad key costs only that key."""
        with self._checked():
            if (table := self._table()) is None:
                return False
            self.sections.append(Section())
            self._fill(self.sections[-1], table, TOP_KEYS)
        return True

    def _table(self) -> dict[str, Any] | None:
        shared = self.path.name == "pyproject.toml"
        text = read_text(self.path)
        if shared and not _MENTION.search(text):
            return None
        self._confined(self.path.name)
        import tomllib

        try:
            table = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise SimplifyError(f"not valid TOML: {error}") from error
        tools = _a_table("tool", table.get("tool", {}))
        for name in filter(_MENTION.fullmatch, tools):
            one_of("table", f"tool.{name}", [f"tool.{TOOL}"])
        if TOOL in tools and (shared or len(table) == 1):
            return _a_table(f"tool.{TOOL}", tools[TOOL])
        return None if shared else table

    def _fill(self, section: Section, table: dict[str, Any], keys: Sequence[str]) -> None:
        for key, value in table.items():
            with self._checked():
                one_of("setting", key, keys)
                if key == "overrides":
                    self._add_overrides(value)
                elif key == "paths":
                    section.applies = matcher(strings(key, value))
                elif key == "exclude":
                    self.excludes = matcher(strings(key, value))
                elif key == "word_lists":
                    section.word_lists = [self._confined(name) for name in strings(key, value)]
                elif key in LLM_KEYS and not self.trusted:
                    raise SimplifyError(f"only your own settings may give {key}, not a project's")
                else:
                    Settings.from_mapping({key: value})
                    section.values[key] = self._model(value) if key == "model" else value

    def _add_overrides(self, tables: object) -> None:
        if not isinstance(tables, list):
            raise SimplifyError("write each of the overrides as [[overrides]], in double brackets")
        for table in tables:
            self.sections.append(Section(applies=lambda _: False))
            self._fill(self.sections[-1], _a_table("an override", table), OVERRIDE_KEYS)
            if "paths" not in table:
                raise SimplifyError('an override needs paths, as in paths = ["docs/api/"]')

    def _model(self, name: str) -> str:
        beside = self.path.parent / name
        return str(beside) if name and beside.is_file() else name

    def _confined(self, name: str) -> Path:
        if self.trusted:
            return self.path.parent / Path(name).expanduser()
        return confined(self.path.parent, name)

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except BrokenConfig:
            raise
        except (SimplifyError, ValueError, RuntimeError) as error:
            self.complain(f"{self.path}: {error}")


class BrokenConfig(SimplifyError):
    """What `refuse` raises. It names its file already."""


def refuse(message: str) -> None:
    raise BrokenConfig(message)


def confined(folder: Path, name: str) -> Path:
    """A file that a project names: it is read and added to, so no link may lead it elsewhere."""
    real, home = Path(os.path.realpath(folder / name)), Path(os.path.realpath(folder))
    if not real.is_relative_to(home) or ".git" in map(str.lower, real.relative_to(home).parts):
        raise SimplifyError(f"{name} leads outside the project; keep the file in {folder}")
    return folder / name


def matcher(patterns: Sequence[str]) -> Matcher:
    """Patterns as in .gitignore."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(each.removeprefix("./") for each in patterns).match_file


def _a_table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SimplifyError(f"{name} must be a table, not {value!r}")
    return value
