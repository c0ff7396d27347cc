"""A base model's weights with a LoRA adapter added in, read one tensor at a time."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.adapters import ADAPTER_WEIGHTS, open_weights, read_config

_PEFT_PREFIX = "base_model.model."


class MergedWeights:
    def __init__(self, base: Path, adapter: Path | None) -> None:
        shards = [_open(path) for path in sorted(base.glob("model*.safetensors"))]
        self._shards = {name: shard for shard in shards for name in shard.keys()}  # noqa: SIM118
        if not self._shards:
            raise SimplifyError(f"{base} has no model.safetensors. Give a transformers model.")
        self.shapes: dict[str, tuple[int, ...]] = {
            name: tuple(shard.get_slice(name).get_shape()) for name, shard in self._shards.items()
        }
        self._updates = _read_adapter(adapter, self.shapes) if adapter else {}

    def read(self, name: str) -> NDArray[np.float32]:
        weight = self._shards[name].get_tensor(name).float()
        if name in self._updates:
            up, down = self._updates[name]
            weight = weight + up @ down
        merged: NDArray[np.float32] = weight.numpy()
        return merged


def _read_adapter(folder: Path, shapes: dict[str, tuple[int, ...]]) -> dict[str, tuple[Any, Any]]:
    """For each adapted weight, two thin matrices whose product is to be added to it."""
    config = read_config(folder)
    file = _open(folder / ADAPTER_WEIGHTS)
    updates = {}
    keys = set(file.keys())
    for key in keys:
        if ".lora_A." in key and (pair := key.replace(".lora_A.", ".lora_B.")) in keys:
            down = file.get_tensor(key).float()
            up = file.get_tensor(pair).float()
            name = key.removeprefix(_PEFT_PREFIX).replace(".lora_A.", ".")
            if shapes.get(name) != (up.shape[0], down.shape[1]):
                raise SimplifyError(f"The adapter in {folder} was trained on another base model.")
            rank = down.shape[0]
            scale = config["lora_alpha"] / (math.sqrt(rank) if config.get("use_rslora") else rank)
            updates[name] = up * scale, down
    # Dropping part of an adapter would give a model that loads, and is quietly wrong.
    if not updates or len(keys) != 2 * len(updates) or config.get("alpha_pattern"):
        raise SimplifyError(f"The adapter in {folder} is not plain LoRA, so it cannot be merged.")
    return updates


def _open(path: Path) -> Any:
    # Through torch, because NumPy has no bfloat16.
    return open_weights(path, "pt")
