"""The steps that fit a language's ranker, scorer and levels, in order."""

import os
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from lsp_simplify import paths
from lsp_simplify.context import open_encoder
from lsp_simplify.context.model import OWN_STATE
from lsp_simplify.ranking.features import Floats, score_features
from lsp_simplify.ranking.ranker import network_inputs, query_for
from lsp_simplify.ranking.weights import save_weights
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.store.catalogue import Progress, context_model
from lsp_simplify.store.install import pull
from lsp_simplify.training.ranker import network
from lsp_simplify.training.ranker.examples import Example, load_examples
from lsp_simplify.training.ranker.levels import fit_levels
from lsp_simplify.training.ranker.states import encoder_states

_MIXES = ("lexicon", "context")
_CHUNK = 64


def train(recipe_path: Path, data: Path, progress: Progress) -> Path:
    progress("Reading the labelled rows", None)
    examples = load_examples(recipe_path, data)
    ratings, substitutions = examples.ratings(), examples.substitutions()
    language = examples.languages[0]
    encoder = open_encoder(pull(context_model(language), progress), language, os.cpu_count() or 1)
    queries = [query_for(each.case.spot, bool(each.votes)) for each in ratings]
    queries += [query_for(each.case.spot) for each in substitutions]
    states = encoder_states(encoder, queries, progress)

    progress("Fitting the scorer", None)
    head = _fit_head(ratings, states[: len(ratings)])
    everything = [*ratings, *substitutions]
    for start in range(0, len(everything), _CHUNK):
        part = slice(start, start + _CHUNK)
        answers = encoder.read(queries[part], states[part], head)
        for example, answer in zip(everything[part], answers, strict=True):
            example.case.learn("context", answer)
    scorers = {mix: _fit_scorer([each for each in ratings if each.held_out], mix) for mix in _MIXES}

    networks = {}
    for mix in _MIXES:
        progress(f"Fitting the ranker for the {mix} stage", None)
        rows = [
            network.Row(each, *network_inputs(each.case.spot, _evidence(each, mix)))
            for each in substitutions
            if not each.held_out
        ]
        networks[mix] = network.fit([row for row in rows if row.options])

    folder = recipe_path.parent
    np.save(folder / paths.HEAD_FILE, head)
    levels = {
        each: fit_levels(examples.recipe, each, scorers["lexicon"]) for each in examples.languages
    }
    save_weights(folder, networks, scorers, levels)
    return folder


def _evidence(example: Example, mix: str) -> Evidence:
    return example.case.evidence if mix == "context" else Evidence()


def _fit_head(ratings: list[Example], states: Floats) -> Floats:
    """What the word's state in its sentence adds to the pack's score."""
    train = [index for index, each in enumerate(ratings) if not each.held_out]
    errors = [ratings[i].complexity - ratings[i].case.spot.word.complexity for i in train]
    inputs = states[train, OWN_STATE]
    spread = inputs.std(0)
    ridge = Ridge(10_000).fit(inputs / spread, errors)
    return np.array([ridge.intercept_, *ridge.coef_ / spread], np.float32)


def _fit_scorer(held_out: list[Example], mix: str) -> list[float]:
    """Least squares on rows that no scorer has seen. This weighs each by what it adds to the
    others, where weighing by its own correlation would count shared evidence twice."""
    inputs = [score_features(each.case.spot, _evidence(each, mix).context) for each in held_out]
    target = [each.complexity for each in held_out]
    return [round(w, 5) for w in np.linalg.lstsq(np.array(inputs, float), target)[0].tolist()]
