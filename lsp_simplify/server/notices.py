"""Telling the user things: each problem once, and progress where the editor can show it."""

import uuid

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lsp_simplify.server.protocol import supports


class Notices:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self._told: set[str] = set()

    def once(self, text: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        if text not in self._told:
            self._told.add(text)
            self.tell(text, kind)

    def tell(self, text: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        # VS Code makes a link of `[text](command:...)`, and a config file's key can hold that.
        text = text.replace("](", "] (")
        self.server.window_show_message(types.ShowMessageParams(kind, f"lsp-simplify: {text}"))


class ProgressBar:
    """Appears at the first report, once the editor has agreed to it."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._progress = notices.server.work_done_progress
        self._token: str | None = None
        self._shown = False
        self._last: tuple[str, int | None] = ("", None)

    def report(self, message: str, fraction: float | None) -> None:
        step = message, None if fraction is None else int(100 * fraction)
        if step == self._last:
            return
        self._last = step
        if message.startswith("Downloading"):
            self._notices.once(f"{message}, once. Checks go on meanwhile.", types.MessageType.Info)
        if self._token and self._shown:
            update = types.WorkDoneProgressReport(message=step[0], percentage=step[1])
            self._progress.report(self._token, update)
        elif not self._token and supports(self._notices.server, "window.work_done_progress"):
            self._token = token = str(uuid.uuid4())
            request = types.WorkDoneProgressCreateParams(token)
            future = self._notices.server.window_work_done_progress_create(request)
            future.add_done_callback(lambda reply: self._begin(token, reply.exception()))

    def end(self) -> None:
        if self._token and self._shown:
            self._progress.end(self._token, types.WorkDoneProgressEnd())
        self._token, self._shown, self._last = None, False, ("", None)

    def _begin(self, token: str, refusal: BaseException | None) -> None:
        if token == self._token and not refusal:
            self._shown = True
            message, percentage = self._last
            self._progress.begin(
                token,
                types.WorkDoneProgressBegin(
                    "Simplify", message=message, percentage=percentage or 0
                ),
            )
