"""Runs a LoRA recipe: fine-tune, merge, convert, quantize, measure, install."""

import logging
import random
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import torch

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.build import build_adapted, require_build_space
from lsp_simplify.llm.convert import check_convertible
from lsp_simplify.llm.labse import find_labse
from lsp_simplify.ranking.weights import MUTE, OTHER_LANGUAGES, VOTES_FIRST, save_calibration
from lsp_simplify.store import adapters, bases, install
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.store.staging import staged, workspace
from lsp_simplify.training import corpora
from lsp_simplify.training.lora import examples, processes, public, rated
from lsp_simplify.training.lora.batches import Group
from lsp_simplify.training.lora.fit import Job
from lsp_simplify.training.lora.measure import Row, measure
from lsp_simplify.training.lora.options import Options
from lsp_simplify.training.lora.recipe import Recipe, read_recipe
from lsp_simplify.training.rows import RatedRow, read_rated

_LOG = logging.getLogger(__name__)


class Trained(NamedTuple):
    folder: Path
    measures: list[str]


class _Lesson(NamedTuple):
    recipe: Recipe
    sources: list[list[list[Group]]]
    rng: random.Random

    @property
    def answers(self) -> list[float | str]:
        return [e.answer for passes in self.sources for each in passes for g in each for e in g]


def train(path: Path, options: Options, progress: Progress) -> Trained:
    """A run that was stopped goes on from its checkpoint."""
    steps = _steps(path, options)
    last = steps[-1]
    count = processes.process_count(options.processes, min(s.step_batches for s in steps))
    if last.four_bit and not torch.cuda.is_available():
        _LOG.warning("No GPU was found, and this recipe is meant for one. It may take weeks.")
    # Whatever can be wrong with the data is found before a large model is downloaded.
    own = _own_rows(options.rows, steps)
    data = options.data or public.fetch(steps, progress)
    progress("Reading the data", None)
    lessons = [_lesson(step, data, own) for step in steps]
    trial = corpora.complex_rows(data, "trial")
    shipped = [row for language in last.row_epochs for row in rated.shipped_rows(language)]
    held_out: dict[str, Sequence[Row]] = {
        "CompLex trial": trial,
        "Our held-out rows (model-labelled)": [row for row in shipped if row.held_out],
        "Your held-out rows": [row for row in own if row.held_out],
    }

    with workspace(last.name, progress) as work:
        base = bases.obtain(last.base, work, progress)
        check_convertible(base, options.start)
        require_build_space(base, last.name)
        adapter = options.start
        for number, (step, sources, rng) in enumerate(lessons, 1):
            title = _title(count, number, len(lessons))
            start, adapter = adapter, work / f"adapter-{number}"
            processes.run(
                Job(title, step, base, start, sources, trial, rng, adapter), count, progress
            )
        assert adapter
        if not any(isinstance(answer, str) for each in lessons for answer in each.answers):
            _keep_votes_as_they_were(adapter, options.start)
        trained = _install(last, base, adapter, held_out, progress)
    if find_labse() is None:
        try:
            install.pull("labse", progress)
        except SimplifyError as error:
            raise SimplifyError(
                f"{last.name} is installed, but needs `lsp-simplify models pull labse`. {error}"
            ) from error
    return trained


def _steps(path: Path, options: Options) -> list[Recipe]:
    given = {"name": options.name, "analysis": options.analysis}
    steps = read_recipe(path, **{key: value for key, value in given.items() if value})
    if (local := path.parent / steps[0].base).is_dir():
        steps = [replace(step, base=str(local.resolve())) for step in steps]
    if any(step.four_bit for step in steps) and not find_spec("bitsandbytes"):
        raise SimplifyError("four_bit needs bitsandbytes. Install it, or set four_bit = false.")
    if not options.start:
        return steps
    config, last = adapters.read_config(options.start), steps[-1]
    if (config.get("r"), config.get("lora_alpha")) != (last.rank, last.alpha):
        raise SimplifyError(f"{options.start} has another rank or alpha than {path}.")
    return [last]


def _own_rows(files: Sequence[Path], steps: Sequence[Recipe]) -> list[RatedRow]:
    rows = [row for file in files for row in read_rated(file)]
    taught = [row for row in rows if not row.held_out and any(s.user_epochs for s in steps)]
    if files and not taught:
        raise SimplifyError("Nothing in --rows would be learned. Give more, or raise user_epochs.")
    if any(step.analysis for step in steps) and not any(row.analysis for row in taught):
        raise SimplifyError("No row has an analysis to learn. Give --rows from `synthesize`.")
    return rows


def _lesson(recipe: Recipe, data: Path, own: Sequence[RatedRow]) -> _Lesson:
    rng = random.Random(recipe.seed)
    lesson = _Lesson(recipe, examples.epochs(data, own, recipe, rng), rng)
    if not lesson.answers:
        raise SimplifyError(f"Nothing to train on. Check the recipe's epochs and {data}.")
    return lesson


def _title(count: int, number: int, total: int) -> str:
    device = f"{count} GPU{'s' * (count > 1)}" if torch.cuda.is_available() else "the CPU"
    return f"Training on {device}" + (f", part {number} of {total}" if total > 1 else "")


def _keep_votes_as_they_were(adapter: Path, start: Path | None) -> None:
    """A model that was only ever taught scores must not lead the ranking with its words."""
    calibration = adapter / adapters.CALIBRATION
    if start is None:
        mixes = "lexicon", "context", OTHER_LANGUAGES
        scores_only = dict.fromkeys(mixes, replace(MUTE, score=VOTES_FIRST.score))
        save_calibration(adapter / "model", scores_only).replace(calibration)
    elif (start / adapters.CALIBRATION).exists():
        shutil.copyfile(start / adapters.CALIBRATION, calibration)


def _install(
    recipe: Recipe,
    base: Path,
    adapter: Path,
    held_out: Mapping[str, Sequence[Row]],
    progress: Progress,
) -> Trained:
    with staged(recipe.name, progress) as staging:
        gguf = staging.draft / f"{recipe.name}.gguf"
        build_adapted(base, adapter, gguf, recipe.quantization, progress)
        measures = measure(gguf, held_out, recipe.evaluation_rows, progress)
        (staging.draft / "measures.txt").write_text("\n".join(measures) + "\n", "utf-8")
        return Trained(staging.publish(), measures)
