"""Config files, word lists, the wider code actions and status, through the real protocol."""

import json

import pytest
from client import Client, ranges, span
from support import run, write

from lsp_simplify.prose.lines import Lines

STATUS = {"experimental": {"simplifyStatus": True}}
WORD = span(0, 4, 0, 4)


@pytest.fixture
def client(tmp_path, user_folder):
    with Client(root=tmp_path) as client:
        yield client


def action(client, title, uri, place=WORD):
    return next(each for each in client.fixes(place, uri) if title in each["title"])


def applied(text, action):
    lines = Lines(text, "utf-16")
    [edits] = action["edit"]["changes"].values()
    for edit in reversed(edits):
        ends = (lines.offset(*edit["range"][end].values()) for end in ("start", "end"))
        lines.replace(*ends, edit["newText"])
    return lines.text


def status(client, **wanted):
    def matches(message):
        is_status = message.get("method") == "lsp-simplify/status"
        return is_status and wanted.items() <= message["params"].items()

    return client.wait(matches, 60)["params"]


def test_allowing_saves_the_word_and_clears_every_open_file(client, tmp_path, user_folder):
    first, second = (tmp_path / "é docs" / "a.md").as_uri(), "untitled:1"
    for text, title, file, word in (
        ("We utilized it.", "in this project", tmp_path / "simplify-words.txt", "utilize"),
        ("We commence it.", "for me", user_folder / "words.txt", "commence"),
    ):
        assert client.open(text, first) and client.open(text, second)
        command = action(client, title, first)["command"]
        client.seen.clear()
        del command["title"]
        client.request("workspace/executeCommand", **command)
        published = client.received("textDocument/publishDiagnostics")
        assert {each["uri"]: each["diagnostics"] for each in published} == {first: [], second: []}
        assert file.read_text() == f"{word}\n"
    assert "a word list allows it" in client.hover(0, 4, first)


def test_allowing_scores_nothing_again(context_model, user_folder):
    with Client({"stage": "context"}) as client:
        client.open("We commence it. We ameliorate it.")
        client.hover_until(0, 22, "its sentence")
        client.seen.clear()
        arguments = ["commence", "user", "file:///doc.md"]
        client.request(
            "workspace/executeCommand", command="lsp-simplify.allow", arguments=arguments
        )
        assert "its sentence" in client.hover(0, 22)
        [published] = client.received("textDocument/publishDiagnostics")
        assert ranges(published["diagnostics"]) == ["0:19-0:29"]


def test_open_files_follow_the_files_on_disk(client, tmp_path):
    uri = (tmp_path / "a.md").as_uri()
    assert len(client.open("We utilize it. We commence.", uri)) == 2
    write(tmp_path, {"simplify-words.txt": "utilize"})
    assert ranges(client.diagnostics(uri)) == ["0:18-0:26"]
    write(tmp_path, {"simplify.toml": 'levle = "expert"\nexclude = ["a.md"]'})
    assert client.diagnostics(uri) == []
    assert "did you mean 'level'" in client.warnings()[0]
    (tmp_path / "simplify.toml").unlink()
    assert len(client.diagnostics(uri)) == 1
    assert client.received("lsp-simplify/status") == []


def test_replace_throughout_and_ignore_here(client, tmp_path):
    uri = (tmp_path / "a.md").as_uri()
    text = "We utilize it. 🐙 She utilized it.\n\n# We utilize it\n\nHe is utilizing it.\n"
    client.open(text, uri)
    assert applied(text, action(client, "Replace all 3", uri)) == (
        "We use it. 🐙 She used it.\n\n# We utilize it\n\nHe is using it.\n"
    )
    ignored = applied(text, action(client, "Ignore here", uri))
    assert [d["range"]["start"]["line"] for d in client.open(ignored, uri)] == [2, 4]


def test_the_editor_and_the_command_line_agree(client, tmp_path):
    config = 'hard = ["house"]\n[[overrides]]\npaths = ["on.py"]\ncomments = true'
    code = "# We utilize a house.\ncommence = 1\n"
    files = {"a.md": "We utilize a house.\n", "on.py": code, "off.py": code}
    write(tmp_path, {**files, "simplify.toml": config})
    shown = [
        (name, each["range"]["start"]["character"] + 1)
        for name, text in files.items()
        for each in client.open(text, (tmp_path / name).as_uri(), "")
    ]
    printed = run("check", "--stage", "lexicon", "--format", "json", *files, cwd=tmp_path).stdout
    assert shown == [(each["path"], each["column"]) for each in json.loads(printed)]
    assert [name for name, _ in shown] == ["a.md", "a.md", "on.py", "on.py"]


def test_workspace_settings_cannot_name_a_model_file(client, tmp_path):
    client.open("We utilize it.")
    client.configure(model=str(tmp_path / "evil.gguf"))
    assert "model's path is not taken" in client.next_warning()


def test_status_follows_each_document(tmp_path, context_model):
    config = 'language = "en"\nlevel = "expert"\nstage = "context"'
    write(tmp_path, {"hard/simplify.toml": config})
    plain, hard = ((tmp_path / name).as_uri() for name in ("a.md", "hard/a.md"))
    with Client(capabilities=STATUS, root=tmp_path) as client:
        client.open("We commence.", plain)
        expected = {"language": "en", "level": "general", "stage": "lexicon", "busy": None}
        assert status(client) == {"uri": plain, **expected, "endpoint": None}
        client.open("".join(f"We ameliorate plot {n}. " for n in range(10)), hard)
        status(
            client, uri=hard, level="expert", stage="context", busy="context stage: 10 words to go"
        )
        status(client, uri=hard, stage="context", busy=None)
        assert "the word alone" in client.hover(0, 4, plain)
        client.configure(level="learner")
        status(client, uri=plain, level="learner", stage="lexicon")


def test_status_does_not_claim_a_missing_model(offline):
    with Client({}, STATUS, env=offline) as client:
        client.open("We commence.")
        client.next_warning()
        client.hover(0, 4)
        statuses = client.received("lsp-simplify/status")
        assert {each["stage"] for each in statuses} == {"lexicon"}
        assert statuses[-1]["busy"] is None


def test_one_bad_key_leaves_the_others_in_force():
    with Client({"stage": "lexicon", "levl": "expert", "allow": ["utilize"]}) as client:
        assert "did you mean 'level'" in client.next_warning()
        assert len(client.open("We utilize it and commence.")) == 1
        client.configure(allow=[])
        assert len(client.diagnostics()) == 2
