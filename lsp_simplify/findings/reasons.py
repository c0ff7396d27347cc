"""The evidence for a substitute, and the sense that a word is used in, in words."""

from functools import lru_cache

from lsp_simplify.ranking.features import SAMPLES
from lsp_simplify.ranking.ranker import Assessment
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.stages.lexicon import Lexicon, Spot
from lsp_simplify.stages.options import Option
from lsp_simplify.words import layout

_SOURCES = {
    layout.PLAIN_LIST: "plain-language list",
    layout.THESAURUS: "thesaurus",
    layout.LABELLED: "built-in list",
}
_GOOD_FITS = 5


def reasons(option: Option, evidence: Evidence) -> tuple[str, ...]:
    text, candidate = option.word.text, option.candidate
    found = [name for bit, name in _SOURCES.items() if candidate and candidate.sources & bit]
    similarity = candidate.similarity if candidate else None
    if evidence.llm:
        similarity = evidence.llm["similarity"].get(text, similarity)
    if similarity is not None:
        found.append(f"LaBSE {similarity:.2f}")
    fit = evidence.context["fit"] if evidence.context else {}
    if text in fit and sum(other[1] > fit[text][1] for other in fit.values()) < _GOOD_FITS:
        found.append("fits this sentence")
    if evidence.llm and (votes := evidence.llm["votes"].get(text)):
        found.append(f"{votes} of {SAMPLES} votes")
    return tuple(found)


def definition(spot: Spot, assessment: Assessment) -> str:
    """The sense that the best substitutes and the sentence point to; else the commonest."""
    lexicon = spot.lexicon
    definitions = lexicon.pack.definitions(spot.readings[0].entry) if spot.readings else []
    context = _content_words(lexicon, spot.sentence) - {spot.word.text}

    def support(sense: int) -> float:
        shared = sum(
            each.confidence / rank
            for rank, each in enumerate(assessment.ranked[:5], 1)
            if each.option.candidate and each.option.candidate.in_senses >> sense & 1
        )
        return (
            shared + 0.4 * len(context & _content_words(lexicon, definitions[sense])) - 0.1 * sense
        )

    return definitions[max(range(len(definitions)), key=support)] if definitions else ""


@lru_cache(maxsize=4096)  # A report asks about the same definitions again and again.
def _content_words(lexicon: Lexicon, text: str) -> set[str]:
    words = (lexicon.pack.word(token.text) for token in lexicon.tokenize(text))
    return {word.text for word in words if word and word.zipf < 5.3}
