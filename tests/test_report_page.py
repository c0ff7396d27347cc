"""The report in a real browser."""

import pytest
from support import require_extra, run

require_extra("test", "playwright")
from playwright.sync_api import expect  # noqa: E402

STORY = "We utilize it.\n\nThe cat sat by the xylophone.\n\nThey commence at dawn.\n"
FILLER = "The cat sat on the mat, and then it went home to bed for the rest of the day.\n\n"


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report on some files. No page may ask for anything else, or log an error."""
    pages, trouble = [], []

    def open_report(files, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        result = run("report", "--stage", "lexicon", *files, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        address = (tmp_path / "simplify-report.html").as_uri()
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(address)
        return page

    open_report.trouble = trouble
    yield open_report
    for page in pages:
        page.close()
    assert not trouble


def test_hover_shows_substitutes_and_the_pointer_can_move_onto_them(report):
    page = report({"story.md": STORY})
    card = page.get_by_role("tooltip")
    expect(card).to_be_hidden()
    page.locator("mark", has_text="utilize").hover()
    expect(card.locator("li b").first).to_have_text("use")
    expect(card).to_contain_text("line 1:4")
    card.hover()
    page.wait_for_timeout(400)
    expect(card).to_be_visible()
    page.locator("h1").hover()
    expect(card).to_be_hidden()


def test_the_keyboard_reaches_every_marked_word(report):
    page = report({"story.md": STORY})
    focus, card = page.locator(":focus"), page.get_by_role("tooltip")
    for key in ["Tab", "Enter", "Tab", "Tab", "Tab"]:  # The skip link, then two buttons.
        page.keyboard.press(key)
    expect(focus).to_have_text("utilize")
    expect(card).to_be_visible()
    assert "use" in card.locator("li b").all_inner_texts()
    expect(focus).to_have_attribute("aria-describedby", "card")
    page.keyboard.press("Tab")
    expect(focus).to_have_text("commence")
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect(focus).to_have_text("xylophone")
    expect(card).to_contain_text("Not flagged")


def test_markup_in_a_document_or_its_name_stays_text(report):
    text = (
        "We utilize </p></script><script>document.title = 'ran'</script> here.\n"
        "It is <img src=x onerror=\"document.title = 'ran'\"> <!-- &amp; {{ 7 * 7 }} fine."
    )
    name = "\"'><img src=x onerror=alert(1)>{{7*7}}&amp;.txt"
    page = report({name: text, "page.html": "<p>We commence.<script>alert(1)</script></p>"})
    assert page.title() == "Hard words in 2 files"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert name in page.locator("#files a").all_text_contents()
    assert page.get_by_role("article", name=name).locator(".part p").text_content() == text
    page.locator("mark", has_text="utilize").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("use")
    assert report({name: text}).title() == f"Hard words in {name}"


def test_the_policy_refuses_what_is_not_the_pages_own(report, tmp_path):
    (tmp_path / "other.css").write_text("h1 { display: none }")
    page = report({"story.md": STORY})
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    with pytest.raises(Exception, match=r"Content Security Policy|Event"):
        page.add_style_tag(url="other.css")
    expect(page.locator("h1")).to_be_visible()
    report.trouble.clear()


def test_bands_differ_without_colour_and_both_themes_can_be_read(report):
    def luminance(colour):
        parts = [int(part) / 255 for part in colour[4:-1].split(",")]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.05 + sum(w * p for w, p in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    def styles(selector, name):
        script = "(all, name) => all.map((each) => getComputedStyle(each)[name])"
        return page.locator(selector).evaluate_all(script, name)

    page = report({"story.md": STORY})
    bands = ".key :is(.b1, .b2, .b3)"
    assert len(set(styles(bands, "textDecorationStyle"))) == 3
    assert styles("mark", "borderTopStyle") == ["solid", "none", "solid"]
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        ink = luminance(*styles("body", "color"))
        for paper in map(luminance, styles(f"body, {bands}", "backgroundColor")):
            assert (paper / ink if scheme == "light" else ink / paper) >= 7


def test_files_are_ranked_and_can_be_sorted_filtered_and_opened(report):
    page = report({"a.md": FILLER * 40, "b.md": "We utilize it.", "c.md": STORY + FILLER * 60})
    names = page.locator("#files tbody a:visible")
    expect(names).to_have_text(["b.md", "c.md", "a.md"])
    page.get_by_role("button", name="Words", exact=True).click()
    expect(names).to_have_text(["c.md", "a.md", "b.md"])
    for key in ["Tab", "Tab", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="a.md")).to_be_in_viewport()
    page.get_by_role("searchbox").fill("B.")
    expect(names).to_have_text(["b.md"])


def test_a_hard_word_leads_to_each_of_its_uses_in_a_long_text(report):
    page = report({"book.md": STORY + FILLER * 300 + "Utilize it.\n\n" + FILLER * 300})
    words = page.locator("#words tbody button:visible")
    assert "xylophone" in words.all_inner_texts()
    page.get_by_label("With a simpler word").check()
    assert sorted(words.all_inner_texts()) == ["commence", "utilize"]
    for place in ["1:4", "606:1", "1:4"]:
        page.get_by_role("button", name="utilize").click()
        expect(page.locator(":focus")).to_have_attribute("data-at", place)
        expect(page.locator(":focus")).to_be_in_viewport()
        expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=1)


def test_a_phone_needs_no_sideways_scrolling(report):
    files = {"long" * 40 + ".md": "We utilize " + "it" * 80, "story.md": STORY}
    page = report(files, viewport={"width": 320, "height": 640})
    page.get_by_role("button", name="Next finding").click()
    expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
