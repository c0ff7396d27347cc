"""Measures the finished GGUF, asked as the server asks it, on rows that it was not trained on."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from lsp_simplify.evaluation.measures import pearson
from lsp_simplify.llm.engine import Llm
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.training.corpora import ComplexityRow
from lsp_simplify.training.rows import RatedRow

Row = ComplexityRow | RatedRow


def measure(
    gguf: Path, sets: Mapping[str, Sequence[Row]], most: int, progress: Progress
) -> list[str]:
    """A line for each set that has rows, from a sample of at most `most`."""
    llm = Llm(gguf, threads=torch.get_num_threads())
    lines = []
    for name, rows in sets.items():
        sample = random.Random(0).sample(rows, min(most, len(rows)))
        scores, hits = [], []
        for done, row in enumerate(sample):
            progress(f"Measuring on {name}", done / len(sample))
            scores.append(llm.score(row.sentence, row.word))
            if isinstance(row, RatedRow) and row.alternatives:
                first = next(iter(llm.votes(row.sentence, row.word)), None)
                hits.append(first in [word.lower() for word in row.alternatives])
        if sample:
            gold = np.array([row.complexity for row in sample])
            line = f"{name}: Pearson {pearson(gold, np.array(scores)):.3f} on {len(sample)} rows"
            lines.append(f"{line}, ACC@1 {np.mean(hits):.3f} on {len(hits)}" if hits else line)
    return lines
