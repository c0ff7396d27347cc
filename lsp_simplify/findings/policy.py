"""What is worth a flag: hard for this reader, not one of the document's terms, and fixable."""

from collections.abc import Mapping

from lsp_simplify.ranking.ranker import Assessment, Ranked
from lsp_simplify.settings import LEVELS
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.words import layout

MOST_SUBSTITUTES = 5
# The first substitute must be this likely to be right, and any other this likely.
FIRST_CONFIDENCE = {"learner": 0.55, "general": 0.7, "expert": 0.7}
TERM_CAUTION = 0.17
OTHER_CONFIDENCE = 0.45
# The models are asked about words that miss a flag by no more than this.
SHORTLIST_COMPLEXITY_MARGIN = 0.02
SHORTLIST_CONFIDENCE = 0.3


def is_hard(spot: Spot, complexity: float, level: str, thresholds: Mapping[str, float]) -> bool:
    """Padding counts as hard one level further up than its score says."""
    if not (spot.word.flags & layout.WORDY and spot.grade == "sure"):
        return complexity >= thresholds[level]
    if level == "learner" or (level == "general" and " " in spot.word.text):
        return True
    return complexity >= thresholds[LEVELS[LEVELS.index(level) - 1]]


def is_term(spot: Spot, uses: int, words: int) -> bool:
    """Whether a document of this length uses the word so often that it must mean to."""
    if spot.grade == "sure":
        return False
    return uses >= (2 if spot.grade == "term" else 3) + words // 40_000


def offered(assessment: Assessment, level: str) -> list[Ranked]:
    """The substitutes that make the confidence cut, in the ranker's order."""
    ranked = plausible(assessment)
    if not ranked:
        return []
    # Whether a word is a term of art here is what the evidence is worst at telling.
    least = FIRST_CONFIDENCE[level] + TERM_CAUTION * (ranked[0].option.grade == "term")
    return ranked if ranked[0].confidence >= least else []


def plausible(assessment: Assessment) -> list[Ranked]:
    """What hover lists, even where no substitute is sure enough for a flag."""
    ranked = assessment.ranked[: 2 * MOST_SUBSTITUTES]
    return [each for each in ranked if each.confidence >= OTHER_CONFIDENCE][:MOST_SUBSTITUTES]
