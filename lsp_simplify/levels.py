"""Reader levels: the three that are built in, and those that users fit to their readers."""

from collections.abc import Mapping
from typing import NamedTuple

LEVELS = ("learner", "general", "expert")


class Level(NamedTuple):
    name: str
    base: str
    """The built-in level whose rules it follows."""
    shift: float = 0.0
    """Added to the complexity at which a word is hard at `base`."""

    def threshold(self, thresholds: Mapping[str, float]) -> float:
        return thresholds[self.base] + self.shift


def level_names() -> tuple[str, ...]:
    return LEVELS


def level_named(name: str) -> Level:
    return Level(name, name)
