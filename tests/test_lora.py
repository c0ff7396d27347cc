"""The whole training chain, on a tiny Mistral with a SentencePiece-style tokenizer."""

# ruff: noqa: E402
import gzip
import json
import random
import shutil

import numpy as np
import pytest
from support import ignore_progress, require_extra

require_extra("train", "peft")

import torch
from peft import PeftModel
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import MistralConfig, MistralForCausalLM

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import prompt
from lsp_simplify.llm.engine import Llm
from lsp_simplify.llm.merge import ADAPTER_WEIGHTS
from lsp_simplify.llm.runtime import Runtime
from lsp_simplify.store import catalogue
from lsp_simplify.training import corpora
from lsp_simplify.training.lora import batches, examples
from lsp_simplify.training.lora.learner import soft_labels
from lsp_simplify.training.lora.recipe import Recipe, read_recipe
from lsp_simplify.training.lora.train import train

SCORED = 'The "dog saw an arcane null by the river.'
SENTENCE = "They procured a dog."
HELD_OUT_WORD = "mill"
HELD_OUT_SENTENCE = "They procured a boat."
RECIPE = """
kind = "lora"
name = "tiny"
base = "base"
learning_rate = 1e-2
score_epochs = 40
rating_epochs = 2
substitute_epochs = 40
checkpoint_steps = 10
"""


def write_data(data):
    def write(name, text):
        path = data / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())

    def table(**scores):
        rows = [f"id\tbible\t{SCORED}\t{word}\t{score}\n" for word, score in scores.items()]
        return "id\tcorpus\tsentence\ttoken\tcomplexity\n" + "".join(rows)

    def sentence(text, token_id):
        return f"""<sent><targetsentence>\n  {text}\n</targetsentence><tokens>
            <token id="XXX" wordform="They" lemma="they" posTT="PP"/>
            <token id="{token_id}" wordform="procured" lemma="procure" posTT="VVD"><substitutions>
              <subst lemma="buy" freq="4"/><subst lemma="commandeer" freq="2"/>
            </substitutions></token></tokens></sent>"""

    write("complex/lcp_single_train.tsv", table(dog=0.1, arcane=0.9, **{HELD_OUT_WORD: 0.5}))
    write("complex/lcp_multi_train.tsv", table())
    write("complex/lcp_single_trial.tsv", table(null=0.6, by=0.1))
    write("word-complexity-lexicon/lexicon.tsv", "cat\t1\nabstruse\t6\n")
    document = sentence(SENTENCE, 1) + sentence(HELD_OUT_SENTENCE, 2)
    write("swords-coinco/coinco_patched.xml.gz", f"<document>{document}</document>")
    for split, token_id in (("dev", "1"), ("test", "2")):
        swords = {
            "targets": {"t": {"extra": {"coinco_ids": [token_id]}}},
            "substitutes": {w: {"target_id": "t", "substitute": w} for w in ("pick up", "eat")},
            "substitute_labels": {"pick up": ["TRUE", "TRUE"], "eat": ["FALSE", "UNSURE"]},
        }
        write(f"swords-coinco/swords-v1.1_{split}.json.gz", json.dumps(swords))


