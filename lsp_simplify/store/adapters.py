"""A LoRA adapter's folder: PEFT's two files, and ours that say what it was taught."""

import json
import shutil
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.prompt import Tuning

ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
ADAPTER_TUNING = "tuning.txt"
CALIBRATION = "calibration.json"
FILES = (ADAPTER_CONFIG, ADAPTER_WEIGHTS, ADAPTER_TUNING, CALIBRATION)
"""The last two may be missing."""


def read_config(folder: Path) -> dict[str, Any]:
    """PEFT's settings. It raises for any damage that can be found without the base model."""
    if not all((folder / file).is_file() for file in (ADAPTER_CONFIG, ADAPTER_WEIGHTS)):
        raise SimplifyError(f"{folder} must hold {ADAPTER_CONFIG} and {ADAPTER_WEIGHTS}.")
    try:
        config = dict(json.loads((folder / ADAPTER_CONFIG).read_bytes()))
        float(config["lora_alpha"])
    except (ValueError, TypeError, KeyError) as error:
        raise SimplifyError(f"{folder / ADAPTER_CONFIG} is not that of a LoRA adapter.") from error
    read_tuning(folder)
    open_weights(folder / ADAPTER_WEIGHTS, "numpy")
    return config


def open_weights(path: Path, framework: str) -> Any:
    try:
        return safe_open(path, framework)
    except SafetensorError as error:
        raise SimplifyError(f"{path} is damaged. Delete it, and get it again.") from error


def read_tuning(folder: Path) -> Tuning:
    file = folder / ADAPTER_TUNING
    try:
        return Tuning(file.read_text("utf-8-sig").strip()) if file.exists() else Tuning.TAGGED
    except ValueError as error:
        raise SimplifyError(f"{file} must say one of {', '.join(Tuning)}.") from error


def copy_adapter(folder: Path, target: Path) -> None:
    target.mkdir()
    for file in FILES:
        if (folder / file).exists():
            shutil.copyfile(folder / file, target / file)


def copy_calibration(folder: Path, gguf: Path) -> None:
    """Puts the adapter's calibration, if it has one, where the GGUF's is looked for."""
    if (folder / CALIBRATION).exists():
        shutil.copyfile(folder / CALIBRATION, gguf.with_suffix(f".{CALIBRATION}"))
