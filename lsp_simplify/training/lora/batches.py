"""Packs examples into batches in which no shared prefix is computed twice.

A group's examples are merged into a tree of tokens. Each token keeps the position that it has in
its own example and attends only to its ancestors, so the result is that of separate passes.
"""

import random
from dataclasses import dataclass, field

import torch

from lsp_simplify.llm import prompt


@dataclass(frozen=True)
class Example:
    """A prompt and its one supervised field: a complexity, or a text."""

    prompt: str
    answer: float | str


Group = list[Example]
"""Examples whose prompts start alike."""


@dataclass
class Tree:
    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    """The node before each node; -1 for a first token."""
    scores: list[tuple[int, float]] = field(default_factory=list)
    """Nodes that a score follows, with the complexity."""
    next_tokens: list[tuple[int, int]] = field(default_factory=list)
    """Nodes that a token of a text follows, with that token."""


Batch = list[Tree]


def grow(group: Group, tokenize: prompt.Tokenize) -> Tree:
    tree = Tree()
    nodes: dict[tuple[int, int], int] = {}

    def extend(node: int, token: int) -> int:
        if (node, token) not in nodes:
            nodes[node, token] = len(tree.tokens)
            tree.tokens.append(token)
            tree.parents.append(node)
        return nodes[node, token]

    for example in group:
        if isinstance(example.answer, str):
            asked = tokenize(example.prompt)
        else:
            asked = prompt.before_digit(tokenize, example.prompt)
        node = -1
        for token in asked:
            node = extend(node, token)
        if isinstance(example.answer, str):
            *body, last = tokenize(example.prompt + example.answer)[len(asked) :]
            for token in body:
                tree.next_tokens.append((node, token))
                node = extend(node, token)
            tree.next_tokens.append((node, last))
        else:
            tree.scores.append((node, example.answer))
    return tree


def by_length(trees: list[Tree], batch_tokens: int) -> list[Batch]:
    """Batches of trees of like size, so that little is padding."""
    batches: list[Batch] = []
    for tree in sorted(trees, key=lambda tree: len(tree.tokens)):
        if not batches or (len(batches[-1]) + 1) * len(tree.tokens) > batch_tokens:
            batches.append([])
        batches[-1].append(tree)
    return batches


def schedule(
    sources: list[list[list[Group]]],
    tokenize: prompt.Tokenize,
    batch_tokens: int,
    rng: random.Random,
) -> list[Batch]:
    """Every batch of a run, in order, with each source spread evenly over it."""
    placed: list[tuple[float, Batch]] = []
    for epochs in sources:
        batches: list[Batch] = []
        for groups in epochs:
            trees = [grow(group, tokenize) for group in groups]
            rng.shuffle(trees)
            epoch = by_length(trees, batch_tokens)
            rng.shuffle(epoch)
            batches += epoch
        placed += [((i + 0.5) / len(batches), batch) for i, batch in enumerate(batches)]
    return [batch for _, batch in sorted(placed, key=lambda pair: pair[0])]


def model_inputs(batch: Batch, dtype: torch.dtype) -> dict[str, torch.Tensor]:
    width = max(len(tree.tokens) for tree in batch)
    tokens = torch.tensor([tree.tokens + [0] * (width - len(tree.tokens)) for tree in batch])
    sees = torch.eye(width, dtype=torch.bool).repeat(len(batch), 1, 1)
    for rows, tree in zip(sees.numpy(), batch, strict=True):
        for node, parent in enumerate(tree.parents):
            if parent >= 0:
                rows[node] |= rows[parent]
    mask = torch.zeros(sees.shape, dtype=dtype).masked_fill(~sees, torch.finfo(dtype).min)
    return {"input_ids": tokens, "position_ids": sees.sum(-1) - 1, "attention_mask": mask[:, None]}
