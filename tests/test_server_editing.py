"""Properties of the real server under edits."""

import re
from itertools import count

import pytest
from client import Client, span
from hypothesis import given, settings
from hypothesis import strategies as st
from test_editing import ENCODINGS, PROSE

PIECES = [*PROSE, "é", "e\u0301", "\r", "\u2028", "\x0c", "\t", "% ", "$", "<p>", "\\emph{", "::"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
PLACES = st.integers(0, 400)
# A length of None replaces the whole text. One message may hold several changes.
CHANGES = st.tuples(PLACES, st.sampled_from([0, 0, 0, 1, 2, 5, 30, None]), TEXTS)
MESSAGES = st.lists(st.lists(CHANGES, min_size=1, max_size=3), min_size=1, max_size=5)
SUFFIXES = st.sampled_from(["md", "md", "txt", "rst", "tex", "html", "adoc", "org", "typ"])
# The server as users run it, with a way to ask for its copy of a text.
SERVER = """
from lsp_simplify.cli import main
from lsp_simplify.server.server import Server

def with_window(self, start=Server.__init__):
    start(self)
    self.lsp.command("text")(lambda *uris: self._buffers[uris[0]].lines.text)

Server.__init__ = with_window
main.main(["serve"])
"""
SETTINGS = {"stage": "lexicon", "language": "en"}
VERSIONS = count(10**6)  # Above those that the client gives out.


@pytest.fixture(scope="module", params=list(ENCODINGS))
def editor(request):
    capabilities = {"general": {"positionEncodings": [request.param]}}
    with Client(SETTINGS, capabilities, program=["-c", SERVER]) as client:
        assert client.capabilities["positionEncoding"] == request.param
        yield client


def position(text, offset, encoding):
    codec, unit = ENCODINGS[encoding]
    *above, own = re.split(r"\r\n|\r|\n", text[:offset])
    return len(above), len(own.encode(codec)) // unit


def changed(text, change, encoding):
    """The text after a change, and the change as an editor sends it."""
    start, length, new = change
    if length is None:
        return new, {"text": new}
    start %= len(text) + 1
    # No position lies between the halves of a CRLF.
    start, end = (
        at - text.endswith("\r\n", 0, at + 1) * (at < len(text)) for at in (start, start + length)
    )
    place = span(*position(text, start, encoding), *position(text, end, encoding))
    return text[:start] + new + text[end:], {"range": place, "text": new}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(text=TEXTS, messages=MESSAGES, suffix=SUFFIXES)
def test_after_any_edits_the_server_has_the_editors_text_and_fresh_diagnostics(
    editor, text, messages, suffix
):
    edited, fresh = f"file:///edited.{suffix}", f"file:///fresh.{suffix}"
    editor.open(text, edited, language="")
    for changes in messages:
        events = []
        for change in changes:
            text, event = changed(text, change, editor.capabilities["positionEncoding"])
            events.append(event)
        item = {"uri": edited, "version": next(VERSIONS)}
        editor.notify("textDocument/didChange", textDocument=item, contentChanges=events)
        diagnostics = editor.diagnostics(edited, item["version"])
        assert (
            editor.request("workspace/executeCommand", command="text", arguments=[edited]) == text
        )
        assert diagnostics == editor.open(text, fresh, language="")
        editor.close(fresh)
    editor.close(edited)
