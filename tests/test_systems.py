"""The papers' systems that ask a model as it is. test_systems_trained.py has the others."""

# ruff: noqa: E402
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused, require_extra, run

require_extra("llm", "sentence_transformers")
require_extra("endpoint", "openai")

from endpoint_mock import MockEndpoint, choices

from lsp_simplify.cli.main import main
from lsp_simplify.llm.prompt import is_plain
from lsp_simplify.systems.prompting import listed
from lsp_simplify.words.pack import load_pack

CAR = "She wants to purchase a new car.\tpurchase\n"
ROBERTA = "--encoder", "en=FacebookAI/roberta-base"


@pytest.fixture
def predict(tmp_path, capsys):
    """What is added to each row. It runs in this process, so that torch is imported only once."""

    def predict(rows, system, *options, task="ls"):
        (tmp_path / "rows.tsv").write_text(rows, "utf-8")
        options = "--task", task, "--language", "en", "--system", system, *options
        code = main(["predict", str(tmp_path / "rows.tsv"), *options])
        output = capsys.readouterr()
        assert code == 0, output.err
        width = rows.split("\n")[0].count("\t") + 1
        return [line.split("\t")[width:] for line in output.out.splitlines()]

    return predict


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """A mock may get the port, and so the cached answers, of an earlier one."""
    monkeypatch.setattr("lsp_simplify.paths.cache_dir", lambda: tmp_path / "cache")


def commonest_first(words):
    return sorted(words, key=lambda word: -load_pack("en").word(word).zipf)


def test_the_embedding_baseline(predict, small_model):
    few = "embedding-baseline", "--vocabulary", "1200"
    row = "They commence at noon.\tcommence\n"
    [nearest] = predict(row, *few, "--sort", "distance")
    assert "start" in nearest[:4] and len(nearest) == 10
    assert predict(row, *few) == [commonest_first(nearest)] != [nearest]
    rows = "".join(f"id\tenglish\tSay {word} now.\t{word}\n" for word in ("the", "arduous"))
    assert predict(rows, *few, task="lcp") == [["0.0000"], ["1.0000"]]


def test_the_masks_words_in_each_order(predict, small_model, own_cache):
    long = "So <mask> </s> " + "and on " * 130 + "she wants to purchase a new car.\tpurchase\n"
    likeliest, far_in = predict(CAR + long, "masked-lm", *ROBERTA)
    assert "buy" in likeliest[:2] and "buy" in far_in and "purchase" not in likeliest
    assert predict(CAR, "masked-lm", "--sort", "frequency") == [commonest_first(likeliest)]
    [nearest] = predict(CAR, "masked-lm", "--sort", "distance")
    assert nearest[0] == "buy" and nearest != likeliest and set(nearest) == set(likeliest)


def test_the_union_is_ranked_by_meaning_alone(predict, small_model, own_cache):
    with MockEndpoint() as mock:
        mock.respond = lambda body: choices("giraffe, purchasing")
        [words] = predict(CAR, "labse-union", *ROBERTA, "--endpoint", mock.url)
    assert set(words[:2]) == {"purchasing", "buy"} and "giraffe" not in words


def test_self_consistency_is_the_models_own_answer(predict, small_model, bare_home, monkeypatch):
    from lsp_simplify.llm.engine import Llm

    for name, value in bare_home.items():
        monkeypatch.setenv(name, value)
    llm, question = Llm(small_model, 1), CAR.strip().split("\t")
    system = "self-consistency", "--model", str(small_model)
    [words], votes = predict(CAR, *system), llm.votes(*question)
    assert "buy" in words and votes[words[0]] > votes.get(words[-1], 0)
    [[score]] = predict(f"id\tenglish\t{CAR}", *system, task="lcp")
    assert float(score) == pytest.approx(llm.score(*question), abs=0.01)


