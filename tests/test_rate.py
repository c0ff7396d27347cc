"""`rate`: its choice of words, its file and its server. test_rate_page.py has the browser."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rating_support import READER, TEXT, Rating
from support import assert_refused, run

from lsp_simplify import Settings, SimplifyError, paths
from lsp_simplify.cli.rate import link
from lsp_simplify.rating.book import HEADING, Book
from lsp_simplify.rating.rowfile import RowFile, open_rows
from lsp_simplify.rating.words import Item, draw, items_of, marks_in
from lsp_simplify.training.rows import read_rated
from lsp_simplify.words.languages import LANGUAGES, lacking


def items(text, format="markdown", **options):
    return items_of(marks_in(text, format, Settings(**options)))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.md").write_text(TEXT)
    return tmp_path


@pytest.mark.parametrize("language", [each for each in LANGUAGES if not lacking(each)])
def test_a_readers_first_words_already_span_the_range(language):
    rows = read_rated(paths.SHIPPED / language / "rows.tsv")[:240]
    found = items("\n\n".join({row.sentence: 0 for row in rows}), "text", language=language)
    scores = sorted(item.complexity for item in found)
    drawn = draw(found, "a", 40)
    first = [item.complexity for item in drawn[:8]]
    low, high = scores[0], scores[int(0.95 * len(scores))]
    assert min(first) < low + (high - low) / 7 and max(first) > high - (high - low) / 7
    assert len(set(drawn)) == 40
    assert drawn == draw(found, "a", 40) and set(drawn) != set(draw(found, "b", 40))


def test_words_are_prose_each_once_in_its_clearest_sentence():
    page = (
        "<h1>Arduous</h1><p>Run <code>meticulous()</code> for the arduous part.</p>"
        "<p>Nurses in Reading found the <b>arduous</b> journey long.</p><pre>commence</pre>"
    )
    found = {item.word: item for item in items(page, "html")}
    assert found["arduous"][:3] == ("Nurses in Reading found the ", "arduous", " journey long.")
    assert not {"Arduous", "meticulous", "commence", "Reading", "the"} & set(found)


_PART = st.text(st.sampled_from('ab é[]#\t\n\r\u2028\x85"語'), max_size=6)
_ITEM = st.builds(Item, _PART, st.sampled_from(["cat", "a b"]), _PART, st.just("en"), st.just(0.0))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("xy"), _ITEM, st.integers(1, 5)), min_size=1, max_size=6))
def test_the_file_holds_each_readers_last_rating_of_each_word(tmp_path_factory, given):
    path = tmp_path_factory.mktemp("book") / "ratings.tsv"
    book, last = Book(RowFile(path, HEADING)), {"x": {}, "y": {}}
    for reader, item, score in [*given, (*given[0][:2], 3)]:
        book.record(reader, item, score)
        last[reader][item.key] = str(score)
    assert {reader: book.scores(reader) for reader in last} == last
    scores = [int(score) for own in last.values() for score in own.values()]
    assert sorted(row.score for row in read_rated(path)) == sorted(scores)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_ratings_that_were_edited_and_saved_again_are_kept(tmp_path, encoding):
    path, old = tmp_path / "ratings.tsv", "The café was [naïve].\t4\tsimple"
    path.write_text(f"{HEADING}\r\n# Reader x\r\n# From Monday\r\n{old}", encoding, newline="")
    with open_rows(path, HEADING) as file:
        Book(file).record("x", Item("A ", "猫", ".", "ja", 0), 1)
    assert path.read_text("utf-8").splitlines()[2:] == ["# From Monday", old, "A [猫].\t1"]


@pytest.mark.parametrize("text", ["# Notes\n", "# Model-labelled.\nA [b].\t1\n", f"{HEADING}\nb\n"])
def test_no_other_file_is_written_to(tmp_path, text):
    (path := tmp_path / "other.tsv").write_text(text)
    with pytest.raises(SimplifyError, match=r"other\.tsv"), open_rows(path, HEADING):
        pass
    assert path.read_text() == text


def test_ratings_made_at_once_all_outlive_a_kill(folder):
    readers = [f"{number:012}" for number in range(6)]
    with Rating(folder, "a.md", "--count", "5") as first, ThreadPoolExecutor(6) as pool:
        assert first.link.startswith("http://127.0.0.1:")
        asked = [(word["key"], 4, each) for each in readers for word in first.words(each)]
        assert list(pool.map(lambda each: first.rate(*each), asked)) == [200] * 30
        assert_refused(run("rate", "a.md", cwd=folder), "another lsp-simplify is writing")
    assert [row.score for row in read_rated(first.output)] == [4] * 30
    with Rating(folder, "a.md", "--count", "5", "--port", "0") as second:
        assert second.link.split("/")[3] == first.link.split("/")[3]
        assert [word["score"] for word in second.words(readers[0])] == ["4"] * 5
    (folder / "b.md").write_text(TEXT)
    for arguments in (["b.md"], ["a.md", "--new-link"]):
        with Rating(folder, *arguments) as other:
            assert other.link.split("/")[3] != first.link.split("/")[3]


def test_only_a_sound_rating_with_the_whole_link_is_taken(folder):
    with Rating(folder, "a.md") as rating:
        key, root = rating.words()[0]["key"], rating.link.rsplit("/", 2)[0]
        for start in (f"{root}/", f"{root}//", f"{root}/{'0' * 24}/", f"{rating.link[:-2]}/"):
            for method, body in (("GET", None), ("PUT", {"key": key, "score": 1})):
                assert rating.request(f"{start}readers/{READER}", method, body)[0] == 404
        assert rating.request(f"{rating.link}../a.md")[0] == 404
        assert [rating.rate(key, score) for score in (0, 6, "3", 2.5, True, None)] == [400] * 6
        assert (rating.rate([], 3), rating.rate("gone", 3)) == (400, 410)
        assert rating.rate(key, 3, reader="x%0A") == 404
        assert read_rated(rating.output) == []
        rating.output.write_text("Something else.\n")
        assert rating.rate(key, 3) == 500
        assert rating.output.read_text() == "Something else.\n"


def test_mistakes_get_one_line(folder):
    (folder / "empty.md").write_text("`code`\n")
    assert_refused(run("rate", "empty.md", cwd=folder), "no words")
    assert_refused(run("rate", "a.md", "-o", "a.md", cwd=folder), "--output")
    assert (folder / "a.md").read_text() == TEXT
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_refused(run("rate", "a.md", "--port", port, cwd=folder), "cannot listen")


def test_the_link_names_a_host_that_a_reader_can_reach():
    assert link("0.0.0.0", 80, "s") == f"http://{socket.gethostname()}:80/s/"
    assert link("::1", 80, "s") == "http://[::1]:80/s/"


def test_the_page_has_every_phrase_in_every_language():
    wording = json.loads(files("lsp_simplify.rating").joinpath("wording.json").read_text("utf-8"))
    assert set(wording) == set(LANGUAGES)
    assert all(set(own) == set(wording["en"]) for own in wording.values())
