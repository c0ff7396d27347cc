"""The numbers that the ranker and the scorer read. Training and serving both get them here."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lsp_simplify.ranking.tallies import ANY, Tallies
from lsp_simplify.stages.evidence import ContextEvidence, LlmEvidence
from lsp_simplify.stages.lexicon import Lexicon, Spot
from lsp_simplify.stages.options import Option
from lsp_simplify.words import layout
from lsp_simplify.words.languages import LANGUAGES
from lsp_simplify.words.pack import Candidate

Floats = NDArray[np.floating]
SAMPLES = 10
_PROPOSED = Candidate(entry=0, prior=0.3, similarity=0.0, sources=0, place=0, in_senses=0)
_GRADES = np.eye(len(layout.GRADES))[:, 1:]
_SOURCE_BITS = np.array(
    [layout.THESAURUS, layout.RELATED, layout.PLAIN_LIST, layout.LABELLED, layout.OTHER_SENSE]
)


def lexicon_features(lexicon: Lexicon, spot: Spot, options: Sequence[Option]) -> Floats:
    """A row for each option."""
    rows = []
    for word, entry, _, share, grade, found, *_ in options:
        _, prior, similarity, sources, place, _ = found or _PROPOSED
        lemma = lexicon.pack.word(entry.lemma) or word
        rows.append(
            (
                sources,
                layout.GRADES.index(grade),
                prior,
                share,
                similarity,
                found is None,
                place == 1,
                1 / place if place else 0,
                word.zipf,
                word.zipf - lemma.zipf,
                spot.word.complexity - word.complexity,
                " " in word.text,
            )
        )
    table = np.array(rows)
    sources_column, grades = table[:, :2].astype(int).T
    prior_column, shares = table[:, 2:4].T
    tag = spot.readings[0].tag if spot.readings else ""
    following = lexicon.pack.word(spot.after[0].text) if spot.after else None
    noun_next = sum(r.prior for r in following.readings if r.tag[0] == "N") if following else 0
    about_spot = [
        noun_next * tag.startswith("N"),  # Half of a compound is seldom free to change.
        prior_column.max(),
        spot.word.zipf,
        " " in spot.word.text,
        *(tag.startswith(kind) for kind in ("N", "V", ("J", "A"), "R")),
        *lexicon.grammar.frame(spot.place),
    ]
    return np.column_stack(
        [
            table[:, 2:],
            np.log(shares + 0.02),
            sources_column[:, None] & _SOURCE_BITS > 0,
            _GRADES[grades],
            np.tile(about_spot, (len(rows), 1)),
        ]
    )


def agreement_features(spot: Spot, options: Sequence[Option]) -> Floats:
    """For the languages that share a ranker: which this is, and how each option's form fits."""
    language = [spot.lexicon.language == each for each in LANGUAGES if each != "en"]
    rows = [(o.safe, o.mends, o.tag not in (o.old_tags or [o.tag])) for o in options]
    return np.hstack([rows, np.tile([spot.word.complexity, *language], (len(rows), 1))])


def acceptance_features(spot: Spot, options: Sequence[Option], tallies: Tallies) -> Floats:
    """How each substitute, and the best of them, fared in other sentences; 0 if never judged."""
    lemma, tag = (spot.entry.lemma, spot.readings[0].tag) if spot.entry else ("", "")
    judged = tallies.of(lemma, tag)
    overall = _lean(*judged.get(ANY, (0, 0)))
    lemmas = [option.entry.lemma for option in options]
    return np.array(
        [(_lean(*judged.get(each, (0, 0))), each in judged, overall) for each in lemmas]
    )


def _lean(right: int, judged: int) -> float:
    return (2 * right - judged) / (judged + 2)


def context_features(options: Sequence[Option], evidence: ContextEvidence) -> Floats:
    fit = evidence["fit"]
    worst = np.min(list(fit.values()), axis=0)
    table = np.array([fit.get(option.word.text, worst) for option in options])
    passes = len(evidence["target"]) // 2
    chances, own = table[:, :passes], evidence["target"][:passes]
    about_spot = np.tile(evidence["target"], (len(options), 1))
    return np.column_stack(
        [table, chances - chances.max(0), np.clip(chances - own, -6, 3), about_spot]
    )


def llm_features(spot: Spot, options: Sequence[Option], evidence: LlmEvidence) -> Floats:
    """The share of votes, and for what got any: that fact, LaBSE similarity and simplicity."""
    rows = []
    for option in options:
        votes = evidence["votes"].get(option.word.text, 0)
        stored = (option.candidate or _PROPOSED).similarity
        similarity = evidence["similarity"].get(option.word.text, stored)
        gain = spot.word.complexity - option.word.complexity
        rows.append([votes / SAMPLES, 1, similarity, gain] if votes else [0, 0, 0, 0])
    return np.array(rows, float)


def score_features(spot: Spot, context: ContextEvidence | None) -> list[float]:
    word = spot.word
    acronym = spot.is_name and spot.text[1:] != spot.text[1:].lower() and not spot.in_title
    known = [1, word.complexity, spot.is_name and not spot.in_title, acronym]
    return [*known, context["complexity"]] if context else known
