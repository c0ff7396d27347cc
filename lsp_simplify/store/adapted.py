"""Installs a model from an adapter that someone else has trained."""

from pathlib import Path

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store import adapters, bases, catalogue, hub, install
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.store.staging import require_memory, staged, workspace

# A smaller model loses too much in four bits, and is small enough in eight.
_LEAST_WEIGHTS_FOR_Q4 = 10**9


def pull_adapted(name: str, origin: str, progress: Progress) -> Path:
    """Merges the adapter in a folder or a hub repository into the base model that it names."""
    install.check_llm_name(name)
    install.require_llm_extra(name)
    if name in catalogue.MODELS:
        require_memory(catalogue.MODELS[name].memory, name)
    # These need the extra.
    from lsp_simplify.llm.build import build_adapted
    from lsp_simplify.llm.convert import weight_bytes

    with workspace(name, progress, "merging") as work, staged(name, progress) as staging:
        if catalogue.installed(name) and install.origin_of(staging.folder) == "trained":
            raise SimplifyError(f"You trained {name}. Remove it first, or choose another name.")
        adapter = _obtain(origin, staging.scratch / "adapter", progress)
        base_name = adapters.read_config(adapter).get("base_model_name_or_path")
        if not base_name or not isinstance(base_name, str):
            raise SimplifyError(f"The {adapters.ADAPTER_CONFIG} of {origin} names no base model.")
        install.pull("labse", progress)
        base = bases.obtain(base_name, work, progress)
        quantization = "Q4_K_M" if weight_bytes(base) >= _LEAST_WEIGHTS_FOR_Q4 else "Q8_0"
        build_adapted(base, adapter, staging.draft / f"{name}.gguf", quantization, progress)
        install.mark_adapted(staging.draft, origin)
        return staging.publish()


def _obtain(origin: str, folder: Path, progress: Progress) -> Path:
    if (local := Path(origin).expanduser()).exists():
        return local.parent if local.is_file() else local
    return hub.download(hub.describe(origin, adapters.FILES), folder, progress)
