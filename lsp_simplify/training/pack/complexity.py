"""A complexity score and a CEFR level for every word, with no sentence to go by."""

import math
import re
from collections.abc import Sequence

import lightgbm
import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

from lsp_simplify.training import corpora
from lsp_simplify.training.pack.lexicon import Lexicon, Priors, usual_reading
from lsp_simplify.training.pack.vectors import Vectors
from lsp_simplify.training.pack.wordnet_lexicon import WordnetLexicon
from lsp_simplify.words import layout
from lsp_simplify.words.pack import LONGEST_COUNTED, phrase_complexity

Floats = NDArray[np.floating]
_TRUST = {"n": 0.9, "x": 0.0}
# Columns: written frequency of form and family, length, subtitles, channels, and the three lists.
_STEADY = [0, 2, 3, 9, 17, -8, -5, -2]


class Scores:
    def __init__(self, lexicon: Lexicon, words: list[str], scores: Floats) -> None:
        self._main, self._scores = lexicon.main, scores
        self._row = {word: row for row, word in enumerate(words)}
        bands = np.array([round(lexicon.zipf(word)) for word in words])
        self.unknown = round(float(scores[bands == bands.min()].mean()), 3), 0.0
        """For a word that the pack lacks: a constant, and what each letter adds."""

    def complexity(self, text: str) -> float:
        words = self._main(text).split(" ")
        rows = [self._row.get(word) for word in words]
        unknown = self.unknown[0] + self.unknown[1] * min(len(text), LONGEST_COUNTED)
        return phrase_complexity([unknown if r is None else float(self._scores[r]) for r in rows])

    def cefr(self, text: str) -> tuple[int, bool]:
        """The level's index in `layout.CEFR` (0 for none), and whether it is an estimate."""
        return 0, False


class RatedScores(Scores):
    """Fitted to readers' ratings."""

    def __init__(self, lexicon: WordnetLexicon, priors: Priors, vectors: Vectors) -> None:
        self._lexicon, sources = lexicon, lexicon.sources
        words = [w for w in lexicon.words if " " not in w and lexicon.main(w) == w]
        lemmas = [usual_reading(word, priors)[0] for word in words]
        self._row = {word: row for row, word in enumerate(words)}
        meaning = PCA(min(256, len(words)), random_state=0).fit_transform(vectors.of(lemmas))
        counted = self._counted(words, lemmas, priors)

        # Rated word lists cover few words. Their ratings, as predicted for all, are features.
        lists = sources.cefr(), corpora.word_ratings(sources.data), sources.labelled_difficulty()
        pairs = list(zip(words, lemmas, strict=True))
        rated = [np.array([each.get(w, each.get(m, np.nan)) for w, m in pairs]) for each in lists]
        inputs = np.hstack([counted, meaning * 3])
        _, groups = np.unique(lemmas, return_inverse=True)
        guesses = [guess_all(inputs, known, groups) for known in rated]
        self._estimated = np.isnan(rated[0])
        self._cefr = np.where(self._estimated, guesses[0].round().clip(1, 6), rated[0])
        listed = [
            column
            for known, guess in zip(rated, guesses, strict=True)
            for column in (guess, np.where(np.isnan(known), guess, known), np.isnan(known))
        ]
        features = np.hstack([counted, _standard(np.column_stack(listed))])
        close, steady = self._fit(features, meaning)
        # CompLex rates only nouns. The further a word is from those, the less its detail holds.
        trust = np.array([_TRUST.get(usual_reading(word, priors)[1], 0.5) for word in words])
        super().__init__(lexicon, words, (trust * close + (1 - trust) * steady).clip(0, 1))

    def cefr(self, text: str) -> tuple[int, bool]:
        row = self._row.get(self._lexicon.main(text))
        return (0, False) if row is None else (int(self._cefr[row]), bool(self._estimated[row]))

    def _counted(self, words: Sequence[str], lemmas: Sequence[str], priors: Priors) -> Floats:
        lexicon = self._lexicon
        spoken, subtitles = lexicon.sources.spoken_counts(), lexicon.sources.subtitle_counts()
        unspoken = [0] * len(next(iter(spoken.values())))
        syllable = re.compile(f"[{lexicon.recipe['spelling']['vowels']}]+")
        rows = []
        for word, lemma in zip(words, lemmas, strict=True):
            readings = [each for each, _, _ in priors.get(word, ())]
            family = {word} | {f[0] for each in readings for f in each.forms.values()}
            counts = [
                subtitles.get(word, 0),
                sum(subtitles.get(form, 0) for form in family),
                sum(len(each.senses) for each in set(readings)),
                sum(lexicon.wordnet.uses[each.text, each.pos] for each in set(readings)),
                *spoken.get(word, unspoken)[:3],
                *map(sum, zip(*(spoken.get(form, unspoken) for form in family), strict=True)),
            ]
            flags = lexicon.flags(word)
            rows.append(
                [
                    lexicon.zipf(word),
                    lexicon.zipf(lemma),
                    max(lexicon.zipf(form) for form in family),
                    len(lemma),
                    len(syllable.findall(lemma)),
                    word != lemma,
                    bool(flags & layout.IN_DICTIONARY),
                    bool(flags & layout.ALSO_A_NAME),
                    *map(math.log1p, counts),
                ]
            )
        return _standard(np.array(rows, np.float32))

    def _fit(self, features: Floats, meaning: Floats) -> tuple[Floats, Floats]:
        """Two fits to CompLex: boosted trees with a kernel regression, and a plain line."""
        rated: dict[int, list[float]] = {}
        for row in corpora.complex_rows(self._lexicon.sources.data, "train"):
            index = self._row.get(self._lexicon.main(row.word.lower()))
            if index is not None and not row.held_out:
                rated.setdefault(index, []).append(row.complexity)
        rows = list(rated)
        target = np.array([np.mean(each) for each in rated.values()])
        weight = np.sqrt([len(each) for each in rated.values()])
        both = np.hstack([features, meaning * 6])
        kernel = make_pipeline(
            Nystroem(gamma=0.004, n_components=min(len(rows), 2000), random_state=0), Ridge(0.7)
        ).fit(both[rows], target, ridge__sample_weight=weight)
        trees = lightgbm.train(
            {
                "learning_rate": 0.02,
                "num_leaves": 10,
                "feature_fraction": 0.3,
                "min_data_in_leaf": 15,
                "extra_trees": True,
                "deterministic": True,
                "num_threads": 1,
                "verbose": -1,
            },
            lightgbm.Dataset(features[rows], target, weight=weight),
            600,
        )
        smooth = np.concatenate([kernel.predict(part) for part in np.array_split(both, 20)])
        plain = features[:, _STEADY]
        line = Ridge(100).fit(plain[rows], target, sample_weight=weight)
        return (smooth + trees.predict(features)) / 2, line.predict(plain)


def _standard(columns: Floats) -> Floats:
    scaled: Floats = (columns - columns.mean(0)) / (columns.std(0) + 1e-6)
    return scaled.astype(np.float32)


def guess_all(inputs: Floats, known: Floats, groups: NDArray[np.intp]) -> Floats:
    """Predictions of `known` for every row, none made by a model that saw that row's lemma."""
    guess = np.zeros(len(inputs))
    for _, fold in KFold(5, shuffle=True, random_state=0).split(np.arange(groups.max() + 1)):
        inside = np.isin(groups, fold)
        train = ~inside & ~np.isnan(known)
        guess[inside] = Ridge(10).fit(inputs[train], known[train]).predict(inputs[inside])
    return guess
