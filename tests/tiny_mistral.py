"""A tiny Mistral with a SentencePiece tokenizer, and data and a recipe to train it on."""

import gzip
import io
import json

import sentencepiece
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import MistralConfig, MistralForCausalLM

from lsp_simplify import paths
from lsp_simplify.llm import prompt

SCORED = 'The "dog saw an arcane null by the river.'
SENTENCE = "They procured a dog."
HELD_OUT_WORD = "mill"
HELD_OUT_SENTENCE = "They procured a boat."
OWN_SENTENCE = "El río es ingente."
ANALYSIS = "A rare word."
ROWS = f"El río es [ingente].\t5\tgrande\t{ANALYSIS}\nThey [procured] a boat.\t3\tbought\n"
RECIPE = """
kind = "lora"
name = "tiny"
base = "base"
quantization = "Q4_K_M"
four_bit = true
learning_rate = 2e-3
step_batches = 2
score_epochs = 40
rating_epochs = 2
substitute_epochs = 40
user_epochs = 40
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


def write_tokenizer(base):
    """Trained by SentencePiece with Mistral's settings, and saved in both of Mistral's forms."""
    fields = prompt.score_field("") + prompt.alternatives_field(["bought", "picked up", "grande"])
    prompts = [prompt.score_prompt(text, "dog") for text in (SCORED, SENTENCE, OWN_SENTENCE)]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([prompt.with_analysis(p, ANALYSIS) + fields for p in prompts]),
        model_writer=model,
        model_type="bpe",
        vocab_size=384,
        byte_fallback=True,
        split_digits=True,
        user_defined_symbols=list(prompt.DIGITS),
        normalization_rule_name="identity",
        num_threads=1,
        minloglevel=2,
    )
    (base / "tokenizer.model").write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    vocabulary = {pieces.id_to_piece(index): index for index in range(len(pieces))}
    splits = [(piece[:cut], piece[cut:]) for piece in vocabulary for cut in range(1, len(piece))]
    merges = [pair for pair in splits if all(half in vocabulary for half in pair)]
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, byte_fallback=True))
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>"])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    tokenizer.save(str(base / "tokenizer.json"))


def write_project(folder):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    # The K-quants need rows of 256.
    config = MistralConfig(
        vocab_size=392,
        hidden_size=256,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.06,
    )
    model = MistralForCausalLM(config)
    model.to(torch.bfloat16).save_pretrained(folder / "base", max_shard_size="1MB")
    write_tokenizer(folder / "base")
    write_data(folder / "data")
    (folder / "recipe.toml").write_text(RECIPE)
    (folder / "rows.tsv").write_text(ROWS, "utf-8")
    return folder


def enter_home(patch, home):
    patch.setenv("LSP_SIMPLIFY_HOME", str(home))
    # Training would pull LaBSE, which is 1.9 GB and not used here.
    (paths.models_dir() / "labse").mkdir(parents=True)
    (paths.models_dir() / "labse" / "config.json").write_text("{}")
