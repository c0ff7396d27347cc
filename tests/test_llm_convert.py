"""The GGUF must be the same model as the one that PEFT merges."""

# ruff: noqa: E402
import shutil

import numpy as np
import pytest
from support import ignore_progress, require_extra

require_extra("train", "peft")

import torch
from peft import PeftModel
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import prompt
from lsp_simplify.llm.convert import write_gguf
from lsp_simplify.llm.engine import Llm
from lsp_simplify.llm.merge import MergedWeights
from lsp_simplify.llm.runtime import Runtime
from lsp_simplify.store import catalogue, hub
from lsp_simplify.store.adapters import ADAPTER_WEIGHTS

ADAPTER = paths.SHIPPED / "small"
CASES = [
    ("The tenant shall remit £1,250 by 3 May.", "remit"),
    ("Naïve readers — don't they? — find 難しい words opaque.", "opaque"),
    ("The dog sat by the door.", "dog"),
]


@pytest.fixture(scope="module")
def base(small_model):
    source = catalogue.entry("small").source
    return hub.cached(source) or hub.download(source, paths.cache_dir() / "base", ignore_progress)


@pytest.fixture(scope="module")
def reference(base):
    """For each case, its tokens and the merged transformers model's logits after them."""
    torch.set_num_threads(1)
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    merged = PeftModel.from_pretrained(model, ADAPTER).merge_and_unload()
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    digits = [tokenizer.token_to_id(digit) for digit in prompt.DIGITS]
    answers = {}
    for case in CASES:
        tokens = tokenizer.encode(prompt.score_prompt(*case)).ids
        with torch.no_grad():
            logits = merged(torch.tensor([tokens])).logits[0, -1]
        score = float(logits[digits].softmax(0) @ torch.linspace(0, 1, 5))
        answers[case] = tokens, logits.numpy(), score
    return answers


def test_the_unquantized_gguf_has_the_same_tokens_and_logits(base, reference, tmp_path):
    write_gguf(base, ADAPTER, tmp_path / "f16.gguf")
    runtime = Runtime(tmp_path / "f16.gguf", threads=1, branches=1)
    for case, (tokens, logits, _) in reference.items():
        assert runtime.tokenize(prompt.score_prompt(*case)) == tokens
        assert np.abs(runtime.read([tokens]) - logits).max() < 0.1
    del runtime
    (tmp_path / "f16.gguf").unlink()


def test_the_pulled_gguf_is_quantized_and_stays_close(small_model, reference):
    assert small_model.stat().st_size < 150e6
    runtime, llm = Runtime(small_model, threads=1, branches=1), Llm(small_model, threads=1)
    for case, (tokens, logits, score) in reference.items():
        assert np.abs(runtime.read([tokens]) - logits).max() < 1.5
        assert llm.score(*case) == pytest.approx(score, abs=0.02)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("base_model.model.model.layers.0.mlp.up_proj.lora_A.weight", "another base model"),
        ("base_model.model.lm_head.weight", "not plain LoRA"),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(base, tmp_path, key, message):
    shutil.copy(ADAPTER / "adapter_config.json", tmp_path)
    weights = load_file(ADAPTER / ADAPTER_WEIGHTS) | {key: torch.zeros(8, 7)}
    save_file(weights, tmp_path / ADAPTER_WEIGHTS)
    with pytest.raises(SimplifyError, match=message):
        MergedWeights(base, tmp_path)
