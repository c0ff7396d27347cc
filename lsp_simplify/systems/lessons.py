"""What an encoder learns complexity from, and where what it has learned is kept."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import save_file

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.predictions import locate
from lsp_simplify.stages import cache
from lsp_simplify.stages.evidence import Query
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.store.staging import exclusive
from lsp_simplify.systems.encoder import query_of
from lsp_simplify.systems.job import Job, Member
from lsp_simplify.training import corpora
from lsp_simplify.training.lora import public
from lsp_simplify.training.lora.rated import on_complex_scale, shipped_rows


class Lesson(NamedTuple):
    query: Query
    complexity: float


def lessons_for(job: Job, member: Member, held_out: bool = False) -> list[Lesson]:
    """Shuffled, and equally from the encoder's languages. One is held out for every four."""
    count = max(job.train_rows // len(member.languages) // (4 if held_out else 1), 2)
    found = [each for code in member.languages for each in _sample(job, code, count, held_out)]
    return random.Random(0).sample(found, len(found))


def _sample(job: Job, language: str, count: int, held_out: bool) -> list[Lesson]:
    """English has CompLex's train split, and the others our model-labelled rows."""
    chance = random.Random(0)
    if language != "en":
        rated = [row for row in shipped_rows(language) if row.held_out == held_out]
        return [
            Lesson(Query(row.sentence, row.start, row.end, None, language), on_complex_scale(row))
            for row in chance.sample(rated, min(count, len(rated)))
        ]
    data = job.data or public.fetch([], job.progress)
    rows = [row for row in corpora.complex_rows(data, "train") if row.held_out == held_out]
    return [
        Lesson(query_of(locate(load_lexicon("en"), row.sentence, row.word)), row.complexity)
        for row in chance.sample(rows, min(count, len(rows)))
    ]


@contextmanager
def folder_for(job: Job, member: Member, *recipe: object) -> Iterator[Path]:
    """Holds the sole right to the cache's folder for this encoder, taught in just this way."""
    folder = paths.cache_dir() / "systems" / cache.key(member, member.version, recipe).hex()
    with exclusive(folder.parent, folder.name, job.progress):
        folder.mkdir(exist_ok=True)
        try:
            yield folder
        except SafetensorError as error:
            raise SimplifyError(f"Cannot use {folder} ({error}). Delete it, and retry.") from error


def save(tensors: dict[str, torch.Tensor], path: Path) -> None:
    """The file appears whole or not at all."""
    partial = path.with_suffix(".partial")
    save_file(tensors, partial)
    partial.replace(path)