def write_base(base):
    tokenizer = Tokenizer(models.BPE(byte_fallback=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    fields = prompt.score_field("") + prompt.alternatives_field(["bought", "picked up"])
    texts = [prompt.score_prompt(text, "dog") + fields for text in (SCORED, SENTENCE)]
    specials = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
    trainer = trainers.BpeTrainer(vocab_size=350, special_tokens=specials, show_progress=False)
    tokenizer.train_from_iterator([*texts, *prompt.DIGITS], trainer)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    saved = json.loads(tokenizer.to_str())
    del saved["added_tokens"][3:]  # The bytes are ordinary tokens.
    torch.manual_seed(0)
    config = MistralConfig(
        vocab_size=352,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.15,
    )
    MistralForCausalLM(config).save_pretrained(base, max_shard_size="200KB")
    (base / "tokenizer.json").write_text(json.dumps(saved))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("project")
    write_data(folder / "data")
    write_base(folder / "base")
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


def enter_home(patch, home):
    patch.setenv("LSP_SIMPLIFY_HOME", str(home))
    # Training would pull LaBSE, which is 1.9 GB and not used here.
    (paths.models_dir() / "labse").mkdir(parents=True)
    (paths.models_dir() / "labse" / "config.json").write_text("{}")


@pytest.fixture(scope="module")
def trained(project):
    """The GGUF that the server would pick up after training."""
    with pytest.MonkeyPatch.context() as patch:
        enter_home(patch, project / "home")
        train(project / "recipe.toml", project / "data", ignore_progress)
        return catalogue.find_llm(None)


def test_the_installed_model_has_learned_both_fields(trained):
    llm = Llm(trained, threads=1)
    assert llm.score(SCORED, "dog") == pytest.approx(0.1, abs=0.1)
    assert llm.score(SCORED, "arcane") == pytest.approx(0.9, abs=0.1)
    assert set(list(llm.votes(SENTENCE, "procured"))[:2]) == {"bought", "picked up"}


def test_a_mistral_gguf_has_the_same_tokens_and_logits(project, trained):
    text = prompt.score_prompt("They saw 12 naïve dogs.", "naïve") + prompt.score_field("4")
    tokens = Tokenizer.from_file(str(project / "base" / "tokenizer.json")).encode(text).ids
    base = MistralForCausalLM.from_pretrained(project / "base")
    merged = PeftModel.from_pretrained(base, trained.parent / "adapter").merge_and_unload()
    expected = merged(torch.tensor([tokens])).logits[0, -1].detach().numpy()
    runtime = Runtime(trained, threads=1, branches=1)
    assert runtime.tokenize(text) == tokens
    assert np.abs(runtime.read([tokens]) - expected).max() < 0.3


def test_a_stopped_run_resumes_to_the_same_adapter(project, trained, tmp_path, monkeypatch):
    def stop(message, fraction):
        if "step 25 " in message:
            raise KeyboardInterrupt

    enter_home(monkeypatch, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        train(project / "recipe.toml", project / "data", stop)
    assert catalogue.find_llm(None) is None
    messages = []
    folder = train(project / "recipe.toml", project / "data", lambda m, _: messages.append(m))
    assert "step 21 " in next(message for message in messages if "step" in message)
    weights = f"adapter/{ADAPTER_WEIGHTS}"
    assert (folder / weights).read_bytes() == (trained.parent / weights).read_bytes()
    assert not list(paths.cache_dir().rglob("*.safetensors"))


def test_a_tree_gives_the_logits_of_separate_passes(project):
    tokenizer = Tokenizer.from_file(str(project / "base" / "tokenizer.json"))
    prompts = [prompt.score_prompt(SCORED, word) for word in ("dog", "arcane", "river")]
    tree = batches.grow([examples.Example(text, 0.5) for text in prompts], tokenizer)
    assert len(tree.tokens) < 2 * len(tokenizer.encode(prompts[0]).ids)
    model = MistralForCausalLM.from_pretrained(project / "base", attn_implementation="eager")
    together = model(**batches.model_inputs([tree], torch.float32)).logits[0]
    for text, (node, _) in zip(prompts, tree.scores, strict=True):
        alone = model(torch.tensor([tokenizer.encode(text).ids])).logits[0, -1]
        assert torch.allclose(together[node], alone, atol=1e-3)


def test_held_out_rows_are_read_but_never_trained_on(project):
    data = project / "data"
    assert [r.word for r in corpora.complex_rows(data, "train") if r.held_out] == [HELD_OUT_WORD]
    for rows in (corpora.coinco_rows(data), corpora.swords_rows(data)):
        assert [(r.sentence, r.word, r.tag, r.held_out) for r in rows] == [
            (SENTENCE, "procured", "VBD", False),
            (HELD_OUT_SENTENCE, "procured", "VBD", True),
        ]
    seen = repr(examples.epochs(data, Recipe("tiny", "base"), random.Random(0)))
    assert "<target> arcane" in seen
    for unseen in (f"<target> {HELD_OUT_WORD}", HELD_OUT_SENTENCE, "<target> null"):
        assert unseen not in seen


def test_only_accepted_simpler_substitutes_are_taught_and_in_the_targets_form(project):
    rows = corpora.coinco_rows(project / "data")[0], corpora.swords_rows(project / "data")[0]
    assert [list(examples.simpler_substitutes(row)) for row in rows] == [["bought"], ["picked up"]]


def test_soft_labels_keep_the_mean():
    labels = soft_labels([0.0, 0.3, 1.0], 5)
    assert labels.sum(1).tolist() == pytest.approx([1, 1, 1])
    assert (labels @ torch.linspace(0, 1, 5)).tolist() == pytest.approx([0, 0.3, 1])


def test_the_shipped_recipe_and_adapter_agree_with_the_catalogue():
    shipped = paths.SHIPPED / "small"
    recipe = read_recipe(shipped / "recipe.toml")
    config = json.loads((shipped / "adapter_config.json").read_text())
    assert recipe.base == config["base_model_name_or_path"] == catalogue.entry("small").source.repo
    assert (recipe.name, recipe.rank) == ("small", config["r"])
    assert (shipped / ADAPTER_WEIGHTS).stat().st_size <= 5_000_000


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnak = 4", "unknown key 'rnak'"),
        ('rank = "8"', "rank must be of type int"),
        ("batch_tokens = 0", "cannot be 0"),
        ('quantization = "Q9"', "set quantization"),
        ('name = "../up"', "cannot be called"),
        ('name = "context"', "cannot be called"),
        ("= oops", "Cannot read"),
    ],
)
def test_a_bad_recipe_gives_one_line(tmp_path, line, message):
    (tmp_path / "recipe.toml").write_text(f'base = "base"\n{line}')
    with pytest.raises(SimplifyError, match=message):
        read_recipe(tmp_path / "recipe.toml")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("config.json", '"mistral"', '"gpt2"'), ("tokenizer.json", '"BPE"', '"Unigram"')],
)
def test_a_base_that_cannot_be_converted_is_refused_before_training(
    project, tmp_path, monkeypatch, file, old, new
):
    enter_home(monkeypatch, tmp_path)
    changed = shutil.copytree(project / "base", tmp_path / "base") / file
    changed.write_text(changed.read_text().replace(old, new))
    (tmp_path / "recipe.toml").write_text(RECIPE)
    messages = []
    with pytest.raises(SimplifyError, match="Cannot convert"):
        train(tmp_path / "recipe.toml", project / "data", lambda m, _: messages.append(m))
    assert messages == []


def test_a_damaged_data_file_gives_one_line(project, tmp_path):
    data = shutil.copytree(project / "data", tmp_path / "data")
    (data / "complex" / "lcp_single_train.tsv").write_text("<html>\nNot found\n</html>")
    with pytest.raises(SimplifyError, match="CompLex is not in its published format"):
        corpora.complex_rows(data, "train")


def test_missing_data_names_the_file(project, tmp_path, monkeypatch):
    enter_home(monkeypatch, tmp_path)
    with pytest.raises(SimplifyError, match=r"lcp_single_train\.tsv"):
        train(project / "recipe.toml", tmp_path, ignore_progress)
