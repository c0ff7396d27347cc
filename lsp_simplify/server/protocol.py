"""pygls, less its copy of each document, with a fast path for diagnostics."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol


def supports(server: LanguageServer, capability: str) -> Any:
    """The value of a client's capability, such as `window.work_done_progress`, or None."""
    found: Any = server.client_capabilities
    for name in capability.split("."):
        found = getattr(found, name, None)
    return found


class Protocol(LanguageServerProtocol):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # pygls's copy ends lines at U+2028 and the like, where editors don't, and so goes wrong.
        for method in (
            types.TEXT_DOCUMENT_DID_OPEN,
            types.TEXT_DOCUMENT_DID_CHANGE,
            types.TEXT_DOCUMENT_DID_CLOSE,
        ):
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls drops what it cannot read, which leaves a request waiting or a text out of step."""
        if not (data.get("jsonrpc") and "method" in data):
            return super().structure_message(data)
        try:
            if self._shutdown and "id" in data:
                raise JsonRpcInvalidRequest("the server has been shut down")
            return super().structure_message({"params": None, **data})
        except JsonRpcException as error:
            match data:
                case {"id": request}:
                    self._send_response(request, None, error.to_response_error())
                    return None
                case {"method": "textDocument/didChange", "params": {"textDocument": {"uri": uri}}}:
                    # With an edit missing, a fix would land on the wrong words.
                    text = f"lsp-simplify: an edit to {uri} could not be read. Open the file again."
                    warning = types.ShowMessageParams(types.MessageType.Warning, text)
                    self.notify(types.WINDOW_SHOW_MESSAGE, warning)
                    closed = types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
                    return types.DidCloseTextDocumentNotification(closed)
            raise

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)

    def publish(self, uri: str, version: int | None, diagnostics: list[dict[str, Any]]) -> None:
        """Takes plain JSON: on a long file, typed objects would cost more than the check itself."""
        params = {"uri": uri, "diagnostics": diagnostics}
        self._send_data(
            {
                "jsonrpc": self.VERSION,
                "method": types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
                "params": params if version is None else {**params, "version": version},
            }
        )
