"""pygls, less its copy of each document, with a fast path for diagnostics."""

from typing import Any

from lsprotocol import types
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
