import re
import unicodedata

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from lsp_simplify.llm import prompt

TAGS = ["<context>", "</context>", "<target>", "</target>", "<score>"]
FRAGMENTS = [*TAGS, "</", "<|im_end|>", ",", ", ", " ", "\n", "-", "'", "use", "Find", "\0", "4"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(st.characters(), max_size=4)).map("".join)


def test_the_format_is_the_one_that_the_shipped_adapter_learned():
    text = (
        prompt.score_prompt("We commence\nat noon.", "commence")
        + prompt.score_field("3")
        + prompt.alternatives_field(["start", "begin"])
    )
    assert text == (
        "<context> We commence at noon.</context><target> commence</target>"
        "<score>3</score><alternatives> start, begin</"
    )


@seed(1)
@settings(deadline=None, database=None)
@given(TEXTS, TEXTS)
def test_no_text_can_write_a_tag(sentence, target):
    text = prompt.score_prompt(sentence, target)
    assert re.findall("<[^<>]*>|[<>]", text) == TAGS
    assert b"\0" not in text.encode()


@seed(4)
@settings(deadline=None, database=None)
@given(TEXTS)
def test_no_analysis_can_write_a_tag(analysis):
    text = prompt.with_analysis(prompt.score_prompt("a b", "b"), analysis)
    assert re.findall("<[^<>]*>|[<>]", text) == [*TAGS[:-1], "<analysis>", "</analysis>", "<score>"]


@pytest.mark.parametrize(
    ("metadata", "tuning"),
    [
        ({"general.architecture": "llama", "tokenizer.chat_template": "built long ago"}, "tagged"),
        ({"general.name": "Mistral"}, "none"),
        ({prompt.TUNING_KEY: "none"}, "none"),
        ({prompt.TUNING_KEY: "analysis", "general.name": "renamed"}, "analysis"),
    ],
)
def test_what_a_gguf_was_tuned_on(metadata, tuning):
    assert prompt.tuning_of(metadata) == tuning


def test_half_of_a_surrogate_pair_is_dropped():
    assert prompt.score_prompt("a \ud83d b", "b") == prompt.score_prompt("a b", "b")


@pytest.mark.parametrize(("before", "after"), [(0, 500), (500, 500), (500, 0)])
def test_a_long_sentence_is_cut_between_words_around_the_target(before, after):
    sentence = "parties " * before + "art" + " follows" * after
    context = re.search("<context> (.*)</context>", prompt.score_prompt(sentence, "art"))[1]
    assert prompt.CONTEXT_CHARACTERS - 20 < len(context) <= prompt.CONTEXT_CHARACTERS
    assert {"art"} < set(context.split()) <= {"parties", "art", "follows"}


def test_a_long_sentence_without_spaces_keeps_its_target():
    assert "あ難解い" in prompt.score_prompt("あ" * 900 + "難解" + "い" * 900, "難解")


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (" start, Begin, set off</", ["start", "begin", "set off"]),
        (" one, two, three, four</", ["one", "two", "three"]),
        (" use, Use</alternatives>, more", ["use"]),
        (" well-known, don't, පහසු\n", ["well-known", "don't", "පහසු"]),
        (" ප්\u200dරධාන, col·legi, \u200dx</", ["ප්\u200dරධාන", "col·legi"]),
        (" start, beg", ["start"]),
        (" [a](b), `rm`, fine</", ["fine"]),
        (" -dash, two  spaces, b2b</", []),
        (" far too many words in here, a\u202eb, \x1b[2J</", []),
        ("", []),
    ],
)
def test_parsing(sample, expected):
    assert prompt.parse_alternatives(sample) == expected


@seed(2)
@settings(deadline=None, database=None, max_examples=500)
@given(TEXTS, TEXTS)
def test_any_sample_gives_at_most_three_plain_phrases(sample, more):
    found = prompt.parse_alternatives(sample)
    assert len(set(found)) == len(found) <= 3
    for phrase in found:
        assert phrase[0].isalpha()
        assert phrase[-1] not in " -'’"
        assert all(c in " -'’·\u200d" or unicodedata.category(c)[0] in "LM" for c in phrase)
    if prompt.is_finished(sample):
        assert prompt.parse_alternatives(sample + more) == found


@seed(3)
@settings(deadline=None, database=None)
@given(st.lists(st.from_regex(r"[a-zé]+([ '-][a-z]+)?", fullmatch=True), max_size=3, unique=True))
def test_what_training_writes_is_read_back(words):
    words = [word for word in words if len(word) <= 40]
    assert prompt.parse_alternatives(prompt.alternatives_field(words)) == words
