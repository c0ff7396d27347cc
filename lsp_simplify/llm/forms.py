"""The two forms in which a local model is asked: our tags, or examples in its own template."""

from typing import Protocol

from lsp_simplify.llm import fewshot, prompt
from lsp_simplify.llm.chat import Question
from lsp_simplify.llm.runtime import Runtime
from lsp_simplify.llm.template import TEMPLATE_KEY, Template

_QUESTION, _REPLY = "QUESTIONGOESHERE", "REPLYGOESHERE"


class Form(Protocol):
    opening: str
    """What every prompt starts with."""
    analyses: bool

    def tokenize(self, text: str) -> list[int]: ...

    def score_prompt(self, question: Question, limit: int) -> str:
        """The text whose next token is the score, with `limit` characters of the sentence."""

    def shared_part(self, text: str) -> str:
        """The start of a score prompt that does not depend on the target."""

    def score_field(self, digit: str) -> str:
        """What follows a score prompt, up to where the alternatives start."""

    def listed(self, sample: str) -> str:
        """What the model wrote after that, as `prompt.parse_alternatives` expects it."""


class Tagged:
    opening = ""
    shared_part = staticmethod(prompt.shared_part)
    score_field = staticmethod(prompt.score_field)

    def __init__(self, runtime: Runtime, analyses: bool) -> None:
        self._runtime, self.analyses = runtime, analyses

    def tokenize(self, text: str) -> list[int]:
        return self._runtime.tokenize(text)

    def score_prompt(self, question: Question, limit: int) -> str:
        return prompt.score_prompt(question.sentence, question.target, limit)

    def listed(self, sample: str) -> str:
        return sample


class FewShot:
    """The reply is begun for the model, so that it cannot chat, or think aloud, first."""

    analyses = False
    score_field = staticmethod(fewshot.score_field)
    listed = staticmethod(fewshot.listed)

    def __init__(self, runtime: Runtime) -> None:
        self._template = Template(runtime)
        chat = [*fewshot.messages(_QUESTION), {"role": "assistant", "content": _REPLY}]
        text, found, _ = self._template.render(chat, reply=False).partition(_REPLY)
        if not found or text.count(_QUESTION) != 1:
            raise runtime.unusable("has a chat template that leaves out messages")
        self.opening, self._closing = text.split(_QUESTION)

    def tokenize(self, text: str) -> list[int]:
        return self._template.tokenize(text)

    def score_prompt(self, question: Question, limit: int) -> str:
        return f"{self.opening}{fewshot.ask(question, limit)}{self._closing}{fewshot.SCORE}"

    def shared_part(self, text: str) -> str:
        return "".join(text.rpartition(fewshot.WORD)[:2])


def form_for(runtime: Runtime) -> Form:
    """A model with no chat template can only be given text to continue."""
    metadata = runtime.metadata(prompt.TUNING_KEY, "general.name", TEMPLATE_KEY)
    tuning = prompt.tuning_of(metadata)
    if tuning is prompt.Tuning.NONE and TEMPLATE_KEY in metadata:
        return FewShot(runtime)
    return Tagged(runtime, analyses=tuning is prompt.Tuning.ANALYSIS)
