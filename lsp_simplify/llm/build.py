"""From a base model and an adapter to a quantized GGUF. Training and pulling both end here."""

import ctypes
import os
import tomllib
from pathlib import Path

import llama_cpp

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.convert import weight_bytes, write_gguf
from lsp_simplify.llm.runtime import start_backend
from lsp_simplify.store import adapters, bases
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.store.staging import require_space

QUANTIZATIONS = {
    "F16": llama_cpp.LLAMA_FTYPE_MOSTLY_F16,
    "Q8_0": llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0,
    "Q6_K": llama_cpp.LLAMA_FTYPE_MOSTLY_Q6_K,
    "Q5_K_M": llama_cpp.LLAMA_FTYPE_MOSTLY_Q5_K_M,
    "Q4_K_M": llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M,
    "Q4_0": llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0,
}


def build_gguf(base: Path, adapter: Path | None, target: Path, quantization: str) -> None:
    unquantized = target.with_suffix(".unquantized")
    try:
        write_gguf(base, adapter, unquantized)
        _quantize(unquantized, target, quantization)
    finally:
        unquantized.unlink(missing_ok=True)


def build_adapted(
    base: Path, adapter: Path, target: Path, quantization: str, progress: Progress
) -> None:
    """Builds the GGUF, with the adapter and its calibration beside it."""
    require_build_space(base, target.stem)
    progress(f"Merging, and quantizing to {quantization}", None)
    build_gguf(base, adapter, target, quantization)
    adapters.copy_adapter(adapter, target.with_name("adapter"))
    adapters.copy_calibration(adapter, target)


def require_build_space(base: Path, name: str) -> None:
    require_space(paths.models_dir(), int(bases.BUILD_FACTOR * weight_bytes(base)), name)


def build_small(source: Path, target: Path) -> None:
    """The catalogue's `small`: its base model with the shipped adapter."""
    shipped = paths.SHIPPED / "small"
    recipe = tomllib.loads((shipped / "recipe.toml").read_text(encoding="utf-8"))
    build_gguf(source, shipped, target / "small.gguf", recipe["quantization"])


def _quantize(source: Path, target: Path, quantization: str) -> None:
    start_backend()
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = QUANTIZATIONS[quantization]
    files = os.fsencode(source), os.fsencode(target)
    if llama_cpp.llama_model_quantize(*files, ctypes.pointer(options)):
        raise SimplifyError(f"Cannot quantize {target.name}. Check that the disk is not full.")
