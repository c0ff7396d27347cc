"""Fitting the ranker's network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from lsp_simplify.ranking.features import Floats
from lsp_simplify.ranking.weights import Network
from lsp_simplify.stages.options import Option
from lsp_simplify.training.ranker.examples import Example

_MEMBERS, _HIDDEN = 3, 16
_EPOCHS, _BATCH = 25, 64
_DECAY = 0.15
# A judgement is the very thing that confidence should predict; votes only hint at it.
_JUDGED_WEIGHT = 4.0


class Row(NamedTuple):
    example: Example
    options: Sequence[Option]
    inputs: Floats


def fit(rows: Sequence[Row]) -> Network:
    """Several small networks from different seeds, laid side by side as one that averages them."""
    stacked = np.vstack([row.inputs for row in rows])
    mean, spread = stacked.mean(0), stacked.std(0) + 1e-3
    width = max(len(row.options) for row in rows)
    inputs = torch.zeros(len(rows), width, len(mean))
    labels = torch.full((len(rows), width), -1.0)
    for index, (example, options, features) in enumerate(rows):
        inputs[index, : len(options)] = torch.from_numpy((features - mean) / spread)
        given, missing = (example.verdicts, -1) if example.verdicts else (example.votes, 0)
        labels[index, : len(options)] = torch.tensor(
            [given.get(o.word.text, missing) for o in options]
        )
    judged = torch.tensor([bool(row.example.verdicts) for row in rows])
    members = [_fit_one(inputs, labels, judged, seed) for seed in range(_MEMBERS)]
    hidden = np.hstack([member.hidden for member in members]) / spread[:, None]
    return Network(
        hidden,
        np.hstack([member.hidden_bias for member in members]) - mean @ hidden,
        np.vstack([member.output for member in members]) / _MEMBERS,
        np.mean([member.output_bias for member in members], axis=0),
    )


def _fit_one(
    inputs: torch.Tensor, labels: torch.Tensor, judged: torch.Tensor, seed: int
) -> Network:
    """Three outputs: a rank score, the odds of getting a vote, and what a judge adds to those."""
    torch.manual_seed(seed)
    first, second = torch.nn.Linear(inputs.shape[-1], _HIDDEN), torch.nn.Linear(_HIDDEN, 3)
    torch.nn.init.zeros_(second.weight)
    groups = [
        {"params": [first.weight, second.weight], "weight_decay": _DECAY},
        {"params": [first.bias, second.bias], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups)
    batches = [b for _ in range(_EPOCHS) for b in torch.split(torch.randperm(len(inputs)), _BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=len(batches))
    for batch in batches:
        rank, voted, extra = second(first(inputs[batch]).tanh()).unbind(-1)
        known, support = labels[batch] >= 0, labels[batch].clamp(min=0)
        shares = support / support.sum(1, keepdim=True).clamp(min=1e-6)
        ranking = -(shares * rank.masked_fill(~known, -1e4).log_softmax(1)).sum(1)
        is_judged = judged[batch, None]
        errors = functional.binary_cross_entropy_with_logits(
            voted + extra * is_judged, (support > 0).float(), reduction="none"
        )
        weights = known * torch.where(is_judged, _JUDGED_WEIGHT, 1.0)
        optimizer.zero_grad()
        torch.autograd.backward((ranking + 0.15 * (errors * weights).sum(1)).mean())
        optimizer.step()
        schedule.step()
    fold = np.array([[1, 0], [0, 1], [0, 1]])
    parts = [p.detach().double().numpy().T for p in (*first.parameters(), *second.parameters())]
    return Network(parts[0], parts[1], parts[2] @ fold, parts[3] @ fold)
