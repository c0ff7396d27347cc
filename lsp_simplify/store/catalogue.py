"""The models that can be pulled, and which are installed. The server imports this at start-up."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError

Progress = Callable[[str, float | None], None]
"""Takes a message, and the fraction done where that is known."""

_MB = 10**6


@dataclass(frozen=True)
class Source:
    """Files in a Hugging Face repository."""

    repo: str
    files: tuple[str, ...]
    size: int
    """Bytes to download."""


@dataclass(frozen=True)
class Model:
    name: str
    stage: Literal["context", "llm"]
    summary: str
    source: Source
    licence: str
    build: str | None = None
    """`module:function`, called with the source's folder and the folder to fill. Without one,
    the source's files are the model."""
    build_size: int = 0
    """The most bytes that building writes."""
    needs: tuple[str, ...] = ()
    """Models that are pulled along with this one."""
    memory: int = 0
    """Bytes that it takes to run, where a machine may not have them."""


MODELS = {
    model.name: model
    for model in (
        Model(
            name="context",
            stage="context",
            summary="roberta-base in int8: how well an English word fits its sentence",
            source=Source(
                "FacebookAI/roberta-base",
                ("config.json", "tokenizer.json", "model.safetensors"),
                500 * _MB,
            ),
            licence="MIT",
            build="lsp_simplify.context.convert:convert",
            build_size=200 * _MB,
        ),
        Model(
            name="multilingual",
            stage="context",
            summary="xlm-roberta-base in int8: the same, for the other nine languages",
            source=Source(
                "FacebookAI/xlm-roberta-base",
                ("config.json", "tokenizer.json", "sentencepiece.bpe.model", "model.safetensors"),
                1130 * _MB,
            ),
            licence="MIT",
            build="lsp_simplify.context.convert:convert",
            build_size=700 * _MB,
        ),
        Model(
            name="small",
            stage="llm",
            summary="SmolLM2-135M with our LoRA merged in: scores and votes, in English",
            source=Source(
                "HuggingFaceTB/SmolLM2-135M-Instruct",
                ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"),
                271 * _MB,
            ),
            licence="Apache-2.0",
            build="lsp_simplify.llm.build:build_small",
            build_size=420 * _MB,
            needs=("labse",),
        ),
        Model(
            name="mistral",
            stage="llm",
            summary="Mistral-7B Instruct v0.2 in Q4_K_M, untuned: asked with a few examples",
            source=Source(
                "TheBloke/Mistral-7B-Instruct-v0.2-GGUF",
                ("mistral-7b-instruct-v0.2.Q4_K_M.gguf",),
                4370 * _MB,
            ),
            licence="Apache-2.0",
            needs=("labse",),
            memory=5000 * _MB,
        ),
        Model(
            name="labse",
            stage="llm",
            summary="LaBSE: how close an LLM's substitutes are in meaning",
            source=Source(
                "sentence-transformers/LaBSE",
                (
                    "config.json",
                    "config_sentence_transformers.json",
                    "modules.json",
                    "sentence_bert_config.json",
                    "special_tokens_map.json",
                    "tokenizer.json",
                    "tokenizer_config.json",
                    "vocab.txt",
                    "1_Pooling/config.json",
                    "2_Dense/config.json",
                    "2_Dense/model.safetensors",
                    "model.safetensors",
                ),
                1901 * _MB,
            ),
            licence="Apache-2.0",
        ),
    )
}


def entry(name: str) -> Model:
    if name not in MODELS:
        raise SimplifyError(f"There is no model {name!r}. Choose from {', '.join(MODELS)}.")
    return MODELS[name]


def context_model(language: str) -> str:
    return "context" if language == "en" else "multilingual"


def is_name(text: str) -> bool:
    """Whether a model can be called this. A name never leads out of the models folder."""
    return re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", text) is not None


def installed(name: str) -> Path | None:
    """The model's folder, if it is installed."""
    if not is_name(name):
        return None
    folder = paths.models_dir() / name
    files = _listing(folder)
    # Links into the Hugging Face cache dangle once the user clears it.
    return folder if files and all(file.exists() for file in files) else None


def installed_names() -> list[str]:
    """Every installed model, pulled or trained."""
    return [folder.name for folder in _listing(paths.models_dir()) if installed(folder.name)]


def find_llm(setting: str | None) -> Path | None:
    """The GGUF that the `model` setting names. With no setting, the LLM installed last."""
    if not setting:
        found = [file for name in installed_names() if (file := _gguf(name))]
        return max(found, key=lambda file: file.stat().st_mtime, default=None)
    if file := _gguf(setting):
        return file
    if setting in MODELS:
        if installed(setting) or MODELS[setting].stage != "llm":
            raise SimplifyError(f"{setting} is not an LLM. Set `model` to small or a GGUF file.")
        raise SimplifyError(
            f"{setting} is not installed. Run `lsp-simplify models pull {setting}`."
        )
    try:
        if (file := Path(setting).expanduser()).is_file():
            return file
    except (OSError, RuntimeError):
        pass
    raise SimplifyError(
        f"{setting!r} is neither an installed model nor a file. "
        "Set `model` to a GGUF file, or to a name from `lsp-simplify models`."
    )


def needs_extra(what: str, extra: str) -> str:
    return (
        f'{what} needs the {extra} extra. In the project\'s folder, run: pip install ".[{extra}]"'
    )


def size_text(size: int) -> str:
    return f"{size / 10**9:.1f} GB" if size >= 10**9 else f"{size / _MB:.0f} MB"


def _gguf(name: str) -> Path | None:
    folder = installed(name)
    return min(folder.glob("*.gguf"), default=None) if folder else None


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
