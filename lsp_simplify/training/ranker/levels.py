"""The complexity at which a word is hard for each reader level."""

from typing import Any

import numpy as np

from lsp_simplify import paths
from lsp_simplify.levels import LEVELS
from lsp_simplify.ranking.features import Floats
from lsp_simplify.ranking.weights import load_weights
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.training.rows import read_rated
from lsp_simplify.words import layout
from lsp_simplify.words.pack import load_pack


def fit_levels(recipe: dict[str, Any], language: str, scorer: list[float]) -> dict[str, float]:
    if "known_up_to" in recipe:
        return _by_cefr(recipe["known_up_to"], language, scorer)
    english = load_weights("en")
    theirs, ours = (
        _content_scores("en", english.scorers["lexicon"]),
        _content_scores(language, scorer),
    )
    shares = {level: np.mean(theirs < cut) for level, cut in english.levels.items()}
    return {level: round(float(np.quantile(ours, share)), 3) for level, share in shares.items()}


def _by_cefr(known_up_to: dict[str, str], language: str, scorer: list[float]) -> dict[str, float]:
    listed = load_pack(language).cefr_listed()
    cefr = np.array([layout.CEFR.index(word.cefr) for word in listed])
    scores = scorer[0] + scorer[1] * np.array([word.complexity for word in listed])
    cuts = np.arange(0.1, 0.6, 0.005)
    levels = {}
    for level in LEVELS:
        known = cefr <= layout.CEFR.index(known_up_to[level])
        errors = [np.mean(scores[known] >= cut) + np.mean(scores[~known] < cut) for cut in cuts]
        levels[level] = round(float(cuts[np.argmin(errors)]), 3)
    return levels


def _content_scores(language: str, scorer: list[float]) -> Floats:
    """Of the rows' nouns, verbs, adjectives and adverbs: languages differ in their small words."""
    lexicon = load_lexicon(language)
    sentences = {row.sentence for row in read_rated(paths.SHIPPED / language / "rows.tsv")}
    words = (lexicon.pack.word(t.text) for each in sentences for t in lexicon.tokenize(each))
    found = [w.complexity for w in words if w and w.readings and w.readings[0].tag != "X"]
    return np.array([scorer[0] + scorer[1] * each for each in found])
