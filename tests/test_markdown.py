import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import fixed, words

from lsp_simplify import check
from lsp_simplify.prose import markdown
from lsp_simplify.prose.formats import FORMATS, BlockReader


@pytest.mark.parametrize(
    "marked",
    [
        "---\nslug: utilize\n---\nWe «utilize» it.",
        "---\r\nslug: [utilize\r\n\r\n: : {\r\n---\r\nWe «utilize» it.",
        "\ufeff+++\nslug = 'utilize'\n+++\nWe «utilize» it.",
        "Start.\n\n---\n\nWe «utilize» it.\n\n---\n",
        "import utilize from './u'\n\n<Tip kind=\"arduous\">We «commence» soon.</Tip>",
        "~~~arduous\nutilize()\n~~~\nAn «arduous» day.",
        "```\nwe utilize\n\nwe utilize it\n\n\nand we commence\n```\n\nWe «utilize» it.",
        "We «utilize» it.\n```\nnever closed\n\nWe utilize it.",
        "Code:\n\n    We utilize it.\n\n- Item.\n\n    We «utilize» it.",
        "See https://example.com/ubiquitous/edifice today.",
        "Run `utilize`, utilize(), my_utilize, src/utilize, --utilize or utilize.py now.",
        "[Map](/utilize) helps us «utilize» it.",
        "We [«utilize»][utilize] it, see [utilize] and <https://a.b/utilize>.\n\n[utilize]: /x",
        "> We shall commence at dawn.",
        "> [!NOTE]\n> We «commence» at dawn.",
        "<!-- We utilize it.\n\nWe utilize it. -->\n\nWe «utilize» it.",
        "<div title='we utilize'>\nWe «utilize» it. <code>we utilize</code>\n</div>",
        "<script>\nwe utilize it\n\nwe utilize it\n</script>",
        "Press <kbd>commence</kbd>, take $arduous$ and {{ we utilize }}.",
        "We re**utilize** it and util*ize* it.",
        "Tom &amp; Ann &#x1F419; «utilize» it.",
        "# Notes {#we-utilize}\n\n- [ ] We «utilize» it.[^utilize]",
    ],
)
def test_only_prose_is_flagged(marked):
    text = marked.replace("«", "").replace("»", "")
    for finding in reversed(check(text, stage="lexicon")):
        text = f"{text[: finding.start]}«{text[finding.start : finding.end]}»{text[finding.end :]}"
    assert text == marked


def test_quotes_can_be_switched_on():
    assert words("> We shall commence at dawn.", quotes=True) == ["commence"]


def test_plain_text_has_no_markup():
    assert words("    We utilize it.\n> We commence now.", "text") == ["utilize", "commence"]


def test_a_fix_changes_one_table_cell(checker):
    table = "| x | y |\n|---|---|\n| Plan a | {} |\n"
    assert fixed(checker, table.format("edifice")) == table.format("building")


def test_a_fix_mends_the_article_across_markup(checker):
    assert fixed(checker, "Such an **edifice** stood.") == "Such a **building** stood."


def test_a_phrase_is_not_replaced_across_markup(checker):
    assert fixed(checker, "We met in\norder to talk.") == "We met to talk."
    assert checker.check("We met in *order* to talk.") == []


PIECES = st.sampled_from(
    [
        *["\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "```", "~~~", "`", "- ", "1. ", "> "],
        *["# ", "*", "[", "](u)", "]", "|", "|-|", "<!--", "-->", "<pre>", "</pre>", "<b>", "$"],
        *["&amp;", "\\", "word", "é", "🐙", "\u2028", "\0", "\ud800", "===", "[a]: b"],
    ]
)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=30).map("".join))
def test_blocks_read_as_the_whole_does_and_point_at_their_source(text):
    blocks = list(BlockReader(FORMATS["markdown"]).read(text))
    whole = markdown.parse(text).spans
    assert [s.text for _, _, spans in blocks for s in spans] == [span.text for span in whole]
    for offset, _, spans in blocks:
        for span in spans:
            if (at := span.text.find("word")) >= 0:
                start, end = span.source_range(at, at + 4)
                assert text[offset + start : offset + end] == "word"
                assert span.offset_at(start) == at