def test_prompting_one_endpoint_and_several(predict, own_cache, monkeypatch):
    monkeypatch.setenv("FIRST_KEY", "secret")
    with MockEndpoint() as first, MockEndpoint() as second:
        first.respond = lambda body: choices("Here they are:\n1. **Acquire**\n2. buy\n3. purchase")
        second.respond = lambda body: choices("buy, get")
        one = "prompting", "--endpoint", first.url, "--endpoint-key-env", "FIRST_KEY"
        assert predict(CAR, *one) == predict(CAR, *one) == [["acquire", "buy"]]
        [request] = first.requests
        assert len(request["messages"]) == 1
        merged = predict(CAR, *one, "--shots", "1", "--also", f"{second.url},other")
    assert merged == [["get", "buy", "acquire"]]
    [request] = second.requests
    assert request["model"] == "other" and len(request["messages"]) == 3
    assert "secret" in first.headers[0] and "secret" not in second.headers[0]


def test_a_run_that_an_endpoint_cut_short_goes_on(tmp_path, offline):
    (tmp_path / "gold.tsv").write_text("We utilize it.\tutilize\tuse\nA <|vast|> sea.\tvast\tbig\n")
    command = "evaluate", tmp_path / "gold.tsv", "--language", "en", "--system", "prompting"
    with MockEndpoint() as mock:
        mock.respond = lambda body: choices("use") if "utilize" in str(body) else (429, {})
        result = run(*command, "--endpoint", mock.url, env=offline)
        assert result.returncode == 2 and "rate limit" in result.stderr and not result.stdout
        mock.requests.clear()
        mock.respond = lambda body: choices("wide")
        result = run(*command, "--endpoint", mock.url, env=offline)
    assert ["MAP@1", "0.5000"] in [line.split()[:2] for line in result.stdout.splitlines()]
    [asked] = mock.asked_about()
    assert "vast" in asked and "<|" not in asked


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("hard, tough, and Difficult.", ["hard", "tough", "difficult"]),
        ('Simpler words: "use" (the commonest, by far), put to use', ["use", "put to use"]),
        ("- well-known\n- famous\n\nI hope that these words help you!", ["well-known", "famous"]),
        ("守る、従う。", ["守る", "従う"]),
    ],
)
def test_lists_as_chat_models_write_them(reply, words):
    assert listed(reply) == words


@given(st.text(st.sampled_from("ab ,.:\n\t1)(*-<") | st.characters()))
@settings(derandomize=True, deadline=None)
def test_any_reply_gives_only_plain_words(reply):
    words = listed(reply)
    assert all(map(is_plain, words)) and len(set(words)) == len(words) <= 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sort distance", "--sort needs --system"),
        ("--system encoder-mlp", "--task lcp only"),
        ("--system masked-lm --shots 0", "takes no --shots"),
        ("--system masked-lm --encoder es=any", "no --encoder reads English"),
        ("--system masked-lm --encoder xx=any", "unknown language"),
        ("--system embedding-baseline --sort probability", "frequency or distance"),
        ("--system embedding-baseline --vocabulary 0", "at least 20"),
        ("--system prompting", "--endpoint or --model"),
        ("--system prompting --also ftp://127.0.0.1/v1", "must be a URL"),
    ],
)
def test_options_that_cannot_be_followed(options, message, tmp_path, capsys):
    (tmp_path / "rows.tsv").write_text(CAR)
    assert main(["predict", str(tmp_path / "rows.tsv"), "--task", "ls", *options.split()]) == 2
    assert message in capsys.readouterr().err


def test_a_file_and_a_system_are_not_scored_at_once(tmp_path):
    (tmp_path / "gold.tsv").write_text(CAR.strip() + "\tbuy\n")
    both = "--predictions", "gold.tsv", "--system", "masked-lm"
    assert_refused(run("evaluate", "gold.tsv", *both, cwd=tmp_path), "not both")


def test_the_editor_and_check_import_no_system():
    code = "import sys, lsp_simplify.cli.check, lsp_simplify.server.server as _; "
    code += "sys.exit('lsp_simplify.systems' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
