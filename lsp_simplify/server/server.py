"""The server's state, and the one place where it changes."""

import asyncio
import os
from dataclasses import fields
from typing import NoReturn
from urllib.parse import urlsplit

import psutil
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lsp_simplify import __version__
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.document import Document
from lsp_simplify.prose.files import check_size
from lsp_simplify.prose.formats import format_of
from lsp_simplify.ranking.ranker import load_ranker
from lsp_simplify.server.actions import quick_fixes
from lsp_simplify.server.buffer import SOURCE, Buffer
from lsp_simplify.server.hover import hover_text
from lsp_simplify.server.notices import Notices
from lsp_simplify.server.protocol import Protocol, supports
from lsp_simplify.server.refiner import Refiner
from lsp_simplify.settings import STAGES, Settings

MOST_DIAGNOSTICS = 5000


class Server:
    def __init__(self) -> None:
        self.lsp = LanguageServer(SOURCE, __version__, protocol_cls=Protocol)
        self.exit_code = 1
        self._notices = Notices(self.lsp)
        self._buffers: dict[str, Buffer] = {}  # The one used last comes last.
        self._initial: dict[str, object] = {}
        self._settings = Settings()
        self._ranker = load_ranker(self._settings.pack)
        self._refiners = [
            Refiner(stage, self._buffers, self._publish_changes, self._notices)
            for stage in STAGES[1:]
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

    def exit(self) -> NoReturn:
        """Ends now: a thread may still be waiting on standard input."""
        for refiner in self._refiners:
            refiner.close()
        os._exit(self.exit_code)

    def _initialize(self, params: types.InitializeParams) -> None:
        options = params.initialization_options
        if isinstance(options, dict):
            self._initial = options.get(SOURCE, options) or {}
        if params.process_id and psutil.pid_exists(params.process_id):
            self._watch(psutil.Process(params.process_id))

    def _initialized(self, _: object) -> None:
        self._configure({})
        self._ask_for_settings()

    def _watch(self, editor: psutil.Process) -> None:
        try:
            if not editor.is_running() or editor.status() == psutil.STATUS_ZOMBIE:
                self.exit()
        except psutil.NoSuchProcess:
            self.exit()
        asyncio.get_running_loop().call_later(1, self._watch, editor)

    def _shutdown(self, _: object) -> None:
        self.exit_code = 0
        self._buffers.clear()
        for refiner in self._refiners:
            refiner.close()

    def _configuration_changed(self, params: types.DidChangeConfigurationParams) -> None:
        sent = params.settings if isinstance(params.settings, dict) else {}
        # Outside our section, other keys may be meant for other servers.
        ours = {f.name: sent[f.name] for f in fields(Settings) if f.name in sent}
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
        try:
            if not (isinstance(values, dict) and isinstance(self._initial, dict)):
                raise SimplifyError("settings must be an object")
            settings = Settings.from_mapping(self._initial | values)
        except SimplifyError as error:
            self._notices.once(f"{error}. The settings are as they were.")
            return
        if settings == self._settings:
            return
        if settings.pack != self._settings.pack:
            self._ranker = load_ranker(settings.pack)
        self._settings = settings
        for buffer in self._buffers.values():
            buffer.document = Document(self._ranker, settings, buffer.format)
            self._check(buffer)
        for refiner in self._refiners:
            refiner.reconfigure(self._ranker, settings)

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        format = format_of(urlsplit(item.uri).path, item.language_id) or "text"
        encoding = types.PositionEncodingKind(self.lsp.workspace.position_encoding).value
        document = Document(self._ranker, self._settings, format)
        buffer = self._buffers[item.uri] = Buffer(item, format, encoding, document)
        self._check(buffer)
        self._wake(typing=False)

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._use(params.text_document.uri):
            buffer.change(params.content_changes)
            buffer.version = params.text_document.version
            self._check(buffer)
            self._wake(typing=True)

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._buffers.pop(params.text_document.uri, None)
        self._protocol.publish(params.text_document.uri, None, [])

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        if not (buffer := self._use(params.text_document.uri)):
            return None
        buffer.cursor = buffer.offset(params.position)
        if not (explanation := buffer.document.explain(buffer.cursor)):
            return None
        markdown = types.MarkupKind.Markdown
        shown = supports(self.lsp, "text_document.hover.content_format") or [markdown]
        kind = markdown if markdown in shown else types.MarkupKind.PlainText
        text = hover_text(explanation, self._settings.level, kind == markdown)
        return types.Hover(types.MarkupContent(kind, text), buffer.range(*explanation.finding[:2]))

    def _code_action(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        buffer = self._use(params.text_document.uri)
        versioned = bool(supports(self.lsp, "workspace.workspace_edit.document_changes"))
        return quick_fixes(buffer, params, versioned) if buffer else []

    def _use(self, uri: str) -> Buffer | None:
        if buffer := self._buffers.pop(uri, None):
            self._buffers[uri] = buffer
        return buffer

    def _wake(self, typing: bool) -> None:
        for refiner in self._refiners:
            refiner.wake(self._ranker, self._settings, typing)

    def _check(self, buffer: Buffer) -> None:
        text = buffer.lines.text
        try:
            check_size(len(text), buffer.uri)
        except SimplifyError as error:
            self._notices.once(str(error))
            text = ""
        buffer.document.update(text)
        buffer.findings = buffer.document.findings()
        self._publish(buffer)

    def _publish_changes(self, buffer: Buffer) -> None:
        before, buffer.findings = buffer.findings, buffer.document.findings()
        if buffer.findings != before:
            self._publish(buffer)

    def _publish(self, buffer: Buffer) -> None:
        if len(buffer.findings) > MOST_DIAGNOSTICS:
            self._notices.once(
                f"Only the first {MOST_DIAGNOSTICS:,} findings in a file are marked."
            )
        level = self._settings.level
        diagnostics = [buffer.diagnostic(f, level) for f in buffer.findings[:MOST_DIAGNOSTICS]]
        self._protocol.publish(buffer.uri, buffer.version, diagnostics)

    @property
    def _protocol(self) -> Protocol:
        assert isinstance(self.lsp.protocol, Protocol)
        return self.lsp.protocol
