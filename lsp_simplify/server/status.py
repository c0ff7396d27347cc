"""`lsp-simplify/status`: what is in effect for each document, for clients that show it."""

from collections.abc import Iterable, Sequence

from pygls.lsp.server import LanguageServer

from lsp_simplify.llm.address import host_of
from lsp_simplify.server.buffer import Buffer
from lsp_simplify.server.protocol import supports
from lsp_simplify.server.refiner import Refiner


def wants_status(server: LanguageServer) -> bool:
    experimental = supports(server, "experimental")
    return isinstance(experimental, dict) and experimental.get("simplifyStatus") is True


def send_status(
    server: LanguageServer, buffers: Iterable[Buffer], refiners: Sequence[Refiner]
) -> None:
    for buffer in buffers if wants_status(server) else ():
        used = [refiner for refiner in refiners if refiner.is_for(buffer)]
        urls = [each.stage.endpoint for each in used if each.stage and each.stage.endpoint]
        status = {
            "uri": buffer.uri,
            "language": buffer.document.language,
            "level": buffer.document.settings.level,
            "stage": next((each.name for each in reversed(used) if each.is_ready()), "lexicon"),
            "busy": next((each.busy for each in used if each.busy), None),
            "endpoint": host_of(urls[0]) if urls else None,
        }
        if status != buffer.status:
            buffer.status = status
            server.protocol.notify("lsp-simplify/status", status)
