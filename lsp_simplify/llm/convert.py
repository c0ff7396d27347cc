"""Writes a Llama or Mistral model as a half-precision GGUF."""

import json
import math
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.merge import MergedWeights
from lsp_simplify.llm.prompt import TUNING_KEY, Tuning
from lsp_simplify.llm.vocabulary import add_vocabulary, read_tokenizer
from lsp_simplify.store.adapters import read_tuning


def check_convertible(base: Path, adapter: Path | None) -> None:
    """Raises now what `write_gguf` would raise about this base model after hours of training."""
    _read_config(base)
    read_tokenizer(base)
    MergedWeights(base, adapter)


def weight_bytes(base: Path) -> int:
    """The size of the model's weights in 16 bits."""
    return 2 * sum(map(math.prod, MergedWeights(base, None).shapes.values()))


def _read_config(base: Path) -> dict[str, Any]:
    """A model's config.json, once it is known to be one that can be converted."""
    for file in ("config.json", "tokenizer.json"):
        if not (base / file).is_file():
            raise SimplifyError(f"{base} has no {file}. Give a transformers model.")
    config: dict[str, Any] = json.loads((base / "config.json").read_bytes())
    # transformers 5 moved the rotary settings into a table of their own.
    rope = config.get("rope_parameters") or {}
    scaled = config.get("rope_scaling") or rope.get("rope_type", "default") != "default"
    if config.get("model_type") not in ("llama", "mistral") or scaled:
        raise SimplifyError(
            f"Cannot convert {base}. Choose a Llama or Mistral model without RoPE scaling."
        )
    heads = config["num_attention_heads"]
    defaults = {
        "rope_theta": rope.get("rope_theta", 10_000),
        "num_key_value_heads": heads,
        "head_dim": config["hidden_size"] // heads,
    }
    return defaults | {key: value for key, value in config.items() if value is not None}


def write_gguf(base: Path, adapter: Path | None, target: Path) -> None:
    """Streams the merged weights to `target`, so that memory holds one tensor at a time."""
    config = _read_config(base)
    weights = MergedWeights(base, adapter)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(target, "llama")
    try:
        writer.add_string(TUNING_KEY, (read_tuning(adapter) if adapter else Tuning.NONE).value)
        _add_shape(writer, config)
        add_vocabulary(writer, base, config)
        kept = {}
        for name, shape in weights.shapes.items():
            if name.endswith("rotary_emb.inv_freq"):
                continue
            gguf_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
            if gguf_name is None:
                raise SimplifyError(f"Cannot convert {base}: it has an unknown tensor, {name}.")
            # llama.cpp wants norms and biases in full precision.
            kept[name] = dtype = np.dtype(np.float16 if len(shape) > 1 else np.float32)
            writer.add_tensor_info(gguf_name, shape, dtype, int(np.prod(shape)) * dtype.itemsize)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, dtype in kept.items():
            tensor = weights.read(name)
            if ".q_proj." in name or ".k_proj." in name:
                tensor = _interleave(tensor, config["head_dim"])
            writer.write_tensor_data(tensor.astype(dtype))
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(config["head_dim"])
    writer.add_value_length(config["head_dim"])
    writer.add_rope_dimension_count(config["head_dim"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _interleave(tensor: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """transformers rotates a head's row i with row i + half; llama.cpp rotates neighbours."""
    rows = np.arange(len(tensor)).reshape(-1, 2, head_size // 2)
    return tensor[rows.transpose(0, 2, 1).ravel()]
