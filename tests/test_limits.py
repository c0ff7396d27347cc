"""Past a limit comes one clear line, and no input takes unbounded time or memory."""

import subprocess
import sys

import pytest
from client import URI, Client, ranges, span
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused, require

from lsp_simplify import SimplifyError, check, limits
from lsp_simplify.server.server import MOST_DIAGNOSTICS
from lsp_simplify.words import tokens

require(sys.platform == "linux", "needs Linux's resource limits")

WORDY = "We utilize it."
# Each run takes under 3 CPU-seconds and 300 MB. Quadratic work would take hours.
CAPPED = ["prlimit", "--cpu=60", f"--data={1500 * 2**20}", sys.executable, "-m", "lsp_simplify"]
DEEP = 30_000


def capped_check(path):
    command = [*CAPPED, "check", "--stage", "lexicon", "--language", "en", "--comments", path]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("piece", "times", "message"),
    [
        ("a", limits.CHARACTERS + 1, "10,000,000 characters"),
        ("- a\n", limits.LINES + 1, "500,000 lines"),
        ("- a\r", limits.LINES + 1, "500,000 lines"),
        (f"{WORDY} ", limits.HARD_WORDS + 1, "100,000 hard words"),
    ],
)
def test_a_file_past_a_limit_is_refused_by_name(tmp_path, piece, times, message):
    (file := tmp_path / "big.md").write_bytes((piece * times).encode())
    assert_refused(capped_check(file), f"{file} is over the limit of {message}")


def test_a_file_larger_than_memory_is_not_read_whole(tmp_path):
    with (file := tmp_path / "sparse.md").open("wb") as sparse:
        sparse.truncate(4 * 2**30)
    assert_refused(capped_check(file), "10,000,000 characters")


def test_a_text_at_a_limit_is_checked():
    text = WORDY + "\n" * limits.LINES
    assert [finding.word for finding in check(text, stage="lexicon")] == ["utilize"]
    with pytest.raises(SimplifyError, match="the text is over the limit of 500,000 lines"):
        check(text + "\n", stage="lexicon")


def test_terms_do_not_count_as_hard_words(monkeypatch):
    monkeypatch.setattr(limits, "HARD_WORDS", 10)
    assert len(check("The data is mutable. " * 50 + f"{WORDY} " * 10, stage="lexicon")) == 10


def notes(format, depth):
    if format == "rst":
        return "".join(f"{' ' * n}.. note::\n\n" for n in range(depth)) + " " * depth + WORDY
    return "".join(f"{'`' * (depth + 3 - n)}{{note}}\n" for n in range(depth)) + WORDY


@pytest.mark.parametrize(("format", "name"), [("rst", "deep.rst"), ("markdown", "deep.md")])
def test_notes_within_notes_are_read_up_to_a_depth(tmp_path, format, name):
    [finding] = check(notes(format, limits.DEPTH), format, stage="lexicon")
    assert finding.word == "utilize"
    (file := tmp_path / name).write_text(notes(format, 4 * limits.DEPTH))
    assert_refused(capped_check(file), f"{file} is over the limit of 50 levels of nested markup")


def test_markup_that_is_read_in_one_pass_may_nest_to_any_depth(tmp_path):
    nests = {
        "list.md": ("- ", ""),
        "emphasis.md": ("*a ", " a*"),
        "image.md": ("![", "](a)"),
        "tags.md": ("<div>", ""),
        "tags.html": ("<div>", "</div>"),
        "groups.tex": ("\\emph{", "}"),
        "content.typ": ("#emph[", "]"),
        "list.rst": ("- ", ""),
        "brackets.txt": ("( ", " )"),
    }
    for name, (opening, closing) in nests.items():
        (tmp_path / name).write_text(opening * DEEP + WORDY + closing * DEEP)
    result = capped_check(tmp_path)
    assert result.returncode == 0, result.stderr
    assert result.stdout.endswith(f"{len(nests)} findings in {len(nests)} files.\n")


def test_the_editor_is_told_once_and_checks_resume_below_the_limit():
    with Client() as client:
        assert client.open(WORDY + "\n" * (limits.LINES + 2)) == []
        assert client.change(span(1, 0, 2, 0), "") == []
        assert ranges(client.change(span(1, 0, 2, 0), "")) == ["0:3-0:10"]
        assert client.warnings() == [
            f"lsp-simplify: {URI} is over the limit of 500,000 lines; split it"
        ]


def test_the_editor_marks_only_so_many_findings():
    with Client() as client:
        assert len(client.open(f"{WORDY}\n\n" * (MOST_DIAGNOSTICS + 1))) == MOST_DIAGNOSTICS
        assert "Only the first 5,000" in client.warnings()[0]


def test_a_request_amid_edits_to_a_long_text_sees_the_last_of_them():
    with Client() as client:
        client.open(WORDY + "\n" * 300_000)
        for version in range(100, 150):
            client.notify(
                "textDocument/didChange",
                textDocument={"uri": URI, "version": version},
                contentChanges=[{"range": span(0, 0, 0, 0), "text": "\n"}],
            )
        [first, *_] = client.fixes(span(50, 4, 50, 4))
        assert ranges(first["edit"]["changes"][URI]) == ["50:3-50:10"]
        last = client.received("textDocument/publishDiagnostics")[-1]
        assert (last["version"], ranges(last["diagnostics"])) == (149, ["50:3-50:10"])


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(st.text("aA1é  -#$%.:()[]^{}`/\\_@=<>\"'", max_size=6))
def test_the_quick_look_for_code_misses_none(text):
    assert tokens._SIGN_OF_CODE.search(text) or not tokens._NOT_PROSE.search(text)
