"""Which settings hold for an open document: the editor's, together with those on disk."""

from pathlib import Path
from urllib.parse import urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from lsp_simplify.config.resolver import Resolved, Resolver, absolute, user_list
from lsp_simplify.errors import SimplifyError
from lsp_simplify.server.buffer import SOURCE
from lsp_simplify.server.notices import Notices
from lsp_simplify.server.status import wants_status
from lsp_simplify.settings import ENDPOINT_KEYS, LLM_KEYS, Settings, llm_afresh
from lsp_simplify.store import catalogue


class Configuration:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._initial: object = {}
        self._editor: dict[str, object] = {}
        self._resolver = Resolver(files=False)  # Until there is an editor to tell of mistakes.

    def initialize(self, params: types.InitializeParams) -> None:
        if isinstance(options := params.initialization_options, dict):
            self._initial = options.get(SOURCE, options) or {}

    def reload(self) -> None:
        self._resolver = Resolver(self._editor, complain=self._notices.once)

    def is_stale(self) -> bool:
        return self._resolver.is_stale()

    def change(self, values: object) -> dict[str, object]:
        """Takes the editor's settings, and returns those that are new. A bad one is dropped."""
        initial, values = self._checked(self._initial), self._checked(values)
        is_new = any(values.get(key) and values[key] != initial.get(key) for key in ENDPOINT_KEYS)
        if is_new and not wants_status(self._notices.server):
            self._refuse("an endpoint")
            values = {key: value for key, value in values.items() if key not in LLM_KEYS}
        model = values.get("model")
        if model and model != initial.get("model") and not self._is_trusted(str(model)):
            self._refuse("the model's path")
            values = {key: value for key, value in values.items() if key != "model"}
        before, self._editor = self._editor, initial | llm_afresh(values)
        self.reload()
        return {key: value for key, value in self._editor.items() if value != before.get(key)}

    def _refuse(self, what: str) -> None:
        self._notices.once(
            f"a workspace can set the editor's settings, so {what} is not taken from them. "
            "Put it in your own simplify.toml, or in initializationOptions."
        )

    def _checked(self, values: object) -> dict[str, object]:
        if not isinstance(values, dict):
            self._notices.once("settings must be an object.")
            return {}
        good = {}
        for key, value in values.items():
            try:
                Settings.from_mapping({key: value})
                good[key] = value
            except SimplifyError as error:
                self._notices.once(f"{error}. That setting is as it was.")
                good |= {key: self._editor[key]} if key in self._editor else {}
        return good

    def resolve(self, uri: str) -> Resolved:
        return self._resolver.resolve(self._file(uri))

    def has_project(self, uri: str) -> bool:
        return self._file(uri) is not None

    def word_list(self, uri: str, scope: str) -> Path:
        if scope != "project" or not (file := self._file(uri)):
            return user_list()
        around = [folder for folder in self._folders() if file.is_relative_to(folder)]
        return self._resolver.project_list(file.parent, max(around, default=None))

    def _is_trusted(self, model: str) -> bool:
        """Emacs sends a repository's .dir-locals.el unasked. Our own clients never would."""
        is_name = model in catalogue.MODELS or catalogue.installed(model)
        return bool(is_name) or not self._folders() or wants_status(self._notices.server)

    def _file(self, uri: str) -> Path | None:
        """A buffer with no file stands at the top of the workspace."""
        return _path(uri) or next((folder / "untitled" for folder in self._folders()), None)

    def _folders(self) -> list[Path]:
        workspace = self._notices.server.workspace
        uris = [*workspace.folders, workspace.root_uri or ""]
        return [path for uri in uris if (path := _path(uri))]


def _path(uri: str) -> Path | None:
    parts = urlsplit(uri)
    if parts.scheme == "vscode-notebook-cell":
        uri = parts._replace(scheme="file", netloc="", fragment="").geturl()
    path = to_fs_path(uri)
    return absolute(path) if path else None
