"""Substitutes from one plain request to an instruction model."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

import psutil

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.predictions import MOST_SUBSTITUTES, Answer
from lsp_simplify.llm import prompt
from lsp_simplify.llm.chat import Chat, Messages, inert
from lsp_simplify.settings import Settings
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.store import catalogue
from lsp_simplify.systems.job import Candidates, Job, by_frequency, merged
from lsp_simplify.systems.remembered import remembered
from lsp_simplify.training.rows import RatedRow, read_rated
from lsp_simplify.words.languages import LANGUAGES

_REPLY_TOKENS = 96
_REQUEST = (
    "{language} sentence: {sentence}\n\n"
    'Which simpler {language} words could replace "{target}" there? Keep its meaning and its '
    "grammatical form. List up to ten, best first, between commas, and write nothing else."
)
# Chat models number their lists, quote and emphasize words, and explain them in brackets.
_DECORATION = re.compile(r"[(（].*?[)）]|\d+[.)]|^\s*[-•]|[*\"“”«»「」`]")
_SEPARATOR = re.compile("[,、，;；/]")


def prompting(job: Job) -> list[Answer]:
    """One model's words are in its own order, and several models' by frequency."""
    if not job.llms:
        raise SimplifyError("name the LLM to prompt, with --endpoint or --model")
    found = merged(*(prompted(job, llm) for llm in job.llms))
    return job.answers(found if len(job.llms) == 1 else by_frequency(job.spots, found))


def prompted(job: Job, llm: Settings) -> Candidates:
    chat, name, identity = _open(llm)

    def ask(request: Messages) -> list[str] | None:
        [reply] = chat.chat(request, temperature=0, max_tokens=_REPLY_TOKENS)
        return listed(reply) if reply else None

    requests = [_messages(spot, job.shots) for spot in job.spots]
    return remembered(name, ("prompting", identity), requests, ask, job.progress)


def listed(reply: str) -> list[str]:
    """The plain words and short phrases in a reply, in lower case."""
    return list(dict.fromkeys(filter(prompt.is_plain, _items(reply))))[:MOST_SUBSTITUTES]


def _items(reply: str) -> Iterator[str]:
    for line in reply.lower().splitlines():
        # What comes before a colon leads in to the list.
        for item in _SEPARATOR.split(_DECORATION.sub("", re.split("[:：]", line)[-1])):
            yield item.strip().rstrip(".。").removeprefix("and ").removeprefix("or ")


def _messages(spot: Spot, shots: int) -> Messages:
    language = spot.lexicon.language
    turns = []
    for row in _examples(language)[:shots]:
        turns += [_request(row.sentence, row.word, language), ", ".join(row.alternatives)]
    turns.append(_request(spot.sentence, spot.text, language))
    return [{"role": ("user", "assistant")[i % 2], "content": turn} for i, turn in enumerate(turns)]


def _request(sentence: str, target: str, language: str) -> str:
    sentence, target = map(inert, prompt.excerpt(sentence, target, prompt.CONTEXT_CHARACTERS))
    return _REQUEST.format(language=LANGUAGES[language], sentence=sentence, target=target)


@cache
def _examples(language: str) -> list[RatedRow]:
    rows = read_rated(paths.SHIPPED / language / "rows.tsv")
    return sorted(rows, key=lambda row: -len(row.alternatives))


def _open(llm: Settings) -> tuple[Chat, str, object]:
    """The model, its name, and what changes whenever its answers could."""
    if llm.endpoint:
        from lsp_simplify.llm.endpoint import Endpoint

        endpoint = Endpoint(llm.endpoint, llm.model, llm.endpoint_key_env)
        return endpoint, endpoint.host, (llm.endpoint, endpoint.model)
    if not find_spec("llama_cpp"):
        raise SimplifyError(catalogue.needs_extra("A local model", "llm"))
    from lsp_simplify.llm.template import LocalChat

    gguf = catalogue.find_llm(llm.model)
    assert gguf  # It was named, so it is found or refused.
    threads = max((psutil.cpu_count(logical=False) or 1) - 1, 1)
    return LocalChat(gguf, threads), gguf.name, (str(gguf.absolute()), gguf.stat().st_mtime_ns)
