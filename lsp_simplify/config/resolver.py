"""Finds the config files and word lists for a document, and puts them in order of precedence."""

import os
import stat
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import platformdirs

from lsp_simplify.config.config_file import Complain, ConfigFile, Section, confined, refuse
from lsp_simplify.config.word_lists import read_words
from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.formats import format_of
from lsp_simplify.settings import Settings

CONFIG_FILE = "simplify.toml"
PROJECT_LIST = "simplify-words.txt"


def user_folder() -> Path:
    default = platformdirs.user_config_path("lsp-simplify", appauthor=False)
    return Path(os.environ.get("LSP_SIMPLIFY_CONFIG") or default).absolute()


def user_list() -> Path:
    return user_folder() / "words.txt"


def absolute(path: str | Path) -> Path:
    """Without `..`, and without following links: a file belongs where the user sees it."""
    return Path(os.path.normpath(Path(path).absolute()))


class Resolved(NamedTuple):
    settings: Settings
    excluded: bool = False

    def format(self, name: str, language_id: str = "") -> str | None:
        """How to read a file that the user has named or opened. None: not at all."""
        if self.excluded:
            return None
        if found := format_of(name, language_id, self.settings.comments):
            return found
        return None if format_of(name, language_id, True) or _is_code(name, language_id) else "text"


def _is_code(name: str, language_id: str) -> bool:
    """Of a kind that we cannot parse. As plain text, its identifiers would be "fixed"."""
    from pygments.lexers import get_all_lexers

    file = Path(name).name
    return any(
        language_id in aliases or any(fnmatch(file, pattern) for pattern in patterns)
        for _, aliases, patterns, _ in get_all_lexers(plugins=False)
    )


class _Project(NamedTuple):
    config: ConfigFile | None
    lists: tuple[Path, ...]  # Those called PROJECT_LIST, nearest first.


class Resolver:
    """Reads each file once. Make another when `is_stale`."""

    def __init__(
        self,
        editor: Mapping[str, object] | None = None,
        options: Mapping[str, object] | None = None,
        complain: Complain = refuse,
        files: bool = True,
    ) -> None:
        self._editor, self._options = editor or {}, options or {}
        self._complain, self._files = complain, files
        self._stamps: dict[Path, object] = {}
        self._projects: dict[Path, _Project] = {}
        self._settings: dict[object, Settings] = {}
        self.user = self._config(user_folder() / CONFIG_FILE, trusted=True)
        self._user_lists = [each for each in [user_list()] if self._is_file(each)]

    def resolve(self, path: str | Path | None) -> Resolved:
        """For a file, which need not exist. None gives the user's settings alone."""
        file = absolute(path) if path else None
        project = self._project(file.parent) if file else _Project(None, ())
        own, own_excludes = _applied(self.user, file)
        shared, shared_excludes = _applied(project.config, file)
        named = [each for section in (*own, *shared) for each in section.word_lists]
        lists = (*self._user_lists, *project.lists, *named)
        key = (*map(id, own), *map(id, shared), *lists)
        if key not in self._settings:
            settings = Settings(allow=[word for each in lists for word in self._words(each)])
            for values in (
                *(section.values for section in own),
                self._editor,
                *(section.values for section in shared),
                self._options,
            ):
                settings = settings.updated(values)
            self._settings[key] = settings
        return Resolved(self._settings[key], own_excludes or shared_excludes or file in lists)

    def project_file(self, folder: Path) -> Path | None:
        config = self._project(absolute(folder)).config
        return config.path if config else None

    def project_list(self, folder: Path, workspace: Path | None = None) -> Path:
        """Where a word is added for the project that a folder is in."""
        folder = absolute(folder)
        config, lists = self._project(folder)
        if config and config.sections and config.sections[0].word_lists:
            return config.sections[0].word_lists[0]
        if lists:
            return lists[0]
        if config:
            return confined(config.path.parent, PROJECT_LIST)
        above = (folder, *folder.parents)
        roots = (each for each in above if each == workspace or (each / ".git").exists())
        return confined(next(roots, folder), PROJECT_LIST)

    def is_stale(self) -> bool:
        """Whether any file that was read, or looked for, has since changed, come or gone."""
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def _project(self, folder: Path) -> _Project:
        if folder not in self._projects:
            config = self._config(folder / CONFIG_FILE) or self._config(folder / "pyproject.toml")
            lists: tuple[Path, ...] = ()
            if not config and folder.parent != folder:
                config, lists = self._project(folder.parent)
            if self._is_file(folder / PROJECT_LIST):
                try:
                    lists = (confined(folder, PROJECT_LIST), *lists)
                except SimplifyError as error:
                    self._complain(str(error))
            self._projects[folder] = _Project(config, lists)
        return self._projects[folder]

    def _config(self, path: Path, trusted: bool = False) -> ConfigFile | None:
        if not self._is_file(path) or (not trusted and path.parent == user_folder()):
            return None
        config = ConfigFile(path, trusted, self._complain)
        return config if config.read() else None

    def _words(self, path: Path) -> list[str]:
        try:
            if not self._is_file(path):
                raise SimplifyError(f"the word list {path} is missing; an empty file will do")
            return read_words(path)
        except SimplifyError as error:
            self._complain(str(error))
            return []

    def _is_file(self, path: Path) -> bool:
        return self._files and self._stamps.setdefault(path, _stamp(path)) is not None


def _applied(config: ConfigFile | None, file: Path | None) -> tuple[list[Section], bool]:
    """The sections that hold for a file, and whether it is excluded."""
    if not (config and file):
        return config.sections[:1] if config else [], False
    base = Path(file.anchor) if config.trusted else config.path.parent
    name = file.relative_to(base).as_posix()
    return [each for each in config.sections if each.applies(name)], config.excludes(name)


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    changes = status.st_mtime_ns, status.st_size, status.st_ino
    return changes if stat.S_ISREG(status.st_mode) else None


def settings_for(path: str | Path, **settings: object) -> Settings:
    """What `lsp-simplify check` would use for this file, with the keywords as its options."""
    return Resolver(options=settings).resolve(path).settings
