"""Pulls and removes models."""

import pkgutil
import shutil
import zlib
from importlib.util import find_spec
from pathlib import Path

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import hub
from lsp_simplify.store.catalogue import Model, Progress, entry, installed, is_name, needs_extra
from lsp_simplify.store.staging import Staging, require_space, staged

_LLM_MODULES = ("gguf", "llama_cpp", "sentence_transformers")
_CALIBRATION = "calibration.json"
# Says what a pulled model was made from. A trained model has none.
_STAMP = "pulled.txt"


def pull(name: str, progress: Progress) -> Path:
    """Installs a model and those it needs, unless they are up to date, and gives its folder."""
    model = entry(name)
    if model.stage == "llm" and not all(map(find_spec, _LLM_MODULES)):
        raise SimplifyError(needs_extra(name, "llm"))
    # These come first, because the server starts using a model as soon as it appears.
    for needed in model.needs:
        pull(needed, progress)
    if folder := _up_to_date(model):
        return folder
    with staged(name, progress) as staging:
        return _up_to_date(model) or _install(model, staging, progress)


def remove(name: str) -> None:
    if not is_name(name) or not (paths.models_dir() / name).exists():
        raise SimplifyError(f"{name!r} is not installed. `lsp-simplify models` lists what is.")
    with staged(name, lambda message, fraction: None) as staging:
        staging.withdraw()


def is_trained(folder: Path) -> bool:
    """Whether the user trained this installed model. `pull` never replaces such a model."""
    return not (folder / _STAMP).exists()


def _up_to_date(model: Model) -> Path | None:
    folder = installed(model.name)
    if folder and (is_trained(folder) or (folder / _STAMP).read_bytes() == _stamp(model)):
        return folder
    return None


def _stamp(model: Model) -> bytes:
    """Changes when a release ships another adapter or calibration."""
    shipped = paths.SHIPPED / model.name
    checksum = 0
    for file in [*sorted(shipped.glob("adapter_*")), *shipped.glob(_CALIBRATION)]:
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{model.source.repo} {checksum:08x}\n".encode()


def _install(model: Model, staging: Staging, progress: Progress) -> Path:
    source = hub.cached(model.source)
    download_size = 0 if source else model.source.size
    require_space(staging.scratch, download_size + model.build_size, model.name)
    if model.build:
        source = source or hub.download(model.source, staging.scratch / "source", progress)
        progress(f"Converting {model.source.repo}", None)
        _build(model.build, source, staging.draft)
    elif source:
        for file in model.source.files:
            _share((source / file).resolve(), staging.draft / file)
    else:
        hub.download(model.source, staging.draft, progress)
    if (calibration := paths.SHIPPED / model.name / _CALIBRATION).exists():
        for gguf in staging.draft.glob("*.gguf"):
            shutil.copyfile(calibration, gguf.with_suffix(f".{_CALIBRATION}"))
    (staging.draft / _STAMP).write_bytes(_stamp(model))
    return staging.publish()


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
