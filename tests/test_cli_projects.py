"""Checking and fixing whole projects."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from support import require, write

from lsp_simplify.cli.main import main

SARIF_SCHEMA = Path(__file__).parent.parent / "build" / "sarif-2.1.0.json"
HARD = "We utilize it.\n"


@pytest.fixture
def cli(tmp_path, monkeypatch, capfdbinary):
    """The command, in this process and in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"simplify.toml": 'stage = "lexicon"'})

    def call(*arguments, answers=()):
        left = iter(answers)
        monkeypatch.setattr("builtins.input", lambda _: next(left))
        code = main(arguments)
        out, err = capfdbinary.readouterr()
        return code, out.decode(errors="surrogateescape"), err.decode()

    return call


def paths(cli, *arguments):
    return [each["path"] for each in json.loads(cli("check", "--format=json", *arguments)[1])]


def test_a_walk_respects_gitignore_and_follows_no_link(cli, tmp_path):
    names = "a.md", "docs/b.md", "docs/c.gen.md", "docs/d.gen.md", "docs/out/e.md", "docs/f.py"
    ignores = {
        ".gitignore": "out/\n*.gen.md\nbad\\",
        "docs/.gitignore": "!d.gen.md",
        ".git/HEAD": "",
    }
    write(
        tmp_path, dict.fromkeys(names, f"# {HARD}") | ignores | {"simplify-words.txt": "# utilize"}
    )
    (tmp_path / "docs/link.md").symlink_to(tmp_path / "a.md")
    assert paths(cli, ".", "a.md") == ["a.md", "docs/b.md", "docs/d.gen.md"]
    assert paths(cli, "docs", "--comments") == ["docs/b.md", "docs/d.gen.md", "docs/f.py"]
    assert paths(cli, "docs/c.gen.md") == ["docs/c.gen.md"]
    code, out, err = cli("check", "--strict", "docs/f.py")
    assert (code, out) == (0, "No findings in no files.\n") and "--comments" in err


def test_an_unknown_format_is_plain_text_unless_it_is_code(cli, tmp_path):
    files = dict.fromkeys(["NOTES", "a.letter", "a.php", "Makefile"], HARD)
    write(tmp_path, files)
    assert paths(cli, "--comments", *files) == ["NOTES", "a.letter"]


def test_one_unreadable_file_does_not_stop_the_rest(cli, tmp_path):
    write(tmp_path, {"a.md": "\0" * 64, "b.md": HARD})
    code, out, err = cli("check", ".")
    assert code == 2 and "b.md:1:4" in out and "a.md" in err


def test_a_config_file_is_found_from_elsewhere(cli, tmp_path):
    config = 'stage = "lexicon"\nword_lists = ["words.txt"]'
    write(tmp_path, {"p/simplify.toml": config, "p/words.txt": "utilize", "p/a.md": HARD})
    assert paths(cli, "p") == []
    assert paths(cli, "p/a.md", "--no-config", "--stage=lexicon") == ["p/a.md"]


def test_a_baseline_lets_only_new_findings_count(cli, tmp_path):
    write(tmp_path, {"a.md": "We utilize ink.\n", "b.md": "We commence.\n"})
    assert cli("check", "--write-baseline", "known.json", ".")[0] == 0
    assert cli("check", "--write-baseline", "known.json", "a.md")[0] == 0
    write(tmp_path, {"a.md": "Hello.\n\nNow we utilize red ink.\n"})
    gate = "check", "--strict", "--baseline", "known.json", "."
    assert cli(*gate)[:2] == (0, "No findings in 2 files. 2 more in the baseline.\n")
    write(tmp_path, {"a.md": "We utilize pens.\n\nWe utilize ink.\n"})
    code, out, _ = cli(*gate)
    assert code == 1 and "a.md:1:4" in out and "a.md:3" not in out
    assert cli("check", "--write-baseline", "b.md", ".")[0] == 2
    assert (tmp_path / "b.md").read_text() == "We commence.\n"


def test_github_annotations_keep_a_name_as_text(cli, tmp_path):
    write(tmp_path, {"5%,::a\n.md": HARD})
    annotation, _ = cli("check", "--strict", "--format=github", str(tmp_path))[1].splitlines()
    assert annotation.startswith(
        "::error file=5%25%2C%3A%3Aa .md,line=1,endLine=1,col=4,endColumn=10,title=Hard word::“"
    )


