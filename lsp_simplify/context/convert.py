"""RoBERTa or XLM-R as an int8 CTranslate2 encoder and its word head, made without torch."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
from safetensors import safe_open
from safetensors.numpy import save
from tokenizers import Tokenizer

# RoBERTa's pieces that start a lower-case word. Its head keeps only these; XLM-R's keeps all.
_WORD_START = re.compile("Ġ[a-z]+")


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text("utf-8"))
    vocabulary = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    pieces = sorted(vocabulary, key=vocabulary.__getitem__)
    with safe_open(source / "model.safetensors", "np") as weights:
        _write_encoder(weights.get_tensor, config, pieces, target)
        _write_head(weights.get_tensor, pieces, target)
    name = "sentencepiece.bpe.model" if config["model_type"] == "xlm-roberta" else "tokenizer.json"
    shutil.copyfile(source / name, target / name)


def _write_encoder(tensor: Any, config: dict[str, Any], pieces: list[str], target: Path) -> None:
    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([tensor(f"roberta.{name}.weight") for name in names])
        spec.bias = np.concatenate([tensor(f"roberta.{name}.bias") for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma = tensor(f"roberta.{name}.LayerNorm.weight")
        spec.beta = tensor(f"roberta.{name}.LayerNorm.bias")

    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = tensor("roberta.embeddings.word_embeddings.weight")
    # Positions count on from the padding index, and the one token type can be added in now.
    positions = tensor("roberta.embeddings.position_embeddings.weight")[
        config["pad_token_id"] + 1 :
    ]
    token_type = tensor("roberta.embeddings.token_type_embeddings.weight")[0]
    encoder.position_encodings.encodings = positions + token_type
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        linear(
            attention.linear[0], *(f"{name}.attention.self.{p}" for p in ("query", "key", "value"))
        )
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    model = TransformerEncoderModelSpec(encoder)
    model.register_vocabulary(pieces)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))


def _write_head(tensor: Any, pieces: list[str], target: Path) -> None:
    names = ("bias", "dense.weight", "dense.bias", "layer_norm.weight", "layer_norm.bias")
    head = {name: tensor(f"lm_head.{name}") for name in names}
    vectors = tensor("roberta.embeddings.word_embeddings.weight").astype(np.float16)
    if kept := [i for i, piece in enumerate(pieces) if _WORD_START.fullmatch(piece)]:
        head |= {"pieces": np.array(kept), "vectors": vectors[kept], "bias": head["bias"][kept]}
    else:
        np.save(target / "vectors.npy", vectors)
    (target / "head.safetensors").write_bytes(save(head))
