"""Findings as code actions. They are complete when sent, so no client needs to resolve them."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from lsp_simplify.findings import bulk
from lsp_simplify.findings.types import Edit, Finding
from lsp_simplify.server.buffer import SOURCE, Buffer

ALLOW = f"{SOURCE}.allow"
"""Its arguments are a word, `user` or `project`, and the document's URI."""
REFINE = f"{SOURCE}.refine"
"""Its argument is the document's URI."""
_MOST_FINDINGS = 20  # A selection may cover a whole book.
_MOST_THROUGHOUT = 2  # Substitutes. More would bury the rest of the menu.


class _Offer(NamedTuple):
    title: str
    does: list[Edit] | types.Command
    preferred: bool = False


def code_actions(
    buffer: Buffer,
    params: types.CodeActionParams,
    versioned: bool,
    in_project: bool,
    slow_llm: bool,
) -> list[types.CodeAction]:
    kind = types.CodeActionKind.QuickFix
    if params.context.only and not {kind, ""} & set(params.context.only):
        return []
    start, end = buffer.offsets(params.range)
    buffer.cursor = start
    first = bisect_left(buffer.findings, start, key=lambda finding: finding.end)
    findings = [f for f in buffer.findings[first : first + _MOST_FINDINGS] if f.start <= end]
    offers = [
        (finding, _Offer(substitute.title, finding.edits(choice), choice == 0))
        for finding in findings
        for choice, substitute in enumerate(finding.substitutes)
    ]
    offers += [(f, offer) for f in findings[:1] for offer in _wider(buffer, f, in_project)]
    if slow_llm and not buffer.requested:
        title = "Ask the LLM about this whole file"
        command = types.Command(title, REFINE, arguments=[buffer.uri])
        offers += [(finding, _Offer(title, command)) for finding in findings[:1]]
    actions = []
    for finding, (title, does, preferred) in offers:
        place = buffer.range(finding.start, finding.end)
        fixed = [d for d in params.context.diagnostics if d.source == SOURCE and d.range == place]
        action = types.CodeAction(title, kind, diagnostics=fixed or None, is_preferred=preferred)
        if isinstance(does, types.Command):
            action.command = does
        else:
            action.edit = _edit(buffer, does, versioned)
        actions.append(action)
    return actions


def _wider(buffer: Buffer, finding: Finding, in_project: bool) -> Iterator[_Offer]:
    """All that can be done about a finding, besides replacing that one word."""
    word = finding.lemma
    for choice, substitute in enumerate(finding.substitutes[:_MOST_THROUGHOUT]):
        if len(uses := bulk.throughout(buffer.document, buffer.findings, (finding, choice))) > 1:
            title = f"Replace all {len(uses)} in this file: {word} → {substitute.lemma}"
            yield _Offer(title, bulk.edits_for(uses))
    for scope, where in (("project", "in this project"), ("user", "for me")):
        if in_project or scope == "user":
            title = f"Allow “{word}” {where}"
            yield _Offer(title, types.Command(title, ALLOW, arguments=[word, scope, buffer.uri]))
    if edit := buffer.document.ignore_edit(buffer.lines.text, finding):
        yield _Offer("Ignore here", [edit])


def _edit(buffer: Buffer, changes: list[Edit], versioned: bool) -> types.WorkspaceEdit:
    edits = [types.TextEdit(buffer.range(start, end), text) for start, end, text in changes]
    if not versioned:
        return types.WorkspaceEdit(changes={buffer.uri: edits})
    document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])
