"""An open document: the editor's text, and our findings in it."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types

from lsp_simplify.findings.document import Document
from lsp_simplify.findings.types import Finding
from lsp_simplify.findings.wording import message
from lsp_simplify.prose.lines import Lines

SOURCE = "lsp-simplify"


class Buffer:
    def __init__(
        self, item: types.TextDocumentItem, format: str | None, encoding: str, document: Document
    ) -> None:
        self.uri = item.uri
        self.version = item.version
        self.language_id = item.language_id
        self.format = format
        """None if the settings say that it is not to be read."""
        self.lines = Lines(item.text, encoding)
        self.document = document
        self.findings: list[Finding] = []
        self.is_behind = False
        """Whether there are edits that `document` and `findings` have yet to take in."""
        self.status: object = None
        self.cursor = 0
        """Where the writer last typed, hovered or asked for fixes."""
        self.requested = False
        """Whether the writer has asked for a slow LLM to read all of it, and that is not done."""

    def change(self, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                self.cursor, end = self.offsets(change.range)
                self.lines.replace(self.cursor, end, change.text)
            else:
                self.lines.replace(0, len(self.lines.text), change.text)

    def offset(self, position: types.Position) -> int:
        return self.lines.offset(position.line, position.character)

    def offsets(self, span: types.Range) -> list[int]:
        return sorted([self.offset(span.start), self.offset(span.end)])

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(*(types.Position(*self.lines.position(at)) for at in (start, end)))

    def diagnostic(self, finding: Finding) -> dict[str, Any]:
        start, end = self.lines.position(finding.start), self.lines.position(finding.end)
        return {
            "range": {
                "start": {"line": start[0], "character": start[1]},
                "end": {"line": end[0], "character": end[1]},
            },
            "severity": 3,  # Information: VS Code draws a hint as three faint dots.
            "source": SOURCE,
            "message": message(finding, self.document.settings.level),
        }
