"""Asks a GGUF model how hard words are, and what to write instead."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lsp_simplify.llm import prompt
from lsp_simplify.llm.chat import SAMPLE_TOKENS, SAMPLES, TEMPERATURE, Answer, Question, count_votes
from lsp_simplify.llm.forms import form_for
from lsp_simplify.llm.runtime import CONTEXT_TOKENS, Runtime, has_gpu
from lsp_simplify.llm.sampling import Sampling, generate, softmax

_QUESTION_TOKENS = 750
_VOTING_TOKENS = SAMPLES * SAMPLE_TOKENS + 32
_ANALYSIS = Sampling(1, 0, 128, lambda text: "<" in text)
# llama.cpp allows 256 sequences. For Mistral-7B, these tokens take 0.5 GB.
_GPU_BRANCHES, _GPU_TOKENS = 200, 4096


class _Prompt(NamedTuple):
    question: Question
    text: str
    parts: list[list[int]]
    """The tokens of the examples, of the sentence, and of the rest."""


class Llm:
    """Not for use by two threads at once. Questions about one sentence are fastest in a row."""

    def __init__(self, path: Path, threads: int, wide: bool | None = None) -> None:
        """`wide` takes many words in each pass, which pays only on a GPU. That is the default."""
        self.wide = has_gpu() if wide is None else wide
        size = (_GPU_BRANCHES, _GPU_TOKENS) if self.wide else (SAMPLES, CONTEXT_TOKENS)
        self._runtime = Runtime(path, threads, *size)
        self._form = form = form_for(self._runtime)
        self.voting = Sampling(
            SAMPLES,
            TEMPERATURE,
            SAMPLE_TOKENS,
            lambda text: prompt.is_finished(form.listed(text)),
            prompt.END,
        )
        empty = form.score_prompt(Question("", ""), 0)
        endings = [form.tokenize(empty + digit) for digit in prompt.DIGITS]
        self._digits = [tokens[-1] for tokens in endings]
        if len(set(self._digits)) < len(prompt.DIGITS):
            raise self._runtime.unusable("has no tokens for the digits 1 to 5")
        if len(endings[0]) + _QUESTION_TOKENS + _VOTING_TOKENS > self._runtime.tokens:
            raise self._runtime.unusable("has a chat template that is too long")
        self._most_tokens = len(endings[0]) + _QUESTION_TOKENS
        # The last token may merge with the text that follows.
        self._opening = form.tokenize(form.opening)[:-1] if form.opening else []
        if self._opening:
            self._runtime.read([self._opening])

    def cancel_when(self, is_stale: Callable[[], bool]) -> None:
        self._runtime.cancel_when(is_stale)

    def score(self, sentence: str, target: str, language: str = "en") -> float:
        """The complexity, from 0 to 1: the exact mean of the model's 1-5 score."""
        return self.answer([Question(sentence, target, language, wants_votes=False)])[0].score

    def votes(self, sentence: str, target: str, language: str = "en") -> dict[str, int]:
        """How many of ten samples offer each alternative, most votes first."""
        return self.answer([Question(sentence, target, language)])[0].votes

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        prompts = [self._prompt(question) for question in questions]
        if self._form.analyses:
            groups = self._groups(prompts, lambda _: (1, _ANALYSIS.most_tokens + 8))
            prompts = [each for group in groups for each in self._analysed(group)]
        groups = self._groups(
            prompts, lambda q: (SAMPLES + 1, _VOTING_TOKENS) if q.wants_votes else (0, 0)
        )
        return [answer for group in groups for answer in self._answer(group)]

    def _prompt(self, question: Question) -> _Prompt:
        limit = prompt.CONTEXT_CHARACTERS
        while True:
            found = self._before_digit(question, self._form.score_prompt(question, limit))
            if sum(map(len, found.parts)) <= self._most_tokens:
                return found
            limit //= 2  # Some scripts take several tokens for each character.

    def _before_digit(self, question: Question, text: str) -> _Prompt:
        tokens = prompt.before_digit(self._form.tokenize, text)
        opening, shared = len(self._opening), len(self._form.tokenize(self._form.shared_part(text)))
        return _Prompt(question, text, [tokens[:opening], tokens[opening:shared], tokens[shared:]])

    def _groups(
        self, prompts: Sequence[_Prompt], more: Callable[[Question], tuple[int, int]]
    ) -> Iterator[list[_Prompt]]:
        """As many as fit at once, given the sequences and tokens that each will go on to need."""
        room = np.array([self._runtime.sequences - 1, self._runtime.tokens - len(self._opening)])
        group: list[_Prompt] = []
        left = room
        for each in prompts:
            _, sentence, rest = each.parts
            own = np.add(more(each.question), (1, len(rest)))
            alone = own + np.array([1, len(sentence)])
            needs = own if group and group[-1].parts[1] == sentence else alone
            if group and not (self.wide and (needs <= left).all()):
                yield group
                group, left, needs = [], room, alone
            group.append(each)
            left = left - needs
        if group:
            yield group

    def _analysed(self, group: Sequence[_Prompt]) -> list[_Prompt]:
        starts = []
        for each in group:
            tokens = self._form.tokenize(prompt.analysis_prompt(each.text))
            starts.append([*each.parts[:2], tokens[sum(map(len, each.parts[:2])) :]])
        written = generate(self._runtime, self._runtime.read_all(starts), _rngs(group), _ANALYSIS)
        return [
            self._before_digit(each.question, prompt.with_analysis(each.text, text.split("<")[0]))
            for each, [text] in zip(group, written, strict=True)
        ]

    def _answer(self, group: Sequence[_Prompt]) -> list[Answer]:
        if self.wide and len(group) == 1:
            # A pass costs a GPU more than reading a sentence again would.
            opening, sentence, rest = group[0].parts
            group = [group[0]._replace(parts=[opening, sentence + rest])]
        texts = self._runtime.read_all([each.parts for each in group])
        values = np.linspace(0, 1, len(self._digits))
        answers = [Answer(float(softmax(t.logits[self._digits]) @ values), {}) for t in texts]
        voting = [pair for pair in zip(group, answers, strict=True) if pair[0].question.wants_votes]
        if not voting:
            return answers
        starts = []
        for each, answer in voting:
            text = each.text + self._form.score_field(prompt.nearest_digit(answer.score))
            starts.append([*each.parts, self._form.tokenize(text)[sum(map(len, each.parts)) :]])
        rngs = _rngs([each for each, _ in voting])
        written = generate(self._runtime, self._runtime.read_all(starts), rngs, self.voting)
        for (each, answer), samples in zip(voting, written, strict=True):
            answer.votes.update(count_votes(map(self._form.listed, samples), each.question.target))
        return answers


def _rngs(prompts: Sequence[_Prompt]) -> list[np.random.Generator]:
    """Seeded by the prompt, so that a word's votes do not depend on its neighbours'."""
    return [np.random.default_rng(zlib.crc32(each.text.encode())) for each in prompts]
