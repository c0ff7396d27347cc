"""The training loop, as each process runs it."""

import random
import shutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate import PartialState
from tokenizers import Tokenizer
from transformers.utils.logging import disable_progress_bar

from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.measures import pearson
from lsp_simplify.llm import prompt
from lsp_simplify.store.adapters import ADAPTER_WEIGHTS
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.training.corpora import ComplexityRow
from lsp_simplify.training.lora import batches, examples
from lsp_simplify.training.lora.batches import Batch, Group
from lsp_simplify.training.lora.learner import Learner
from lsp_simplify.training.lora.recipe import Recipe

_WARM_UP = 0.03


@dataclass(frozen=True)
class Job:
    """One step of a recipe."""

    title: str
    recipe: Recipe
    base: Path
    start: Path | None
    """The adapter to go on from."""
    sources: list[list[list[Group]]]
    trial: Sequence[ComplexityRow]
    rng: random.Random
    adapter: Path
    """The folder to fill. Checkpoints go beside it."""


def fit(job: Job, progress: Progress) -> None:
    """Trains from the job's checkpoint, if it has one."""
    try:
        _fit(job, PartialState(cpu=not torch.cuda.is_available()), progress)
    except torch.OutOfMemoryError as error:
        raise SimplifyError(
            "The GPU is out of memory. In the recipe, lower batch_tokens or set four_bit = true."
        ) from error


def _fit(job: Job, state: PartialState, progress: Progress) -> None:
    recipe = job.recipe
    tokenizer = Tokenizer.from_file(str(job.base / "tokenizer.json"))
    tokenizer.encode_special_tokens = True

    def tokenize(text: str) -> list[int]:
        return list(tokenizer.encode(text).ids)

    order = batches.schedule(job.sources, tokenize, recipe.batch_tokens, job.rng)
    steps = [order[i : i + recipe.step_batches] for i in range(0, len(order), recipe.step_batches)]
    trial = batches.by_length(
        [batches.grow([examples.score_example(row)], tokenize) for row in job.trial],
        recipe.batch_tokens,
    )

    progress(f"Loading {recipe.base}", None)
    disable_progress_bar()  # type: ignore[no-untyped-call]
    learner = Learner(job.base, recipe, prompt.digit_tokens(tokenize), state)
    # A checkpoint continues only the run that wrote it: the same start, recipe and batches.
    run = zlib.crc32(repr((recipe, steps)).encode())
    if job.start:
        run = zlib.crc32((job.start / ADAPTER_WEIGHTS).read_bytes(), run)
        learner.load_adapter(job.start)
    checkpoint = job.adapter.with_name(f"checkpoint-{run:08x}.safetensors")
    done = learner.load_checkpoint(checkpoint) if checkpoint.exists() else 0
    note = ""
    for step in range(done + 1, len(steps) + 1):
        learner.learn(steps[step - 1], recipe.learning_rate * _rate(step / (len(steps) + 1)))
        if state.is_main_process and (step % recipe.checkpoint_steps == 0 or step == len(steps)):
            learner.save_checkpoint(checkpoint, step)
            note = f", Pearson {_pearson(learner, trial):.3f} on CompLex trial"
        progress(f"{job.title}: step {step} of {len(steps)}{note}", step / len(steps))
    if state.is_main_process:
        shutil.rmtree(job.adapter, ignore_errors=True)  # Another recipe's run may have left one.
        learner.save_adapter(job.adapter)


def _rate(elapsed: float) -> float:
    return min(elapsed / _WARM_UP, (1 - elapsed) / (1 - _WARM_UP))


def _pearson(learner: Learner, trial: list[Batch]) -> float:
    predicted = [score for batch in trial for score in learner.scores(batch)]
    gold = [complexity for batch in trial for tree in batch for _, complexity in tree.scores]
    return pearson(np.array(gold), np.array(predicted))
