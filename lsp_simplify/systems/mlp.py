"""Complexity from a frozen encoder's state at the target, through one hidden layer."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from lsp_simplify.evaluation.predictions import Answer
from lsp_simplify.systems.encoder import Encoder, query_of
from lsp_simplify.systems.job import Job
from lsp_simplify.systems.lessons import Lesson, folder_for, lessons_for, save

_HIDDEN, _DROPOUT, _EPOCHS, _RATE, _BATCH = 128, 0.3, 20, 3e-4, 32
_KEPT_AT_ONCE = 256


def encoder_mlp(job: Job) -> list[Answer]:
    scores = torch.zeros(len(job.spots))
    for member, indices in job.shares(most=1).items():
        lessons, encoder = lessons_for(job, member), Encoder(member.name, job.progress)
        torch.manual_seed(0)
        mlp = nn.Sequential(
            nn.BatchNorm1d(encoder.width, affine=False),
            nn.Dropout(_DROPOUT),
            nn.Linear(encoder.width, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, 1),
            nn.Sigmoid(),
            nn.Flatten(0),
        )
        with folder_for(job, member, lessons, _HIDDEN, _DROPOUT, _EPOCHS, _RATE) as folder:
            weights = folder / "mlp.safetensors"
            if not weights.exists():
                _fit(mlp, _states(job, encoder, lessons, folder), lessons)
                save(mlp.state_dict(), weights)
            mlp.load_state_dict(load_file(weights))
        states = encoder.read([query_of(job.spots[i]) for i in indices], job.progress)
        scores[indices] = mlp.eval()(states).detach()
    return [Answer(score, []) for score in scores.tolist()]


def _states(job: Job, encoder: Encoder, lessons: Sequence[Lesson], folder: Path) -> torch.Tensor:
    """Reading these is nearly all of the work, so an interrupted run keeps what it has read."""
    parts = []
    for start in range(0, len(lessons), _KEPT_AT_ONCE):
        job.progress(f"Training on {encoder.name}", start / len(lessons))
        if not (file := folder / f"{start}.safetensors").exists():
            queries = [each.query for each in lessons[start : start + _KEPT_AT_ONCE]]
            save({"states": encoder.read(queries)}, file)
        parts.append(load_file(file)["states"])
    return torch.cat(parts)


def _fit(mlp: nn.Module, states: torch.Tensor, lessons: Sequence[Lesson]) -> None:
    gold = torch.tensor([each.complexity for each in lessons])
    optimizer = torch.optim.AdamW(mlp.parameters(), _RATE)
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(gold)).tensor_split(max(len(gold) // _BATCH, 1)):
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.mse_loss(mlp(states[batch]), gold[batch]))
            optimizer.step()
