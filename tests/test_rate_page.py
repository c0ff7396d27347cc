"""The rating page in a real browser."""

import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from rating_support import READER, TEXT, Rating
from support import require_extra

from lsp_simplify.training.rows import read_rated

require_extra("test", "playwright")
from playwright.sync_api import expect  # noqa: E402

WAIT = 60_000


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a link as a new reader. No script may fail."""
    (tmp_path / "a.txt").write_text(TEXT)
    pages, trouble = [], []

    def open_page(link, **options):
        pages.append(page := browser.new_page(**{"locale": "en-GB"} | options))
        page.set_default_timeout(WAIT)
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(link)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble


def word_at(page, number):
    expect(page.locator("#place")).to_contain_text(f"{number} /", timeout=WAIT)
    return page.locator("mark").text_content()


def saved(rating):
    return [(row.word, row.score) for row in read_rated(rating.output)]


def test_a_reader_rates_skips_corrects_and_hands_over_by_keyboard(visit, tmp_path):
    with Rating(tmp_path, "a.txt", "--count", "3") as rating:
        page = visit(rating.link)
        first = word_at(page, 1)
        assert page.locator("#sentence").text_content() in TEXT.splitlines()
        expect(page.get_by_role("group", name=first, exact=True)).to_be_visible()
        page.keyboard.press("5")
        word_at(page, 2)
        page.keyboard.press("ArrowLeft")
        expect(page.get_by_role("button", pressed=True)).to_contain_text("Very hard")
        page.keyboard.down("2")
        word_at(page, 2)
        page.keyboard.down("2")  # A key that is held rates nothing more.
        page.keyboard.up("2")
        page.reload()
        word_at(page, 2)
        page.keyboard.press("ArrowRight")
        third = word_at(page, 3)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Thank you")).to_be_focused(timeout=WAIT)
        assert saved(rating) == [(first, 2), (third, 1)]
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        own = word_at(page, 1)
        page.get_by_role("button", name="Medium").dblclick()
        word_at(page, 2)
        assert saved(rating)[2:] == [(own, 3)]
        assert rating.output.read_text().count("# Reader") == 2


def test_an_open_page_waits_out_a_kill(visit, tmp_path):
    # A port that is bound but not listening is given to nobody else while the server is down.
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        with Rating(tmp_path, "a.txt", "--port", str(held.getsockname()[1])) as rating:
            page = visit(rating.link)
            first = word_at(page, 1)
            page.keyboard.press("4")
            second = word_at(page, 2)
        page.keyboard.press("1")
        expect(page.get_by_role("alert")).to_contain_text("Not saved", timeout=WAIT)
        assert word_at(page, 2) == second
        with Rating(tmp_path, "a.txt") as again:
            assert again.link == rating.link
            page.keyboard.press("1")
            word_at(page, 3)
            expect(page.get_by_role("alert")).to_be_empty()
    assert saved(rating) == [(first, 4), (second, 1)]


def test_a_phone_gets_its_own_language_and_markup_stays_text(visit, tmp_path):
    text = f"The arduous journey </p><img src=x onerror=alert(1)> was so long: {'ab' * 30}."
    (tmp_path / "a.txt").write_text(text)
    phone = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
    with Rating(tmp_path, "a.txt", "--language", "en") as rating:
        page = visit(rating.link, locale="es-UY", **phone)
        word = word_at(page, 1)
        assert page.locator("#sentence").text_content() == text
        assert page.locator("img").count() == 0
        assert [page.get_attribute(each, "lang") for each in ("html", "#text")] == ["es", "en"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        for button in page.get_by_role("button").all():
            assert button.bounding_box()["height"] >= 44
        page.get_by_role("button", name="Muy difícil").tap()
        word_at(page, 2)
        assert saved(rating) == [(word, 5)]


def test_another_page_can_neither_read_nor_rate_even_with_the_link(visit, tmp_path):
    (site := tmp_path / "site").mkdir()
    other = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site))
    threading.Thread(target=other.serve_forever, daemon=True).start()
    attempts = """async ([url, body]) => {
        const tries = [{}, {method: "PUT", body}, {method: "POST", body, mode: "no-cors"}];
        const read = (options) => fetch(url, options).then((r) => r.text(), () => "");
        return Promise.all(tries.map(read));
    }"""
    framed = """(link) => new Promise((onload) => document.body.append(
        Object.assign(document.createElement("iframe"), {src: link, onload: () => onload()})))"""
    with other, Rating(tmp_path, "a.txt") as rating:
        page = visit(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
        request = [
            f"{rating.link}readers/{READER}",
            f'{{"key": "{rating.words()[0]["key"]}", "score": 5}}',
        ]
        assert page.evaluate(attempts, request) == ["", "", ""]
        page.evaluate(framed, rating.link)
        assert page.frames[1].locator("#scale").count() == 0
        assert saved(rating) == []
        # The same requests do work from the page itself.
        assert "arduous" in visit(rating.link).evaluate(attempts, request)[0]
        assert len(saved(rating)) == 1
