"""The training loop."""

import random
import statistics
import zlib
from pathlib import Path

from tokenizers import Tokenizer

from lsp_simplify.errors import SimplifyError
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.training import corpora
from lsp_simplify.training.lora import batches, examples
from lsp_simplify.training.lora.batches import Batch
from lsp_simplify.training.lora.learner import Learner
from lsp_simplify.training.lora.recipe import Recipe

_WARM_UP = 0.03


def fit(recipe: Recipe, base: Path, data: Path, work: Path, progress: Progress) -> Path:
    """Trains in `work`, from its checkpoint if it has one, and gives the adapter's folder."""
    progress("Reading the data", None)
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.encode_special_tokens = True
    rng = random.Random(recipe.seed)
    steps = batches.schedule(
        examples.epochs(data, recipe, rng), tokenizer, recipe.batch_tokens, rng
    )
    if not steps:
        raise SimplifyError(f"Nothing to train on. Check the recipe's epochs and {data}.")
    trial_rows = corpora.complex_rows(data, "trial")
    trial = batches.by_length(
        [batches.grow([examples.score_example(row)], tokenizer) for row in trial_rows],
        recipe.batch_tokens,
    )

    learner = Learner(base, recipe, batches.digit_tokens(tokenizer))
    # A checkpoint continues only the run that wrote it: the same recipe and the same batches.
    run = zlib.crc32(repr((recipe, steps)).encode())
    checkpoint = work / f"checkpoint-{run:08x}.safetensors"
    adapter = work / "adapter"
    adapter.mkdir(parents=True, exist_ok=True)
    done = learner.load_checkpoint(checkpoint) if checkpoint.exists() else 0
    note = ""
    for step in range(done + 1, len(steps) + 1):
        learner.learn(steps[step - 1], recipe.learning_rate * _rate(step / (len(steps) + 1)))
        if step % recipe.checkpoint_steps == 0 or step == len(steps):
            learner.save_checkpoint(checkpoint, step)
            learner.save_adapter(adapter)
            note = f", Pearson {_pearson(learner, trial):.3f} on CompLex trial"
        progress(f"Training: step {step} of {len(steps)}{note}", step / len(steps))
    learner.save_adapter(adapter)
    return adapter


def _rate(elapsed: float) -> float:
    return min(elapsed / _WARM_UP, (1 - elapsed) / (1 - _WARM_UP))


def _pearson(learner: Learner, trial: list[Batch]) -> float:
    predicted = [score for batch in trial for score in learner.scores(batch)]
    gold = [complexity for batch in trial for tree in batch for _, complexity in tree.scores]
    try:
        return statistics.correlation(predicted, gold)
    except statistics.StatisticsError:
        return float("nan")
