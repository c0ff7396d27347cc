"""Messages that are malformed, out of order, cancelled, stale or far too many."""

import pytest
from client import URI, Client, ranges, span

TEXT = "We utilize it."
HERE = {"textDocument": {"uri": URI}, "position": {"line": 0, "character": 5}}
INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMS = -32600, -32601, -32602


@pytest.fixture(scope="module")
def server():
    capabilities = {"workspace": {"workspaceEdit": {"documentChanges": True}}}
    with Client({"stage": "lexicon", "language": "en"}, capabilities) as client:
        yield client


@pytest.fixture
def editor(server):
    server.open(TEXT)
    server.seen.clear()
    yield server
    server.close()


def reply_to(editor, **request):
    editor._send(id="odd", **request)
    return editor.wait(lambda message: message.get("id") == "odd", 60)


def edit(editor, version, *changes, uri=URI):
    item = {"uri": uri, "version": version}
    editor.notify("textDocument/didChange", textDocument=item, contentChanges=list(changes))


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"7", b"\xff\xfe", b'{"id": 1}', b"[" * 10**5], ids=len
)
def test_what_is_no_message_is_reported_and_changes_nothing(editor, body):
    editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    assert "utilize" in editor.hover(0, 5)
    assert len(editor.warnings()) == 1


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        ({"method": "textDocument/hover"}, INVALID_PARAMS),
        ({"method": "textDocument/hover", "params": {**HERE, "position": "here"}}, INVALID_PARAMS),
        ({"method": "textDocument/codeAction", "params": HERE}, INVALID_PARAMS),
        ({"method": "workspace/executeCommand", "params": {"command": "a"}}, INVALID_PARAMS),
        ({"method": "textDocument/definition", "params": HERE}, NO_SUCH_METHOD),
        ({"method": "unheard/of"}, NO_SUCH_METHOD),
    ],
)
def test_a_malformed_request_is_answered_with_an_error(editor, sent, code):
    assert reply_to(editor, **sent)["error"]["code"] == code
    assert "utilize" in editor.hover(0, 5)


def test_after_an_edit_that_cannot_be_read_no_fix_is_offered(editor):
    edit(editor, 1000, {"range": span(0, 0, 0, -1), "text": None, "rangeLength": "x"})
    assert editor.diagnostics() == [] and editor.fixes(span(0, 5, 0, 5)) == []
    [warning] = editor.warnings()
    assert "Open the file again" in warning
    assert ranges(editor.open(TEXT)) == ["0:3-0:10"]


def test_messages_out_of_order_do_no_harm(editor):
    other = "file:///never-opened.md"
    edit(editor, 1, {"text": TEXT}, uri=other)
    assert editor.hover(0, 5, other) is None and editor.fixes(span(0, 5, 0, 5), other) == []
    assert editor.close(other) == []
    editor._send(id="never asked", result=None)
    assert ranges(editor.open(f"So. {TEXT}")) == ["0:7-0:14"]  # Though it is open already.
    assert ranges(editor.change(span(0, 4, 0, 0), "")) == ["0:3-0:10"]
    assert ranges(editor.change(span(9, 9, 99, 99), f"\n{TEXT}")) == ["0:3-0:10", "1:3-1:10"]
    assert editor.warnings() == []


def test_a_cancelled_request_is_answered_once(editor):
    editor.notify("$/cancelRequest", id="never sent")
    editor._send(id="cancelled", method="textDocument/hover", params=HERE)
    editor.notify("$/cancelRequest", id="cancelled")
    assert "utilize" in editor.hover(0, 5)
    assert [each.get("id") for each in editor.seen].count("cancelled") == 1
    assert editor.warnings() == []


def test_a_request_after_shutdown_is_refused():
    with Client() as editor:
        editor.request("shutdown")
        reply = reply_to(editor, method="textDocument/hover", params=HERE)
        assert reply["error"]["code"] == INVALID_REQUEST
        editor._send(method="exit")
        assert editor.process.wait(120) == 0


def test_a_message_cut_short_by_a_dying_editor_ends_the_server():
    with Client() as editor:
        editor.process.stdin.write(b'Content-Length: 500\r\n\r\n{"jsonrpc"')
        editor.process.stdin.close()
        assert editor.process.wait(120) == 1


def test_a_flood_of_edits_loses_none(editor):
    typed = "\nThey utilize the old tool in order to win." * 30
    for index, letter in enumerate(typed):
        lines = (TEXT + typed[:index]).split("\n")
        end = len(lines) - 1, len(lines[-1])
        edit(editor, 1000 + index, {"range": span(*end, *end), "text": letter})
    last = editor.diagnostics(version=999 + len(typed))
    versions = [each["version"] for each in editor.received("textDocument/publishDiagnostics")]
    assert versions == sorted(versions)
    assert len(last) == 61 and last == editor.open(TEXT + typed)


def test_a_fix_asked_for_with_an_old_diagnostic_is_made_for_the_text_as_it_is(editor):
    [old] = editor.open(TEXT)
    edit(editor, 1000, {"range": span(0, 0, 0, 2), "text": "They"})
    action = editor.fixes(old["range"], diagnostics=[old])[0]
    assert action["edit"]["documentChanges"] == [
        {
            "textDocument": {"uri": URI, "version": 1000},
            "edits": [{"range": span(0, 5, 0, 12), "newText": "use"}],
        }
    ]
    edit(editor, 1001, {"text": "We painted it."})
    assert editor.fixes(old["range"], diagnostics=[old]) == []
