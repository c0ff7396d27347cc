"""What is worth a flag: hard for this reader, not one of the document's terms, and fixable."""

from collections.abc import Mapping, Sequence

from lsp_simplify.levels import LEVELS, Level
from lsp_simplify.ranking.ranker import Assessment, Ranked
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.words import layout

MOST_SUBSTITUTES = 5
# How likely the first substitute must be to be right, for a word that is only just hard and for a
# very hard one. The harder the word, the more a flag is worth even if its fix needs a second look.
_CONFIDENCE = {"learner": (0.4, 0.2), "general": (0.65, 0.35), "expert": (0.65, 0.35)}
# Outside English no swap has been counted in real text, so for all but sure words it takes more.
_CAUTIOUS = {"learner": (0.7, 0.6), "general": (0.8, 0.75), "expert": (0.8, 0.75)}
_JUST_HARD, _VERY_HARD = -0.005, 0.095  # As `Assessment.excess`.
# Whether a word is a term of art here is what the evidence is worst at telling.
_TERM_CAUTION = 0.1
_OTHER_CONFIDENCE = 0.35
_SPECIALIST_REPEATS = 10
# The models are asked about words that miss a flag by no more than this.
SHORTLIST_COMPLEXITY_MARGIN = 0.02
_SHORTLIST_CONFIDENCE = 0.08


def is_hard(spot: Spot, complexity: float, level: Level, thresholds: Mapping[str, float]) -> bool:
    """Padding counts as hard one level further up than its score says."""
    if spot.word.flags & layout.WORDY and spot.grade == "sure":
        if level.base == "learner" or (level.base == "general" and " " in spot.word.text):
            return True
        level = level._replace(base=LEVELS[LEVELS.index(level.base) - 1])
    return complexity >= level.threshold(thresholds)


def is_term(spot: Spot, uses: int, words: int, specialist: bool = False) -> bool:
    """Whether a document of this length uses the word so often that it must mean to."""
    if spot.grade == "term":
        return specialist or uses >= 2
    return spot.grade != "sure" and uses >= 3 + words // 40_000


def is_specialist(terms: Sequence[str]) -> bool:
    """Given each use of a word that is often a term of art: does the document lean on them?"""
    return len(terms) - len(set(terms)) >= _SPECIALIST_REPEATS


def is_promising(assessment: Assessment) -> bool:
    return any(each.confidence >= _SHORTLIST_CONFIDENCE for each in assessment.ranked)


def offered(assessment: Assessment, level: Level) -> list[Ranked]:
    """The substitutes that make the confidence cut, in the ranker's order."""
    best = plausible(assessment)[:1] if assessment.cautious else []
    doubtful = any(each.option.grade != "sure" for each in best)
    most, least = (_CAUTIOUS if doubtful else _CONFIDENCE)[level.base]
    hardness = (assessment.excess - _JUST_HARD) / (_VERY_HARD - _JUST_HARD)
    needed = most - (most - least) * min(max(hardness, 0), 1)
    ranked = plausible(assessment, min(needed, _OTHER_CONFIDENCE))
    if ranked and ranked[0].option.grade == "term":
        needed += _TERM_CAUTION
    return ranked if ranked and ranked[0].confidence >= needed else []


def plausible(assessment: Assessment, least: float = _OTHER_CONFIDENCE) -> list[Ranked]:
    """What hover lists where no substitute is sure enough for a flag."""
    ranked = assessment.ranked[: 2 * MOST_SUBSTITUTES]
    return [each for each in ranked if each.confidence >= least][:MOST_SUBSTITUTES]
