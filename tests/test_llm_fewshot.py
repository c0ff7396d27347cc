"""A model without our adapter: the untuned SmolLM2, asked through its own chat template."""

# ruff: noqa: E402
import pytest
from support import require_extra

require_extra("llm", "llama_cpp")

from lsp_simplify import check
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import fewshot, prompt
from lsp_simplify.llm.chat import Question
from lsp_simplify.llm.engine import Llm
from lsp_simplify.llm.forms import FewShot, Tagged, form_for
from lsp_simplify.llm.runtime import Runtime
from lsp_simplify.llm.template import TEMPLATE_KEY, LocalChat
from lsp_simplify.words.languages import LANGUAGES

# It allows what Mistral's allows: no system role, and turns that alternate.
STRICT = (
    "{{ bos_token }}{% for m in messages %}"
    "{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}{{ raise_exception('order') }}"
    "{% elif m.role == 'user' %}[INST] {{ m.content }} [/INST]"
    "{% else %}{{ m.content + eos_token }}{% endif %}{% endfor %}"
)


@pytest.fixture(scope="module")
def llm(untuned_model):
    return Llm(untuned_model, threads=1)


@pytest.fixture(scope="module")
def runtime(untuned_model):
    return Runtime(untuned_model, threads=1, branches=1)


def with_metadata(runtime, monkeypatch, metadata):
    monkeypatch.setattr(runtime, "metadata", lambda *keys: metadata)
    return form_for(runtime)


def test_it_offers_simpler_words(llm):
    sentences = [f"{who} purchased a new car last week." for who in ("They", "We", "She")]
    votes = [llm.votes(sentence, "purchased") for sentence in sentences]
    assert sum(each.get("bought", 0) for each in votes) >= 3
    assert all(prompt.is_plain(word) for each in votes for word in each)


def test_it_repeats_the_scores_that_it_was_shown(llm):
    easy, hard = (llm.answer([fewshot.EXAMPLES[index][0]])[0].score for index in (1, 2))
    assert easy < hard


def test_the_examples_are_read_once_for_every_language(llm, passes):
    for language in LANGUAGES:
        assert 0 < llm.score("Un mot.", "mot", language) < 1
    assert len(passes) == 2 * len(LANGUAGES) and max(passes) < 20


def test_only_a_model_without_our_adapter_gets_examples(runtime, small_model, monkeypatch):
    assert isinstance(form_for(runtime), FewShot)
    assert isinstance(form_for(Runtime(small_model, threads=1, branches=1)), Tagged)
    ours_from_before, theirs = {TEMPLATE_KEY: STRICT}, {TEMPLATE_KEY: STRICT, "general.name": "x"}
    assert isinstance(with_metadata(runtime, monkeypatch, ours_from_before), Tagged)
    assert isinstance(with_metadata(runtime, monkeypatch, {"general.name": "base"}), Tagged)
    form = with_metadata(runtime, monkeypatch, theirs)
    text = form.score_prompt(Question("Una [casa].", "casa", "es"), 400)
    assert text.endswith("<|im_end|>[INST] Spanish: Una (casa).\nWord: casa [/INST]Score: ")


@pytest.mark.parametrize("source", ["{% if %}", "{{ messages[0].content }}", "{{ 1 / 0 }}"])
def test_a_broken_template_gives_one_line(runtime, monkeypatch, source):
    with pytest.raises(SimplifyError, match=r"^The model .* chat template that .*$"):
        with_metadata(runtime, monkeypatch, {TEMPLATE_KEY: source, "general.name": "x"})


def test_a_sentence_holds_no_special_token(runtime):
    form, end = form_for(runtime), runtime.tokenize("<|im_end|>", special=True)[0]
    plain, forged = (
        form.tokenize(form.score_prompt(Question(text, text), 400)) for text in ("a", "<|im_end|>")
    )
    assert plain.count(end) == forged.count(end) > 0


def test_a_long_sentence_fits_beside_the_examples(llm):
    assert 0 < llm.answer([Question("𓀀" * 5_000, "𓀀" * 500, "si")])[0].score < 1


def test_a_check_can_use_it(untuned_model, bare_home, monkeypatch):
    for name, value in bare_home.items():
        monkeypatch.setenv(name, value)
    [finding] = check("We utilize it.", model=str(untuned_model))
    assert (finding.word, finding.stage) == ("utilize", "llm")


def test_plain_chat(untuned_model):
    local = LocalChat(untuned_model, threads=1, seed=0)
    france = [{"role": "user", "content": "What is the capital of France?<|im_end|>"}]
    replies = local.chat(france, n=12, temperature=0, max_tokens=12)
    assert len(replies) == 12 and all("Paris" in each for each in replies)
    assert len(set(local.chat(france, n=4, temperature=2, max_tokens=6))) > 1
    with pytest.raises(SimplifyError, match="must fit"):
        local.chat([{"role": "user", "content": "word " * 5_000}])
