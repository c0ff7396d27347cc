"""A LoRA adapter's folder: PEFT's two files, and one of ours that says what it was taught."""

from pathlib import Path

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.prompt import Tuning

ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
ADAPTER_TUNING = "tuning.txt"


def read_tuning(folder: Path) -> Tuning:
    file = folder / ADAPTER_TUNING
    try:
        return Tuning(file.read_text("utf-8-sig").strip()) if file.exists() else Tuning.TAGGED
    except ValueError as error:
        raise SimplifyError(f"{file} must say one of {', '.join(Tuning)}.") from error
