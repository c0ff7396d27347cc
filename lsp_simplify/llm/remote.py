"""Asks an endpoint what `engine` asks a local model."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import mean

from lsp_simplify.llm import fewshot, prompt
from lsp_simplify.llm.chat import (
    SAMPLE_TOKENS,
    SAMPLES,
    TEMPERATURE,
    Answer,
    Messages,
    Question,
    count_votes,
    inert,
)
from lsp_simplify.llm.endpoint import Endpoint, Refused, Reply
from lsp_simplify.stages.faults import Cancelled, Setback

_AT_ONCE = 4
_REPLY_TOKENS = SAMPLE_TOKENS + 12  # The score's field comes first.
_SECONDS_BETWEEN_LOOKS = 0.1
_VALUES = {digit: index / (len(prompt.DIGITS) - 1) for index, digit in enumerate(prompt.DIGITS)}


class RemoteLlm:
    """With `tagged`, the endpoint serves a model that was tuned on our format."""

    def __init__(self, endpoint: Endpoint, tagged: bool) -> None:
        self._endpoint, self._tagged = endpoint, tagged

    def answer(
        self, questions: Sequence[Question], is_stale: Callable[[], bool] = bool
    ) -> list[Answer | None]:
        """None stands for a word about which nothing usable was said.

        After a setback, it gives the answers before it, if there are any. Under a strict rate
        limit the work would otherwise never get past its first batch.
        """
        pool, over = ThreadPoolExecutor(_AT_ONCE), threading.Event()
        answers: list[Answer | None] = []
        try:
            for future in [pool.submit(self._answer, each, over.is_set) for each in questions]:
                while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
                    if is_stale():
                        raise Cancelled
                refused = isinstance(future.exception(), Refused)
                answers.append(None if refused else future.result())
        except Setback:
            if not any(answers):
                raise
        finally:
            over.set()
            pool.shutdown(wait=False, cancel_futures=True)
        # A model or a filter may decline a sentence. One that fails on an example is no use.
        if not any(answers) and not self._answer(fewshot.EXAMPLES[-1][0], is_stale):
            raise Setback(f"The endpoint {self._endpoint.host} sent replies with no score in them.")
        return answers

    def _answer(self, question: Question, is_stale: Callable[[], bool]) -> Answer | None:
        def ask(asked: Messages | str, tokens: int, votes: bool, scores: bool) -> list[Reply]:
            """Ten replies. For a score alone, one is enough if it has log-probabilities."""
            replies: list[Reply] = []
            while len(replies) < SAMPLES and (votes or _exact_score(replies) is None):
                if is_stale():
                    raise Cancelled
                count = SAMPLES - len(replies) if replies or votes else 1
                stop = prompt.END if self._tagged else None
                replies += self._endpoint.sample(asked, count, TEMPERATURE, tokens, scores, stop)
            return replies

        if not self._tagged:
            chat = fewshot.messages(fewshot.ask(question))
            replies = ask(chat, _REPLY_TOKENS, question.wants_votes, scores=True)
            score = _score(replies)
            fields = filter(None, map(fewshot.split_reply, map(_ended, replies)))
            samples = [listed for _, listed in fields] if question.wants_votes else []
        else:
            # An adapter is taught each field, but not the tags between them.
            text = prompt.score_prompt(inert(question.sentence), inert(question.target))
            score, samples = _score(ask(text, 1, votes=False, scores=True)), []
            if score is not None and question.wants_votes:
                text += prompt.score_field(prompt.nearest_digit(score))
                samples = list(map(_ended, ask(text, SAMPLE_TOKENS, votes=True, scores=False)))
        return None if score is None else Answer(score, count_votes(samples, question.target))


def _ended(reply: Reply) -> str:
    """Without the line's end, its last word counts as cut short."""
    return reply.text + "\n" * reply.complete


def _score(replies: Sequence[Reply]) -> float | None:
    if (exact := _exact_score(replies)) is not None:
        return exact
    digits = [found[0] for reply in replies if (found := fewshot.split_reply(reply.text))]
    return mean(_VALUES[digit] for digit in digits) if digits else None


def _exact_score(replies: Sequence[Reply]) -> float | None:
    """The mean over the digits that could have stood where a reply has its own."""
    for reply in (each for each in replies if fewshot.split_reply(each.text)):
        likeliest = next((top for token, top in reply.tokens if token.strip() in _VALUES), [])
        shares = [
            (_VALUES[token.strip()], math.exp(min(log, 0)))
            for token, log in likeliest
            if token.strip() in _VALUES
        ]
        if (total := sum(share for _, share in shares)) > 0:
            return sum(value * share for value, share in shares) / total
    return None
