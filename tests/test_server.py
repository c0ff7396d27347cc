"""The server on the lexicon stage, through its real protocol."""

import subprocess
import sys

import psutil
import pytest
from client import URI, Client, ranges, span


@pytest.fixture(scope="module")
def client():
    with Client() as client:
        yield client
        assert client.warnings() == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("🐙 We utilize ink.", ["0:6-0:13"]),
        ("Cafe\u0301 staff utilize trays.", ["0:12-0:19"]),
        ("東京 teams utilize rail.", ["0:9-0:16"]),
        ("[Map](/utilize) helps us utilize it.", ["0:25-0:32"]),
        ("- An arduous hill,\n  an arduous path.", ["0:5-0:12", "1:5-1:12"]),
        ("Hi.\r\n\r\nWe utilize it.\r\n", ["2:3-2:10"]),
        ("We ame\u00adliorate it.", ["0:3-0:14"]),
    ],
)
def test_positions(client, text, expected):
    assert ranges(client.open(text)) == expected


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 8), ("utf-16", 6), ("utf-32", 5)])
def test_each_position_encoding(encoding, start):
    with Client(capabilities={"general": {"positionEncodings": [encoding]}}) as client:
        assert client.capabilities["positionEncoding"] == encoding
        word = span(0, start, 0, start + 7)
        assert [d["range"] for d in client.open("🐙 We utilize ink.")] == [word]
        assert "utilize" in client.hover(0, start)
        assert client.fixes(word)[0]["edit"]["changes"][URI] == [{"range": word, "newText": "use"}]
        assert client.change(word, "commence")[0]["range"] == span(0, start, 0, start + 8)


def test_only_real_line_ends_end_a_line(client):
    client.open("one\u2028two\nutilize it\n")
    assert ranges(client.change(span(1, 0, 1, 0), "We ")) == ["1:3-1:10"]


def test_an_untitled_buffer_is_checked_as_it_is_typed(client):
    uri = "untitled:Untitled-1"
    assert client.open("We", uri, "plaintext") == []
    assert ranges(client.change(span(0, 2, 0, 2), " utilize it.", uri)) == ["0:3-0:10"]


def test_diagnostics_are_cleared(client):
    assert client.open("Hi.\nWe utilize it.\n")
    assert client.change(span(1, 0, 2, 0), "") == []
    assert client.change(None, "We utilize it.")
    assert client.close() == []
    assert client.hover(0, 4) is None


def test_hover_explains_a_flagged_word(client):
    client.open("We ameliorate the soil.")
    text = client.hover(0, 5)
    for part in ("complexity 0.", "hard for general readers", "1 word in", "CEFR C", "better"):
        assert part in text
    assert "- **improve**" in text and "thesaurus" in text and "LaBSE 0." in text


def test_hover_answers_on_any_word_but_not_on_code(client):
    client.open("The house has a pangolin, `code` and a zzyzxqj.")
    assert "fine for general readers" in client.hover(0, 5)
    assert "Not flagged: no simpler word" in client.hover(0, 17)
    assert "Very rare" in client.hover(0, 41)
    assert client.hover(0, 3) is None
    assert client.hover(0, 28) is None
    assert client.hover(9, 9) is None


def test_a_fix_is_one_edit_of_one_version():
    with Client(capabilities={"workspace": {"workspaceEdit": {"documentChanges": True}}}) as client:
        [diagnostic] = client.open("They built an edifice there.")
        first, *rest = client.fixes(span(0, 16, 0, 16), diagnostics=[diagnostic])
        assert (first["title"], first["isPreferred"]) == ("an edifice → a building", True)
        assert first["diagnostics"] == [diagnostic]
        assert not any(action["isPreferred"] for action in rest)
        [change] = first["edit"]["documentChanges"]
        [published] = client.received("textDocument/publishDiagnostics")
        assert change["textDocument"]["version"] == published["version"]
        assert [edit["newText"] for edit in change["edits"]] == ["a", "building"]
        assert client.fixes(span(0, 1, 0, 2)) == []
        assert client.fixes(span(0, 16, 0, 16), only=["source.fixAll"]) == []


def test_settings_change_without_a_restart():
    with Client(capabilities={"workspace": {"configuration": True}}) as client:
        assert client.open("We purchase food.") == []
        client.configure(level="learner", language="en")
        assert ranges(client.diagnostics()) == ["0:3-0:11"]
        client.configure(level="lerner")
        assert "did you mean 'learner'" in client.next_warning()
        assert client.change(None, "We purchase water.")
        client.configuration = {"level": "expert"}
        client.notify("workspace/didChangeConfiguration", settings=None)
        assert client.diagnostics() == []


def test_memory_levels_off(client):
    text = "".join(f"We utilize tool {n} in an arduous way. Then we rest.\n\n" for n in range(900))
    sizes = []
    for number in range(30):
        client.open(text, f"file:///{number}.md")
        client.close(f"file:///{number}.md")
        sizes.append(psutil.Process(client.process.pid).memory_info().rss)
    assert sizes[-1] - sizes[9] < 8_000_000


def test_shutdown_and_exit():
    with Client() as client:
        client.request("shutdown")
        client.notify("exit")
        assert client.process.wait(10) == 0


def test_the_server_ends_with_its_editor():
    editor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with Client(process_id=editor.pid) as client:
        editor.kill()
        assert client.process.wait(10) == 1
    editor.communicate()
