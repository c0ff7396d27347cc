"""The LLM stage's own answers, with no lexicon and no ranker."""

from contextlib import closing

from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.predictions import Answer
from lsp_simplify.ranking.ranker import query_for
from lsp_simplify.stages.models import open_stage
from lsp_simplify.systems.job import Job


def self_consistency(job: Job) -> list[Answer]:
    queries = [query_for(spot, substitutes=job.task == "ls") for spot in job.spots]
    with closing(open_stage("llm", job.settings)) as stage:
        said = stage.ask(queries, job.progress)
    if job.task == "ls":
        return job.answers([list(each.get("votes", ())) for each in said])
    if not all(said):
        unscored = job.spots[said.index({})].text
        raise SimplifyError(f"The endpoint gave no score for {unscored!r}. Run it again to retry.")
    return [Answer(each["score"], []) for each in said]
