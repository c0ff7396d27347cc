"""What the model stages are asked, and what they answer. All of it travels as JSON."""

from dataclasses import dataclass
from typing import NamedTuple, TypedDict


class Query(NamedTuple):
    sentence: str
    start: int
    end: int
    candidates: list[str] | None
    """None asks for the complexity alone."""
    language: str = "en"


class ContextEvidence(TypedDict):
    complexity: float
    target: list[float]
    """The word's own log-probability in each pass, then each pass's entropy."""
    fit: dict[str, list[float]]
    """For the candidates and the model's own best words: the log-probability in each pass, the
    cosine with the word in the model's embeddings, and the number of pieces."""


class LlmEvidence(TypedDict):
    score: float
    votes: dict[str, int]
    similarity: dict[str, float]
    """LaBSE cosine with the word, for all that got a vote."""


@dataclass
class Evidence:
    """What has arrived so far. The fields are named after their stages."""

    context: ContextEvidence | None = None
    llm: LlmEvidence | None = None

    @property
    def before_llm(self) -> str:
        return "context" if self.context else "lexicon"
