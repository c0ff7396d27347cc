"""Words by their LaBSE vectors, with no regard to the sentence."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from transformers.utils.logging import disable_progress_bar

from lsp_simplify import paths
from lsp_simplify.evaluation.predictions import MOST_SUBSTITUTES, Answer
from lsp_simplify.llm.prompt import is_plain
from lsp_simplify.store import catalogue, install
from lsp_simplify.store.staging import exclusive
from lsp_simplify.systems.job import Candidates, Job, by_frequency
from lsp_simplify.training.pack.vectors import Vectors


def baseline(job: Job) -> list[Answer]:
    """The ten nearest words. The score is the share of them that are commoner than the target."""
    nearest = _nearest(job)
    if job.task == "ls":
        return job.answers(by_frequency(job.spots, nearest) if job.sort == "frequency" else nearest)
    answers = []
    for spot, words in zip(job.spots, nearest, strict=True):
        known = filter(None, map(spot.lexicon.pack.word, words))
        commoner = sum(word.zipf > spot.word.zipf for word in known)
        answers.append(Answer(commoner / MOST_SUBSTITUTES, []))
    return answers


def by_distance(job: Job, candidates: Candidates) -> Candidates:
    vectors = _vectors(job, chain(*candidates))
    ordered = []
    for spot, words in zip(job.spots, candidates, strict=True):
        table = vectors.of([spot.word.text, *words])
        ordered.append([words[i] for i in np.argsort(-table[1:] @ table[0], kind="stable")])
    return ordered


def _nearest(job: Job) -> Candidates:
    vocabularies = {
        pack: [
            word for word in pack.commonest(job.vocabulary) if is_plain(word) and " " not in word
        ]
        for pack in {spot.lexicon.pack for spot in job.spots}
    }
    vectors = _vectors(job, chain(*vocabularies.values()))
    tables = {pack: vectors.of(words) for pack, words in vocabularies.items()}
    nearest = []
    for spot in job.spots:
        words, target = vocabularies[spot.lexicon.pack], spot.word.text
        order = np.argsort(-(tables[spot.lexicon.pack] @ vectors.of([target])[0]), kind="stable")
        others = [words[i] for i in order[: MOST_SUBSTITUTES + 1] if words[i] != target]
        nearest.append(others[:MOST_SUBSTITUTES])
    return nearest


def _vectors(job: Job, words: Iterable[str]) -> Vectors:
    """For these words and the targets."""
    disable_progress_bar()  # type: ignore[no-untyped-call]
    install.pull("labse", job.progress)
    wanted = chain(words, (spot.word.text for spot in job.spots))
    with exclusive(paths.cache_dir() / "vectors", "words", job.progress):
        return Vectors(catalogue.entry("labse").source.repo, wanted, job.progress)
