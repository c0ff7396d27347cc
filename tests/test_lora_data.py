"""Recipes, and what they teach."""

# ruff: noqa: E402
import json
import random
import shutil

import pytest
from support import assert_refused, require_extra, run

require_extra("train", "peft")

import torch
from tiny_mistral import (
    ANALYSIS,
    HELD_OUT_SENTENCE,
    HELD_OUT_WORD,
    OWN_SENTENCE,
    SCORED,
    SENTENCE,
    write_project,
)
from tokenizers import Tokenizer
from transformers import MistralForCausalLM

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import prompt
from lsp_simplify.store import catalogue
from lsp_simplify.store.adapters import ADAPTER_WEIGHTS
from lsp_simplify.training import corpora
from lsp_simplify.training.lora import batches, examples, rated
from lsp_simplify.training.lora.learner import soft_labels
from lsp_simplify.training.lora.recipe import Recipe, read_recipe
from lsp_simplify.training.rows import RatedRow, read_rated


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("project"))


def test_a_tree_gives_the_logits_of_separate_passes(project):
    tokenizer = Tokenizer.from_file(str(project / "base" / "tokenizer.json"))
    prompts = [prompt.score_prompt(SCORED, word) for word in ("dog", "arcane", "river")]
    group = [batches.Example(text, 0.5) for text in prompts]
    tree = batches.grow(group, lambda text: tokenizer.encode(text).ids)
    assert len(tree.tokens) < 2 * len(tokenizer.encode(prompts[0]).ids)
    model = MistralForCausalLM.from_pretrained(
        project / "base", dtype=torch.float32, attn_implementation="eager"
    )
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
    own = read_rated(project / "rows.tsv")
    seen = repr(examples.epochs(data, own, Recipe("tiny", "base"), random.Random(0)))
    assert "<target> ingente" in seen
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
    recipe = read_recipe(shipped / "recipe.toml")[-1]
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
        ("score_epochs = nan", "cannot be nan"),
        ('row_epochs = {en = "2"}', "must be of type float"),
        ("[[then]]\nrank = 4", "cannot change rank"),
        ("then = 2", "later step"),
        ("= oops", "Cannot read"),
    ],
)
def test_a_bad_recipe_gives_one_line(tmp_path, line, message):
    (tmp_path / "recipe.toml").write_text(f'base = "base"\n{line}')
    with pytest.raises(SimplifyError, match=message):
        read_recipe(tmp_path / "recipe.toml")


def test_a_damaged_data_file_gives_one_line(project, tmp_path):
    data = shutil.copytree(project / "data", tmp_path / "data")
    (data / "complex" / "lcp_single_train.tsv").write_text("<html>\nNot found\n</html>")
    with pytest.raises(SimplifyError, match="CompLex is not in its published format"):
        corpora.complex_rows(data, "train")


def test_a_rated_row_teaches_only_the_fields_that_it_has():
    def answers(analysis, *fields):
        row = RatedRow(OWN_SENTENCE, 10, 17, 5, *fields)
        return [example.answer for example in rated.groups([row], rated.as_rated, analysis)[0]]

    assert answers(True) == [1]
    assert answers(False, ["grande", "</s>"], ANALYSIS) == [1, " grande</"]
    assert answers(True, [], ANALYSIS) == [f" {ANALYSIS}</", 1, 1]


def test_a_part_of_a_pass_takes_that_share_of_the_rows(project):
    recipe = Recipe("tiny", "base", score_epochs=1.5, rating_epochs=0, substitute_epochs=0)
    scores = examples.epochs(project / "data", [], recipe, random.Random(0))[0]
    assert list(map(len, scores)) == [2, 1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["level", "--name", "clinic"], "needs --rows"),
        (["level", "--rows", "a.tsv", "--name", "clinic", "--analysis"], "not take --analysis"),
        (["en-ranker"], "needs --data"),
    ],
)
def test_each_kind_of_training_has_its_own_options(arguments, words):
    assert_refused(run("train", *arguments), words)


def test_the_mistral_recipes_are_the_papers_and_their_rows_ship():
    [full] = read_recipe(paths.SHIPPED / "mistral" / "recipe.toml")
    [only] = read_recipe(paths.SHIPPED / "mistral-complex" / "recipe.toml")
    assert (full.name, full.four_bit, full.quantization) == ("mistral", True, "Q4_K_M")
    assert len(full.row_epochs) == 10
    assert sum(len(rated.shipped_rows(language)) for language in full.row_epochs) >= 2211
    assert not (only.row_epochs or only.rating_epochs or only.substitute_epochs)
