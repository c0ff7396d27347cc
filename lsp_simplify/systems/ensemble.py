"""Complexity from several fine-tuned encoders, each weighted by its validation Pearson."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn

from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.measures import Floats, pearson
from lsp_simplify.evaluation.predictions import Answer
from lsp_simplify.stages.evidence import Query
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.systems.encoder import BATCH, Encoder, query_of
from lsp_simplify.systems.job import Job, Member
from lsp_simplify.systems.lessons import Lesson, folder_for, lessons_for, save

# One pass, with the embeddings and the lower layers frozen, takes a CPU minutes and not hours.
_TUNED_LAYERS, _RATE, _HEAD_RATE, _WARM_STEPS = 4, 2e-4, 1e-3, 10
_CHECKPOINT_STEPS = 25
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def encoder_ensemble(job: Job) -> list[Answer]:
    shares = job.shares()
    scores, pearsons = np.full((2, len(shares), len(job.spots)), np.nan)
    for row, (member, indices) in enumerate(shares.items()):
        regressor, validated = _trained(job, member)
        queries = [query_of(job.spots[index]) for index in indices]
        scores[row, indices] = regressor.scores(queries, job.progress)
        pearsons[row, indices] = [validated[query.language] for query in queries]
    return [Answer(score, []) for score in weighted(scores, pearsons).tolist()]


def weighted(scores: Floats, pearsons: Floats) -> Floats:
    """Each column's mean over the encoders that scored it.

    One that does no better than chance counts for next to nothing, so for as much as the others
    only if they are all as bad.
    """
    weights = np.fmax(pearsons, 1e-9) * ~np.isnan(scores)
    means: Floats = np.nansum(scores * weights, axis=0) / weights.sum(0)
    return means


class _Regressor:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        stacks = (each for each in encoder.model.modules() if isinstance(each, nn.ModuleList))
        if (layers := next(stacks, None)) is None:
            raise SimplifyError(f"{encoder.name} has no stack of layers to fine-tune.")
        self.layers = layers[-_TUNED_LAYERS:].requires_grad_(True)
        self.head = nn.Linear(encoder.width, 1)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        self.tuned = nn.ModuleList([self.layers, self.head])

    def of(self, states: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(self.head(states))[:, 0]

    def scores(self, queries: Sequence[Query], progress: Progress) -> Floats:
        return self.of(self.encoder.read(queries, progress)).detach().numpy()


def _trained(job: Job, member: Member) -> tuple[_Regressor, dict[str, float]]:
    """The encoder, and its Pearson on each language's held-out rows."""
    lessons, held_out = lessons_for(job, member), lessons_for(job, member, held_out=True)
    regressor = _Regressor(Encoder(member.name, job.progress))
    recipe = lessons, held_out, _TUNED_LAYERS, _RATE, _HEAD_RATE, _WARM_STEPS
    with folder_for(job, member, *recipe) as folder:
        result, checkpoint = folder / "tuned.safetensors", folder / "checkpoint.safetensors"
        if not result.exists():
            _fit(regressor, lessons, checkpoint, job.progress)
            pearsons = _validate(regressor, held_out, member.languages, job.progress)
            save(regressor.tuned.state_dict() | {"pearsons": torch.tensor(pearsons)}, result)
            checkpoint.unlink(missing_ok=True)
        stored = load_file(result)
    validated = dict(zip(member.languages, stored.pop("pearsons").tolist(), strict=True))
    regressor.tuned.load_state_dict(stored)
    return regressor, validated


def _fit(model: _Regressor, lessons: list[Lesson], checkpoint: Path, progress: Progress) -> None:
    groups = [{"params": part.parameters()} for part in model.tuned]
    optimizer = torch.optim.AdamW(groups, fused=True)
    parameters = dict(model.tuned.named_parameters())
    done = 0
    if checkpoint.exists():
        stored = load_file(checkpoint)
        done = int(stored["done"])
        model.tuned.load_state_dict({name: stored[name] for name in parameters})
        for name, each in parameters.items():
            optimizer.state[each] = {key: stored[f"{name}/{key}"].clone() for key in _MOMENTS}
    batches = [lessons[start : start + BATCH] for start in range(0, len(lessons), BATCH)]
    for step, batch in enumerate(batches[done:], done + 1):
        progress(f"Fine-tuning {model.encoder.name}", (step - 1) / len(batches))
        share = min(step / _WARM_STEPS, 1 - (step - 1) / len(batches))
        for group, rate in zip(optimizer.param_groups, (_RATE, _HEAD_RATE), strict=True):
            group["lr"] = rate * share
        predicted = model.of(model.encoder.states([each.query for each in batch]))
        gold = torch.tensor([each.complexity for each in batch])
        optimizer.zero_grad()
        torch.autograd.backward(nn.functional.mse_loss(predicted, gold))
        optimizer.step()
        if step % _CHECKPOINT_STEPS == 0:
            moments = {
                f"{name}/{key}": optimizer.state[each][key]
                for name, each in parameters.items()
                for key in _MOMENTS
            }
            save(model.tuned.state_dict() | moments | {"done": torch.tensor(step)}, checkpoint)


def _validate(
    model: _Regressor, lessons: list[Lesson], languages: list[str], progress: Progress
) -> list[float]:
    predicted = model.scores([each.query for each in lessons], progress)
    gold = np.array([each.complexity for each in lessons])
    codes = np.array([each.query.language for each in lessons])
    return [pearson(gold[codes == code], predicted[codes == code]) for code in languages]
