"""A base model's weights with a LoRA adapter added in, read one tensor at a time."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.adapters import ADAPTER_CONFIG, ADAPTER_WEIGHTS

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
    if not all((folder / file).is_file() for file in (ADAPTER_CONFIG, ADAPTER_WEIGHTS)):
        raise SimplifyError(f"{folder} must hold {ADAPTER_CONFIG} and {ADAPTER_WEIGHTS}.")
    config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
    file = _open(folder / ADAPTER_WEIGHTS)
    updates = {}
    for key in file.keys():  # noqa: SIM118
        if ".lora_A." in key:
            down = file.get_tensor(key).float()
            up = file.get_tensor(key.replace(".lora_A.", ".lora_B.")).float()
            name = key.removeprefix(_PEFT_PREFIX).replace(".lora_A.", ".")
            if shapes.get(name) != (up.shape[0], down.shape[1]):
                raise SimplifyError(f"The adapter in {folder} was trained on another base model.")
            rank = down.shape[0]
            scale = config["lora_alpha"] / (math.sqrt(rank) if config.get("use_rslora") else rank)
            updates[name] = up * scale, down
    # Dropping part of an adapter would give a model that loads, and is quietly wrong.
    if len(file.keys()) != 2 * len(updates) or config.get("alpha_pattern"):
        raise SimplifyError(f"The adapter in {folder} is not plain LoRA, so it cannot be merged.")
    return updates


def _open(path: Path) -> Any:
    # Through torch, because NumPy has no bfloat16.
    return safe_open(path, framework="pt")
