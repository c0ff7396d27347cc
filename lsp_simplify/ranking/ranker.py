"""Turns the evidence about a spot into its complexity and its substitutes, best first."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lsp_simplify.ranking import features
from lsp_simplify.ranking.features import Floats
from lsp_simplify.ranking.tallies import load_tallies
from lsp_simplify.ranking.weights import (
    OTHER_LANGUAGES,
    Calibration,
    Calibrations,
    Weights,
    load_weights,
)
from lsp_simplify.stages.evidence import Evidence, Query
from lsp_simplify.stages.lexicon import Spot
from lsp_simplify.stages.options import Option, options_for
from lsp_simplify.words.pack import is_clearly_simpler

# What only an LLM proposed starts here: last in rank, and with these log-odds of being right.
_UNSEEN_ODDS = -2.0


class Ranked(NamedTuple):
    option: Option
    confidence: float
    """The estimated chance that it keeps meaning and grammar; 0 unless it is safe, and simpler."""


class Assessment(NamedTuple):
    complexity: float
    ranked: list[Ranked]
    stage: str
    """The last stage that had answered."""
    excess: float = 0.0
    """How far the complexity is above what is hard for general readers of its language."""
    cautious: bool = False
    """As its language's grammar is."""


def query_for(spot: Spot, substitutes: bool = True) -> Query:
    options = [option.word.text for option in options_for(spot)] if substitutes else None
    return Query(spot.sentence, spot.start, spot.end, options, spot.lexicon.language)


def network_inputs(spot: Spot, evidence: Evidence) -> tuple[list[Option], Floats]:
    """The options known before any LLM speaks, and a row of features for each."""
    lexicon = spot.lexicon
    options = options_for(spot, list(evidence.context["fit"]) if evidence.context else ())
    if not options:
        return [], np.empty((0, 0))
    inputs = [
        features.lexicon_features(lexicon, spot, options),
        *(features.acceptance_features(spot, options, t) for t in load_tallies(lexicon.language)),
    ]
    if lexicon.grammar.cautious:
        inputs.append(features.agreement_features(spot, options))
    if evidence.context:
        inputs.append(features.context_features(options, evidence.context))
    return options, np.hstack(inputs)


class Ranker:
    """For every language. It takes a function that gives a language's weights."""

    def __init__(self, weights: Callable[[str], Weights] = load_weights) -> None:
        self.weights = weights
        self.calibrations: Calibrations = {}

    def assess(self, spot: Spot, evidence: Evidence) -> Assessment:
        options, outputs = self.outputs(spot, evidence)
        if evidence.llm and options:
            calibration = self._calibration(spot, evidence)
            votes = features.llm_features(spot, options, evidence.llm)
            outputs += votes @ np.array([calibration.rank, calibration.confidence]).T
        simpler = [each.safe and is_clearly_simpler(each.word, spot.word) for each in options]
        confidences = (simpler / (1 + np.exp(-outputs[:, 1]))).tolist()
        order = np.argsort(-outputs[:, 0], kind="stable").tolist()
        ranked = [Ranked(options[index], confidences[index]) for index in order]
        stage = "llm" if evidence.llm else evidence.before_llm
        complexity = self.complexity(spot, evidence)
        excess = complexity - self.weights(spot.lexicon.language).levels["general"]
        return Assessment(complexity, ranked, stage, excess, spot.lexicon.grammar.cautious)

    def complexity(self, spot: Spot, evidence: Evidence) -> float:
        scorer = self.weights(spot.lexicon.language).scorers[evidence.before_llm]
        inputs = features.score_features(spot, evidence.context)
        score = sum(weight * value for weight, value in zip(scorer, inputs, strict=True))
        if evidence.llm:
            constant, own, llm = self._calibration(spot, evidence).score
            score = constant + own * score + llm * evidence.llm["score"]
        return min(max(score, 0.0), 1.0)

    def outputs(self, spot: Spot, evidence: Evidence) -> tuple[list[Option], Floats]:
        """Every option, with its rank score and log-odds before the LLM's votes are counted."""
        options, inputs = network_inputs(spot, evidence)
        network = self.weights(spot.lexicon.language).networks[evidence.before_llm]
        outputs = network(inputs) if options else np.empty((0, 2))
        if evidence.llm:
            known = {option.word.text for option in options}
            voted = options_for(spot, list(evidence.llm["votes"]))
            new = [option for option in voted if option.word.text not in known]
            last = outputs[:, 0].min() if options else 0.0
            options += new
            outputs = np.vstack([outputs, np.tile([last, _UNSEEN_ODDS], (len(new), 1))])
        return options, outputs

    def _calibration(self, spot: Spot, evidence: Evidence) -> Calibration:
        english = spot.lexicon.language == "en"
        return self.calibrations[evidence.before_llm if english else OTHER_LANGUAGES]
