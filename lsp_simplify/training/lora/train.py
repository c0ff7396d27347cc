"""Runs a LoRA recipe: fine-tune, merge, convert, quantize, install."""

import shutil
from pathlib import Path

from transformers.utils.logging import disable_progress_bar

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.build import build_gguf
from lsp_simplify.llm.convert import check_convertible
from lsp_simplify.llm.labse import find_labse
from lsp_simplify.store import hub, install
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.store.staging import exclusive, require_space, staged
from lsp_simplify.training.lora.fit import fit
from lsp_simplify.training.lora.recipe import Recipe, read_recipe


def train(recipe_path: Path, data: Path, progress: Progress) -> Path:
    """Gives the installed model's folder. A run that was stopped goes on from its checkpoint."""
    recipe = read_recipe(recipe_path)
    disable_progress_bar()  # type: ignore[no-untyped-call]
    work = paths.cache_dir() / "training" / recipe.name
    with exclusive(work.parent, recipe.name, progress):
        work.mkdir(exist_ok=True)
        base = _base(recipe, recipe_path.parent, work, progress)
        check_convertible(base)
        adapter = fit(recipe, base, data, work, progress)
        folder = _install(recipe, base, adapter, progress)
        shutil.rmtree(work)
    if find_labse() is None:
        try:
            install.pull("labse", progress)
        except SimplifyError as error:
            raise SimplifyError(
                f"{recipe.name} is installed, but needs `lsp-simplify models pull labse`. {error}"
            ) from error
    return folder


def _base(recipe: Recipe, beside: Path, work: Path, progress: Progress) -> Path:
    if (local := beside / recipe.base).is_dir():
        return local
    source = hub.describe(recipe.base)
    if cached := hub.cached(source):
        return cached
    folder = work / source.repo.replace("/", "--")
    if not folder.exists():
        require_space(work, source.size, source.repo)
    return hub.download(source, folder, progress)


def _install(recipe: Recipe, base: Path, adapter: Path, progress: Progress) -> Path:
    with staged(recipe.name, progress) as staging:
        # The unquantized GGUF and the quantized one are on disk together for a moment.
        weights = sum(file.stat().st_size for file in base.glob("model*.safetensors"))
        require_space(staging.scratch, 2 * weights, recipe.name)
        progress(f"Merging, and quantizing to {recipe.quantization}", None)
        build_gguf(base, adapter, staging.draft / f"{recipe.name}.gguf", recipe.quantization)
        shutil.copytree(adapter, staging.draft / "adapter")
        return staging.publish()
