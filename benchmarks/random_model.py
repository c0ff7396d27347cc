"""Writes a GGUF with a real model's shape and random weights. It runs as fast as the real one."""

from pathlib import Path
from typing import NamedTuple

import gguf
import numpy as np
import wordfreq

from lsp_simplify.llm import prompt

VOCABULARY = 32_000
_Q4_K = gguf.GGMLQuantizationType.Q4_K


class Shape(NamedTuple):
    layers: int
    width: int
    hidden: int
    heads: int
    kv_heads: int


SHAPES = {"mistral": Shape(32, 4096, 14336, 32, 8), "tiny": Shape(4, 512, 1792, 4, 1)}


def write_random(path: Path, shape: Shape) -> None:
    layers, width, hidden, heads, kv_heads = shape
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_string(prompt.TUNING_KEY, prompt.Tuning.TAGGED.value)
    writer.add_context_length(32_768)
    writer.add_block_count(layers)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(hidden)
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    _add_vocabulary(writer)
    kv = width // heads * kv_heads
    layer = {"attn_q": (width, width), "attn_k": (kv, width), "attn_v": (kv, width)}
    layer |= {"attn_output": (width, width), "ffn_down": (width, hidden)}
    layer |= {"ffn_gate": (hidden, width), "ffn_up": (hidden, width)}
    matrices = {"token_embd": (VOCABULARY, width), "output": (VOCABULARY, width)}
    matrices |= {f"blk.{i}.{name}": size for i in range(layers) for name, size in layer.items()}
    made = {size: _matrix(*size) for size in set(matrices.values())}
    for name, size in matrices.items():
        writer.add_tensor(f"{name}.weight", made[size], raw_dtype=_Q4_K)
    norms = [f"blk.{i}.{name}" for i in range(layers) for name in ("attn", "ffn")]
    for name in ("output", *norms):
        writer.add_tensor(f"{name}_norm.weight", np.ones(width, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _matrix(rows: int, columns: int) -> np.ndarray:
    """Q4_K blocks whose 4-bit values are random, with scales that centre them on zero."""
    weights, size = gguf.GGML_QUANT_SIZES[_Q4_K]
    blocks = np.random.default_rng(0).integers(
        256, size=(rows, columns // weights, size), dtype=np.uint8
    )
    blocks[..., :4] = np.array([0.004, 0.03], np.float16).view(np.uint8)
    blocks[..., 4:16] = [0x01] * 8 + [0x11] * 4
    return blocks.reshape(rows, -1)


def _add_vocabulary(writer: gguf.GGUFWriter) -> None:
    """SentencePiece's kind, made from common words, so that prompts are of a usual length."""
    kinds = {"<unk>": gguf.TokenType.UNKNOWN}
    kinds |= dict.fromkeys(("<s>", "</s>"), gguf.TokenType.CONTROL)
    kinds |= {f"<0x{byte:02X}>": gguf.TokenType.BYTE for byte in range(256)}
    words = ["▁", "</", "><", "context", "target", "score", "alternatives"]
    words += [
        spelling
        for word in wordfreq.top_n_list("en", VOCABULARY)
        if word.isalpha()
        for spelling in (f"▁{word}", word[-3:])
    ]
    for word in words:
        for end in range(len(word)):
            kinds.setdefault(word[: end + 1], gguf.TokenType.NORMAL)
    tokens = list(kinds)[:VOCABULARY]
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[token] for token in tokens])
    writer.add_token_scores([float(len(token) + 100 * token.startswith("▁")) for token in tokens])
