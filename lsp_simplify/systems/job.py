"""What a system is asked, and with which models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lsp_simplify.errors import SimplifyError
from lsp_simplify.evaluation.predictions import MOST_SUBSTITUTES, Answer
from lsp_simplify.settings import Settings
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.store.catalogue import MODELS, Progress
from lsp_simplify.words.languages import LANGUAGES
from lsp_simplify.words.tokens import fold

Candidates = list[list[str]]
"""For each spot, lower-case words."""


class Member(NamedTuple):
    """An encoder: a folder or a name on the hub, and its language if it has only one."""

    name: str
    language: str | None = None

    @property
    def languages(self) -> list[str]:
        return [self.language] if self.language else list(LANGUAGES)

    @property
    def version(self) -> list[int]:
        """Changes when a folder's files do."""
        return sorted(file.stat().st_mtime_ns for file in Path(self.name).glob("*"))


ENCODERS = (
    Member(MODELS["context"].source.repo, "en"),
    Member(MODELS["multilingual"].source.repo),
    Member("google-bert/bert-base-multilingual-cased"),
)


@dataclass(frozen=True)
class Job:
    """The fields from `sort` on are named after their options."""

    spots: Sequence[Spot]
    task: str
    settings: Settings
    progress: Progress
    sort: str = ""
    vocabulary: int = 20_000
    encoder: Sequence[Member] = ENCODERS
    train_rows: int = 2000
    data: Path | None = None
    also: Sequence[Settings] = ()
    shots: int = 0

    @property
    def llms(self) -> list[Settings]:
        """Only those that were named."""
        return [each for each in (self.settings, *self.also) if each.model or each.endpoint]

    def shares(self, most: int | None = None) -> dict[Member, list[int]]:
        """Which spots each encoder answers. A spot gets at most `most`, its language's first."""
        members = sorted(dict.fromkeys(self.encoder), key=lambda member: not member.language)
        shares: dict[Member, list[int]] = {}
        for index, spot in enumerate(self.spots):
            language = spot.lexicon.language
            able = [member for member in members if language in member.languages]
            if not able:
                raise SimplifyError(f"no --encoder reads {LANGUAGES[language]}")
            for member in able[:most]:
                shares.setdefault(member, []).append(index)
        return shares

    def answers(self, candidates: Candidates) -> list[Answer]:
        return [Answer(0.0, _written(*each)) for each in zip(self.spots, candidates, strict=True)]


def merged(*sources: Candidates) -> Candidates:
    return [
        list(dict.fromkeys(word for words in lists for word in words))
        for lists in zip(*sources, strict=True)
    ]


def by_frequency(spots: Sequence[Spot], candidates: Candidates) -> Candidates:
    return [
        [word for _, word in sorted(_zipfs(spot, words), key=lambda pair: -pair[0])]
        for spot, words in zip(spots, candidates, strict=True)
    ]


def _zipfs(spot: Spot, words: Iterable[str]) -> list[tuple[float, str]]:
    pack = spot.lexicon.pack
    return [((pack.word(fold(word)) or pack.guess(word)).zipf, word) for word in words]


def _written(spot: Spot, words: Iterable[str]) -> list[str]:
    others = [word for word in words if fold(word) != spot.word.text][:MOST_SUBSTITUTES]
    if spot.lexicon.grammar.capital_nouns and spot.text.istitle():
        return [word if " " in word else word.capitalize() for word in others]
    return others
