"""The server's state, and the one place where it changes."""

import asyncio
import os
from typing import NoReturn
from urllib.parse import urlsplit

import psutil
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lsp_simplify import __version__
from lsp_simplify.config.word_lists import add_words
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.document import Document
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.server.actions import ALLOW, REFINE, code_actions
from lsp_simplify.server.buffer import SOURCE, Buffer
from lsp_simplify.server.configuration import Configuration
from lsp_simplify.server.hover import hover_text
from lsp_simplify.server.notices import Notices
from lsp_simplify.server.protocol import Protocol, supports
from lsp_simplify.server.refiner import Refiner
from lsp_simplify.server.status import send_status
from lsp_simplify.settings import KEYS, Settings
from lsp_simplify.stages.models import WORKERS
from lsp_simplify.words.languages import lacking

MOST_DIAGNOSTICS = 5000
_SECONDS_BETWEEN_LOOKS = 1
# A text this long may take longer to check than a key to repeat, so it waits for a lull in edits.
_LONG_TEXT, _LULL = 200_000, 0.002


class Server:
    def __init__(self) -> None:
        self.lsp = LanguageServer(SOURCE, __version__, protocol_cls=Protocol)
        self.exit_code = 1
        self._notices = Notices(self.lsp)
        self._buffers: dict[str, Buffer] = {}  # The one used last comes last.
        self._configuration = Configuration(self._notices)
        self._ranker = Ranker()
        self._refiners = [
            Refiner(worker, self._buffers, self._publish_changes, self._notices, self._send_status)
            for worker in WORKERS
        ]
        quick_fix = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        for method, handler, options in (
            (types.INITIALIZE, self._initialize, None),
            (types.INITIALIZED, self._initialized, None),
            (types.SHUTDOWN, self._shutdown, None),
            (types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._configuration_changed, None),
            (types.TEXT_DOCUMENT_DID_OPEN, self._open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._change, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._close, None),
            (types.TEXT_DOCUMENT_HOVER, self._hover, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._code_action, quick_fix),
        ):
            # pygls sets attributes on a handler, which a bound method does not allow.
            self.lsp.feature(method, options)(lambda params, call=handler: call(params))
        self.lsp.command(ALLOW)(lambda *arguments: self._allow(*arguments))
        self.lsp.command(REFINE)(lambda *arguments: self._refine(*arguments))

    def exit(self) -> NoReturn:
        """Ends now: a thread may still be waiting on standard input."""
        for refiner in self._refiners:
            refiner.close()
        os._exit(self.exit_code)

    def _initialize(self, params: types.InitializeParams) -> None:
        self._configuration.initialize(params)
        is_here = params.process_id and psutil.pid_exists(params.process_id)
        self._watch(psutil.Process(params.process_id) if is_here else None)

    def _initialized(self, _: object) -> None:
        self._configure({})
        self._ask_for_settings()

    def _watch(self, editor: psutil.Process | None) -> None:
        """A few `stat` calls a second work in every editor, and for files outside the workspace."""
        asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_LOOKS, self._watch, editor)
        try:
            if editor and (not editor.is_running() or editor.status() == psutil.STATUS_ZOMBIE):
                self.exit()
        except psutil.NoSuchProcess:
            self.exit()
        if self._buffers:
            self._follow_files()

    def _shutdown(self, _: object) -> None:
        self.exit_code = 0
        self._buffers.clear()
        for refiner in self._refiners:
            refiner.close()

    def _configuration_changed(self, params: types.DidChangeConfigurationParams) -> None:
        sent = params.settings if isinstance(params.settings, dict) else {}
        # Outside our section, other keys may be meant for other servers.
        ours = {key: sent[key] for key in KEYS if key in sent}
        if SOURCE in sent or ours:
            self._configure(sent.get(SOURCE, ours) or {})
        else:
            self._ask_for_settings()

    def _ask_for_settings(self) -> None:
        if supports(self.lsp, "workspace.configuration"):
            request = types.ConfigurationParams([types.ConfigurationItem(section=SOURCE)])
            self.lsp.workspace_configuration(
                request, lambda found: self._configure((found and found[0]) or {})
            )

    def _configure(self, values: object) -> None:
        changed = self._configuration.change(values)
        self._apply_settings()
        for buffer in list(self._buffers.values())[-1:]:
            for key in changed.keys() & {"language", "level", "stage"}:
                if changed[key] and changed[key] != (
                    held := getattr(buffer.document.settings, key)
                ):
                    text = f"{key} stays {held}, as the project's config file sets it."
                    self._notices.once(text, types.MessageType.Info)

    def _follow_files(self) -> None:
        if self._configuration.is_stale():
            self._configuration.reload()
            self._apply_settings()

    def _apply_settings(self) -> None:
        for buffer in self._buffers.values():
            settings, format = self._reading(buffer.uri, buffer.language_id)
            if format != buffer.format or not buffer.document.adopt(settings):
                buffer.format, buffer.document = format, self._document(settings, format)
                self._check(buffer)
            else:
                self._publish_changes(buffer)
        for refiner in self._refiners:
            refiner.reconfigure()
        self._send_status()

    def _reading(self, uri: str, language_id: str) -> tuple[Settings, str | None]:
        resolved = self._configuration.resolve(uri)
        return resolved.settings, resolved.format(urlsplit(uri).path, language_id)

    def _document(self, settings: Settings, format: str | None) -> Document:
        return Document(self._ranker, settings, format or "text")

    def _allow(self, *arguments: object) -> None:
        try:
            match arguments:
                case str(word), str(scope), str(uri) if word.isprintable():
                    add_words(self._configuration.word_list(uri, scope), [word])
                case _:
                    raise SimplifyError(f"{ALLOW} takes a word, user or project, and a URI")
        except SimplifyError as error:
            self._notices.tell(str(error))
        self._follow_files()

    def _refine(self, *arguments: object) -> None:
        match arguments:
            case [str(uri)] if buffer := self._use(uri):
                buffer.requested = True
                self._wake(typing=False)
            case _:
                self._notices.tell(f"{REFINE} takes the URI of an open document")

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._follow_files()
        item = params.text_document
        settings, format = self._reading(item.uri, item.language_id)
        encoding = types.PositionEncodingKind(self.lsp.workspace.position_encoding).value
        buffer = Buffer(item, format, encoding, self._document(settings, format))
        self._buffers[item.uri] = buffer
        self._check(buffer)
        self._wake(typing=False)

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._use(params.text_document.uri, catch_up=False):
            buffer.change(params.content_changes)
            buffer.version = params.text_document.version
            if len(buffer.lines.text) < _LONG_TEXT:
                self._check(buffer)
            else:
                buffer.is_behind = True
                asyncio.get_running_loop().call_later(_LULL, self._catch_up, buffer, buffer.version)
            self._wake(typing=True)

    def _catch_up(self, buffer: Buffer, version: int) -> None:
        if buffer.is_behind and buffer.version == version and buffer in self._buffers.values():
            self._check(buffer)

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._buffers.pop(params.text_document.uri, None)
        self._protocol.publish(params.text_document.uri, None, [])
        self._wake(typing=False)  # What a model is working on may have gone with it.
        if not self._buffers:
            self._configuration.reload()  # Or the files to watch would only ever grow in number.

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        if not (buffer := self._use(params.text_document.uri)):
            return None
        buffer.cursor = buffer.offset(params.position)
        self._follow_cursor()
        if not (explanation := buffer.document.explain(buffer.cursor)):
            return None
        markdown = types.MarkupKind.Markdown
        shown = supports(self.lsp, "text_document.hover.content_format") or [markdown]
        kind = markdown if markdown in shown else types.MarkupKind.PlainText
        text = hover_text(explanation, buffer.document.settings.level, kind == markdown)
        return types.Hover(types.MarkupContent(kind, text), buffer.range(*explanation.finding[:2]))

    def _code_action(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (buffer := self._use(params.text_document.uri)):
            return []
        versioned = bool(supports(self.lsp, "workspace.workspace_edit.document_changes"))
        in_project = self._configuration.has_project(buffer.uri)
        slow = any(each.is_slow() and each.is_for(buffer) for each in self._refiners)
        self._follow_cursor()
        return code_actions(buffer, params, versioned, in_project, slow)

    def _follow_cursor(self) -> None:
        """A slow model works only near the cursor."""
        for refiner in filter(Refiner.is_slow, self._refiners):
            refiner.wake()

    def _use(self, uri: str, catch_up: bool = True) -> Buffer | None:
        if buffer := self._buffers.pop(uri, None):
            self._buffers[uri] = buffer
            if catch_up:
                self._catch_up(buffer, buffer.version)
        return buffer

    def _wake(self, typing: bool) -> None:
        for refiner in self._refiners:
            refiner.wake(typing)

    def _send_status(self) -> None:
        send_status(self.lsp, self._buffers.values(), self._refiners)

    def _check(self, buffer: Buffer) -> None:
        buffer.is_behind = False
        buffer.findings = []  # Whatever goes wrong, no fix is made from another version's.
        try:
            buffer.document.update(buffer.lines.text if buffer.format else "")
        except SimplifyError as error:  # A pack is damaged.
            self._notices.once(str(error))
            buffer.document = self._document(buffer.document.settings, buffer.format)
        if refusal := buffer.document.refusal:
            self._notices.once(str(refusal.naming(buffer.uri)))
        for message in filter(None, map(lacking, buffer.document.languages)):
            self._notices.once(message)
        buffer.findings = buffer.document.findings()
        self._publish(buffer)

    def _publish_changes(self, buffer: Buffer) -> None:
        self._catch_up(buffer, buffer.version)
        before, buffer.findings = buffer.findings, buffer.document.findings()
        if buffer.findings != before:
            self._publish(buffer)

    def _publish(self, buffer: Buffer) -> None:
        if len(buffer.findings) > MOST_DIAGNOSTICS:
            self._notices.once(
                f"Only the first {MOST_DIAGNOSTICS:,} findings in a file are marked."
            )
        diagnostics = [buffer.diagnostic(f) for f in buffer.findings[:MOST_DIAGNOSTICS]]
        self._protocol.publish(buffer.uri, buffer.version, diagnostics)

    @property
    def _protocol(self) -> Protocol:
        assert isinstance(self.lsp.protocol, Protocol)
        return self.lsp.protocol