def test_sarif_places_each_fix(cli, tmp_path):
    write(tmp_path, {"é a.md": "🐙 They built an edifice."})
    [result] = json.loads(cli("check", "--format=sarif", ".")[1])["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "%C3%A9%20a.md"
    assert list(place["region"].values()) == [1, 17, 1, 24]
    changes = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert [each["insertedContent"]["text"] for each in changes] == ["a", "building"]


def test_sarif_is_valid(cli, tmp_path):
    require(SARIF_SCHEMA.exists(), f"needs SARIF's schema at {SARIF_SCHEMA}")
    write(tmp_path, {"é a.md": "An arduous day, and a pangolin."})
    log = json.loads(cli("check", "--format=sarif", "--mark-all", ".")[1])
    assert log["runs"][0]["results"]
    jsonschema.validate(log, json.loads(SARIF_SCHEMA.read_bytes()))


def test_a_patch_applies_and_equals_what_write_does(cli, tmp_path):
    require(shutil.which("git"), "needs git")
    text = "# We utilize it\r\n\r\nClick **We utilize it**.\r\n\r\nThe café’s staff utilize it."
    codecs = {"é a.md": "cp1252", 'b".md': "utf-8-sig", "c.md": "utf-16"}

    def save():
        for name, codec in codecs.items():
            (tmp_path / name).write_bytes(text.encode(codec))

    def changed():
        new = text.replace("staff utilize", "staff use")
        return [(tmp_path / name).read_bytes() == new.encode(c) for name, c in codecs.items()]

    save()
    code, patch, err = cli("fix", "--diff", "--confidence=0.5", ".")
    assert code == 2 and "c.md is in utf-16" in err and not any(changed())
    subprocess.run(["git", "apply"], input=patch.encode(errors="surrogateescape"), check=True)
    assert changed() == [True, True, False]
    save()
    assert cli("fix", "--write", "--confidence=0.5", ".")[0] == 0 and all(changed())


def test_fix_changes_only_what_is_accepted(cli, tmp_path):
    text = "We ameliorate it. We utilize it. We commence. She utilized it. We commence.\n"
    write(tmp_path, {"a.md": text, "b.md": HARD + HARD, "c.md": HARD})
    assert cli("fix", ".", answers=["", "?", "1a", "w", "1", "q"])[0] == 0
    assert (tmp_path / "a.md").read_text() == text.replace("utilize", "use")
    assert (tmp_path / "b.md").read_text() == "We use it.\n" + HARD
    assert (tmp_path / "c.md").read_text() == HARD
    assert (tmp_path / "simplify-words.txt").read_text() == "commence\n"


def test_fix_with_nobody_to_ask_writes_nothing(cli, tmp_path):
    write(tmp_path, {"a.md": HARD})
    command = [sys.executable, "-m", "lsp_simplify", "fix", "a.md"]
    assert subprocess.run(command, stdin=subprocess.DEVNULL).returncode == 0
    assert (tmp_path / "a.md").read_text() == HARD


def test_fix_keeps_an_edit_made_meanwhile(cli, tmp_path):
    def answers():
        write(tmp_path, {"a.md": "Newer."})
        yield "1"

    write(tmp_path, {"a.md": HARD})
    code, _, err = cli("fix", "a.md", answers=answers())
    assert code == 2 and "has changed" in err and (tmp_path / "a.md").read_text() == "Newer."


def test_terms_lets_short_pages_know_the_projects_words(cli, tmp_path):
    pages = {f"docs/{n}.md": "The value is immutable. We utilize it.\n" for n in range(4)}
    write(tmp_path, pages)
    assert len(paths(cli, "--mark-all", "docs")) == 8
    assert cli("terms", "--mark-all", "docs")[1].split() == [
        "immutable",
        "#",
        "4",
        "uses",
        "in",
        "4",
        "files",
    ]
    assert not (tmp_path / "simplify-words.txt").exists()
    cli("terms", "--mark-all", "--write", "docs")
    assert len(paths(cli, "--mark-all", "docs")) == 4


def test_bash_completes_commands_and_values(cli):
    require(shutil.which("bash"), "needs bash")
    script = cli("completion", "bash")[1]
    for line, expected in (("fi", "fix"), ("check --level le", "learner"), ("fix --di", "--diff")):
        ask = f"COMP_WORDS=(lsp-simplify {line}); COMP_CWORD={len(line.split())}"
        test = f'{script}\n{ask}; _shtab_lsp_simplify; echo "${{COMPREPLY[@]}}"'
        result = subprocess.run(["bash"], input=test, capture_output=True, text=True)
        assert result.stdout.split() == [expected]
