"""Substitutes from masked language models."""

from functools import partial

from lsp_simplify.evaluation.predictions import MOST_SUBSTITUTES, Answer
from lsp_simplify.llm.prompt import is_plain
from lsp_simplify.systems.embeddings import by_distance
from lsp_simplify.systems.encoder import Encoder, query_of
from lsp_simplify.systems.job import Candidates, Job, Member, by_frequency, merged
from lsp_simplify.systems.prompting import prompted
from lsp_simplify.systems.remembered import remembered
from lsp_simplify.words.tokens import fold

_PIECES = 200  # Enough to hold ten words, among the punctuation and the parts of words.


def masked_lm(job: Job) -> list[Answer]:
    found = merged(*(_top_words(job, *share) for share in job.shares(most=1).items()))
    if job.sort == "frequency":
        found = by_frequency(job.spots, found)
    elif job.sort == "distance":
        found = by_distance(job, found)
    return job.answers(found)


def labse_union(job: Job) -> list[Answer]:
    """Every encoder's words and every LLM's, by their cosine with the target."""
    shares = job.shares()
    sources = [prompted(job, llm) for llm in job.llms]
    sources += [_top_words(job, *share) for share in shares.items()]
    return job.answers(by_distance(job, merged(*sources)))


def _top_words(job: Job, member: Member, indices: list[int]) -> Candidates:
    """The other spots get none."""
    ask = partial(Encoder(member.name, job.progress).at_mask, count=_PIECES)
    queries = [query_of(job.spots[index]) for index in indices]
    likeliest = remembered(member.name, (member.name, member.version), queries, ask, job.progress)
    found: Candidates = [[] for _ in job.spots]
    for index, raw in zip(indices, likeliest, strict=True):
        spot, pieces = job.spots[index], dict.fromkeys(map(fold, raw))
        words = [piece for piece in pieces if is_plain(piece) and spot.lexicon.pack.word(piece)]
        found[index] = [word for word in words if word != spot.word.text][:MOST_SUBSTITUTES]
    return found
