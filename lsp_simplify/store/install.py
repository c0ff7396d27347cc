"""Pulls and removes models."""

import os
import pkgutil
import shutil
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import hub
from lsp_simplify.store.adapters import CALIBRATION, copy_calibration
from lsp_simplify.store.catalogue import (
    MODELS,
    Model,
    Progress,
    entry,
    installed,
    is_name,
    needs_extra,
)
from lsp_simplify.store.staging import Staging, require_memory, require_space, staged, staged_bytes

_LLM_MODULES = ("gguf", "llama_cpp", "sentence_transformers")
# These say what a model was made from. A trained model has neither.
_STAMP = "pulled.txt"
_ADAPTED = "adapted.txt"


def plan(name: str) -> list[Model]:
    """What `pull` would install, once it is known that this machine has room for it all."""
    model = entry(name)
    if model.stage == "llm":
        require_llm_extra(name)
    # What it needs comes first, because the server starts using a model as soon as it appears.
    missing = [each for each in (*map(entry, model.needs), model) if not _up_to_date(each)]
    require_memory(sum(each.memory for each in missing), name)
    disk = sum(e.build_size + (0 if hub.cached(e.source) else e.source.size) for e in missing)
    require_space(paths.models_dir(), disk - sum(staged_bytes(e.name) for e in missing), name)
    return missing


def pull(name: str, progress: Progress) -> Path:
    """Installs a model and those it needs, unless they are up to date, and gives its folder."""
    for model in plan(name):
        with staged(model.name, progress) as staging:
            if not _up_to_date(model):
                _install(model, staging, progress)
    return paths.models_dir() / name


def require_llm_extra(name: str) -> None:
    if not all(map(find_spec, _LLM_MODULES)):
        raise SimplifyError(needs_extra(name, "llm"))


def check_llm_name(name: str) -> None:
    """Refuses a name that leads elsewhere, or that would displace a model of another kind."""
    is_other = name == "labse" or (name in MODELS and MODELS[name].stage != "llm")
    if is_other or not is_name(name):
        raise SimplifyError(f"A model cannot be called {name!r}. Choose another name.")


def remove(name: str) -> None:
    if not is_name(name) or not (paths.models_dir() / name).exists():
        raise SimplifyError(f"{name!r} is not installed. `lsp-simplify models` lists what is.")
    with staged(name, lambda message, fraction: None) as staging:
        staging.withdraw()


def origin_of(folder: Path) -> Literal["installed", "adapted", "trained"]:
    """How an installed model was made. `pull` replaces only those that it has installed."""
    if (folder / _STAMP).exists():
        return "installed"
    return "adapted" if (folder / _ADAPTED).exists() else "trained"


def mark_adapted(folder: Path, adapter: str) -> None:
    (folder / _ADAPTED).write_bytes(os.fsencode(adapter) + b"\n")


def _up_to_date(model: Model) -> bool:
    folder = installed(model.name)
    return folder is not None and (
        origin_of(folder) != "installed" or (folder / _STAMP).read_bytes() == _stamp(model)
    )


def _stamp(model: Model) -> bytes:
    """Changes when a release ships another adapter or calibration."""
    shipped = paths.SHIPPED / model.name
    checksum = 0
    for file in [*sorted(shipped.glob("adapter_*")), *shipped.glob(CALIBRATION)]:
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{model.source.repo} {checksum:08x}\n".encode()


def _install(model: Model, staging: Staging, progress: Progress) -> None:
    source = hub.cached(model.source)
    if model.build:
        source = source or hub.download(model.source, staging.scratch / "source", progress)
        progress(f"Converting {model.source.repo}", None)
        _build(model.build, source, staging.draft)
    elif source:
        for file in model.source.files:
            _share((source / file).resolve(), staging.draft / file)
    else:
        hub.download(model.source, staging.draft, progress)
    for gguf in staging.draft.glob("*.gguf"):
        copy_calibration(paths.SHIPPED / model.name, gguf)
        # The default LLM is the newest, and a file shared with the cache has its old date.
        with suppress(OSError):
            gguf.touch()
    (staging.draft / _STAMP).write_bytes(_stamp(model))
    staging.publish()


def _build(function: str, source: Path, target: Path) -> None:
    try:
        pkgutil.resolve_name(function)(source, target)
    except (SimplifyError, OSError):
        raise
    except Exception as error:
        # Native libraries report a damaged file or a full disk in exceptions of their own.
        reason = " ".join(str(error).split())
        raise SimplifyError(
            f"Cannot convert {source}: {reason}. Delete it if it is still there, and pull again."
        ) from error


def _share(original: Path, copy: Path) -> None:
    """Uses a cached file without storing it twice, where the file system allows."""
    copy.parent.mkdir(exist_ok=True)
    for link in (copy.hardlink_to, copy.symlink_to):
        try:
            return link(original)
        except OSError:
            continue
    shutil.copyfile(original, copy)
    return None
