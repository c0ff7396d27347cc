"""What an endpoint and a local model have in common. This needs neither's library."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from lsp_simplify.llm import prompt

Messages = Sequence[Mapping[str, str]]
"""Each has a `role` and a `content`. Some models, Mistral among them, have no `system` role."""

SAMPLES = 10
TEMPERATURE = 0.7
SAMPLE_TOKENS = 24
_NO_SQUARE_BRACKETS = str.maketrans("[]", "()")


class Chat(Protocol):
    def chat(
        self, messages: Messages, *, n: int = 1, temperature: float = 0.7, max_tokens: int = 256
    ) -> list[str]:
        """Exactly `n` replies, of which any may be empty."""


class Question(NamedTuple):
    """About one word."""

    sentence: str
    target: str
    language: str = "en"
    wants_votes: bool = True


class Answer(NamedTuple):
    score: float
    """The complexity, from 0 to 1."""
    votes: dict[str, int]
    """How many of the samples offer each alternative, most votes first."""


def inert(text: str) -> str:
    """A user's text on one line, with no way to write `<|im_end|>`, `[INST]` or the like."""
    return prompt.inert(text).translate(_NO_SQUARE_BRACKETS)


def count_votes(samples: Iterable[str], target: str) -> dict[str, int]:
    votes = Counter(word for sample in samples for word in prompt.parse_alternatives(sample))
    del votes[target.strip().lower()]
    return dict(votes.most_common())
