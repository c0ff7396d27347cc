"""What the report holds, and where it may be written. test_report_page.py has the browser."""

import json
import os
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused, run

from lsp_simplify import Checker, Settings
from lsp_simplify.prose.lines import Lines
from lsp_simplify.report.heat import hardest_words, measure
from lsp_simplify.report.page import render
from lsp_simplify.report.passages import parts

REPORT = ("report", "--stage", "lexicon")
FINDING = re.compile(r'<mark class="b\d finding"[^>]* data-at="(\d+):(\d+)">([^<]*)</mark>')


@pytest.fixture(scope="module")
def heat_of():
    with Checker(Settings(stage="lexicon")) as checker:
        yield lambda text, name="a.md": measure(
            name, text, *checker.documents([(text, "markdown", checker.settings)])
        )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.md").write_text("We utilize it.\n")
    return tmp_path


def test_the_findings_are_those_of_check_under_the_same_config(folder):
    (folder / "simplify.toml").write_text("quotes = true\n")
    text = "# Café 🐙 edifice\r\n\r\n> We commence.\r\n\r\nWe met in order\r\nto `utilize` it.\r\n"
    (folder / "b.md").write_bytes(text.encode("utf-16"))
    checked = run("check", "--stage", "lexicon", "--format", "json", ".", cwd=folder).stdout
    expected = [(str(f["line"]), str(f["column"]), f["word"].split()) for f in json.loads(checked)]
    page = run(*REPORT, ".", "--output", "-", cwd=folder).stdout
    shown = [(line, column, word.split()) for line, column, word in FINDING.findall(page)]
    assert sorted(shown) == sorted(expected)
    assert ("3", "6", ["commence"]) in shown
    assert ("5", "8", ["in", "order", "to"]) in shown
    assert not (folder / "simplify-report.html").exists()


def test_an_earlier_report_is_replaced_and_is_never_read_as_a_document(folder):
    page = folder / "simplify-report.html"
    assert run(*REPORT, ".", cwd=folder).stdout == f"Wrote {page.as_uri()}\n"
    (folder / "a.md").write_text("We commence.\n")
    assert run(*REPORT, ".", cwd=folder).returncode == 0
    assert [word for *_, word in FINDING.findall(page.read_text("utf-8"))] == ["commence"]
    assert "<title>Hard words in a.md</title>" in page.read_text("utf-8")
    assert run("check", "--strict", "--stage", "lexicon", page).returncode == 0
    assert_refused(run(*REPORT, "a.md", page, cwd=folder), "is an input")


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("a.md", "is an input"),
        ("mine.html", "not an earlier report"),
        ("link.html", "not an earlier report"),
        ("site", "not an earlier report"),
        ("missing/page.html", "cannot write"),
    ],
)
def test_no_other_file_is_overwritten(folder, output, reason):
    (folder / "mine.html").write_text("<!doctype html>\n<p>Mine")
    (folder / "link.html").symlink_to("mine.html")
    (folder / "site").mkdir()
    assert_refused(run(*REPORT, "a.md", "--output", output, cwd=folder), output, reason)
    assert (folder / "a.md").read_text() == "We utilize it.\n"
    assert (folder / "mine.html").read_text() == "<!doctype html>\n<p>Mine"


def test_an_unreadable_file_fails_the_run_but_the_rest_is_reported(folder):
    assert_refused(run(*REPORT, "gone.md", cwd=folder), "gone.md")
    assert not (folder / "simplify-report.html").exists()
    assert_refused(run(*REPORT, "gone.md", "a.md", cwd=folder), "gone.md")
    page = (folder / "simplify-report.html").read_text("utf-8")
    assert "could not be read" in page
    assert FINDING.search(page)


def test_a_folder_with_no_documents_is_an_error(tmp_path):
    assert_refused(run(*REPORT, ".", cwd=tmp_path), "no documents")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_unicode_or_reverses_the_line(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9\xe2\x80\xaegpj.md")).write_text("")
    assert run(*REPORT, ".", cwd=tmp_path).returncode == 0
    assert "Hard words in caf? gpj.md" in (tmp_path / "simplify-report.html").read_text("utf-8")


def test_names_and_contractions_are_not_hard_words(heat_of):
    heat = heat_of("Zennor won’t do. We met Quillfeather in Zennor, and didn't commence.")
    assert [word.card.word for word in heat.hot if word.card.hard] == ["commence"]
    assert (heat.words, heat.difficulty) == (11, pytest.approx(100 / 11))


def test_a_german_noun_keeps_its_capital_among_the_hardest_words():
    text = "Das Formular ist hier."
    with Checker(Settings(language="de", stage="lexicon", prefer={"Formular": "Blatt"})) as checker:
        heat = measure("a.md", text, *checker.documents([(text, "markdown", checker.settings)]))
    assert [(each.word, each.simpler) for each in hardest_words([heat])] == [("Formular", "Blatt")]


def test_hardest_words_are_counted_across_files(heat_of):
    heats = [heat_of("Utilize it. A xylophone. A qzxvw."), heat_of("We utilize it.")]
    hardest = hardest_words(heats)
    assert {(each.word, each.uses, each.simpler) for each in hardest} == {
        ("utilize", 2, "use"),
        ("xylophone", 1, ""),
    }
    assert hardest[0].complexity >= hardest[1].complexity


def test_the_list_of_files_leaves_out_the_folder_that_they_share(heat_of):
    page = render([heat_of("Hi.", "docs/guide/a.md"), heat_of("Hi.", "docs/guide.md")])
    assert "Hard words in 2 files under docs/</title>" in page
    assert "<bdi>guide/<wbr>a.md</bdi></a>" in page


def test_listings_and_embedded_data_are_left_out(heat_of):
    listing = "```\n" + "token = 1234\n" * 5 + "```"
    page = render([heat_of(f"Hi.\n\n{listing}\n\nSee ![a map](data:{'A' * 5000}) now.\n")])
    assert "Lines 3–9: no prose to check" in page
    assert "token = " not in page
    assert "A" * 100 not in page


PIECES = ["utilize", "in order", "to", "the cat", "**", "`", "```", "> ", "🐙", "&amp;", "é", "."]
SPACES = [" ", " ", "\n", "\r\n", "\r", "\n\n", "\u2028"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(SPACES)), max_size=25))
def test_passages_are_the_source_lines_with_every_marked_word_once(heat_of, pairs):
    text = "".join(piece + space for piece, space in pairs)
    heat, lines = heat_of(text), Lines(text)
    passages = [passage for part in parts(heat) for passage in part.passages]
    assert [p for each in passages for p in each.pieces if not isinstance(p, str)] == heat.hot
    assert sum(passage.words for passage in passages) == heat.words
    for first, last, _, pieces in passages:
        shown = "".join(p if isinstance(p, str) else text[p.start : p.end] for p in pieces)
        assert shown in ("", text[lines.offset(first - 1, 0) : lines.offset(last - 1, len(text))])
