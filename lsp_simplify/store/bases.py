"""Gets the transformers model that an adapter is trained on, or merged into."""

import json
from pathlib import Path

from lsp_simplify.store import hub
from lsp_simplify.store.catalogue import MODELS, Progress, Source
from lsp_simplify.store.staging import require_space

BUILD_FACTOR = 1.6
"""Disk for merging, against the 16-bit weights: an unquantized GGUF and a quantized one."""

_FILES = ("config.json", "tokenizer*.json", "model*.safetensors*")


def obtain(name: str, work: Path, progress: Progress) -> Path:
    """`name` is a folder's full path or a hub repository. A download goes in `work`."""
    if Path(name).is_absolute() and Path(name).is_dir():
        return Path(name)
    folder = work / name.replace("/", "--")
    # A model that is all here is used without asking the hub, so a run resumes with no network.
    for found in (folder, hub.cached(Source(name, ("config.json",), 0))):
        if found and _is_whole(found):
            return found
    known = {model.source.repo: model.source for model in MODELS.values()}
    source = known.get(name) or hub.describe(name, _FILES)
    have = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    require_space(work, int((1 + BUILD_FACTOR) * source.size) - have, name)
    return hub.download(source, folder, progress)


def _is_whole(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    weights = ["model.safetensors"]
    if index.exists():
        weights = list(json.loads(index.read_bytes())["weight_map"].values())
    return all((folder / file).is_file() for file in {"config.json", "tokenizer.json", *weights})
