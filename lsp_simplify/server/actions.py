"""Findings as quick fixes. They are complete when sent, so no client needs to resolve them."""

from bisect import bisect_left

from lsprotocol import types

from lsp_simplify.findings.types import Finding
from lsp_simplify.server.buffer import SOURCE, Buffer

_MOST_FINDINGS = 20  # A selection may cover a whole book.


def quick_fixes(
    buffer: Buffer, params: types.CodeActionParams, versioned: bool
) -> list[types.CodeAction]:
    kind = types.CodeActionKind.QuickFix
    if params.context.only and not {kind, ""} & set(params.context.only):
        return []
    start, end = buffer.offsets(params.range)
    buffer.cursor = start
    first = bisect_left(buffer.findings, start, key=lambda finding: finding.end)
    actions = []
    for finding in buffer.findings[first : first + _MOST_FINDINGS]:
        if finding.start > end:
            break
        place = buffer.range(finding.start, finding.end)
        fixed = [d for d in params.context.diagnostics if d.source == SOURCE and d.range == place]
        actions += [
            types.CodeAction(
                title=substitute.title,
                kind=kind,
                diagnostics=fixed or None,
                is_preferred=choice == 0,
                edit=_edit(buffer, finding, choice, versioned),
            )
            for choice, substitute in enumerate(finding.substitutes)
        ]
    return actions


def _edit(buffer: Buffer, finding: Finding, choice: int, versioned: bool) -> types.WorkspaceEdit:
    edits = [types.TextEdit(buffer.range(*edit[:2]), edit.text) for edit in finding.edits(choice)]
    if not versioned:
        return types.WorkspaceEdit(changes={buffer.uri: edits})
    document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])
