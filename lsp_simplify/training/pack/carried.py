"""Complexity where no readers have rated it: carried from English, and model-labelled."""

import math
from statistics import linear_regression

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale

from lsp_simplify import paths
from lsp_simplify.training.pack.complexity import Floats, Scores, guess_all
from lsp_simplify.training.pack.inflected_lexicon import InflectedLexicon
from lsp_simplify.training.pack.lexicon import Lemma, Priors
from lsp_simplify.training.pack.vectors import Vectors
from lsp_simplify.training.rows import read_rated
from lsp_simplify.words.pack import LONGEST_COUNTED, Word, load_pack
from lsp_simplify.words.tokens import fold

# The labels are a model's, and the English scores go back to people, so neither decides alone.
_CARRIED_SHARE = 0.4


def english_words(count: int) -> list[Word]:
    """Lemmas of every frequency, whose scores the English pack learned from CompLex."""
    pack = load_pack("en")
    words = (word for text in pack.commonest(1 << 20) if (word := pack.word(text)))
    lemmas = [w for w in words if w.text.isalpha() and w.readings]
    lemmas = [w for w in lemmas if pack.entry(w.readings[0].entry).lemma == w.text]
    return lemmas[:: max(len(lemmas) // count, 1)]


class CarriedScores(Scores):
    def __init__(
        self, lexicon: InflectedLexicon, priors: Priors, vectors: Vectors, english: list[Word]
    ) -> None:
        words = [word for word in lexicon.words if " " not in word]
        usual = [
            max(priors[word], key=lambda reading: reading[2])[0]
            if word in priors
            else Lemma(word, "", {}, [], lexicon.zipf(word))
            for word in words
        ]
        lemmas = list(dict.fromkeys(usual))
        number = {lemma: index for index, lemma in enumerate(lemmas)}
        own = np.array([number[lemma] for lemma in usual])
        meaning = np.zeros((len(lemmas), vectors.of([english[0].text]).shape[1]), np.float32)
        embedded = [index for index, lemma in enumerate(lemmas) if lemma.pos]
        meaning[embedded] = vectors.of([lemmas[index].text for index in embedded])
        counted = _counted(lexicon, lemmas)
        # The words with no substitutes are rated apart, from 1 to 9.
        others = {word: (n + 1) / 2 for word, n in lexicon.sources.labelled_difficulty().items()}
        known = np.array([lexicon.difficulty.get(m) or others.get(m.text, np.nan) for m in lemmas])
        guess = guess_all(np.hstack([counted, meaning * 3]), known, np.arange(len(lemmas)))
        rated = np.column_stack([guess, np.where(np.isnan(known), guess, known), np.isnan(known)])

        form_zipf = np.array([lexicon.zipf(word) for word in words])
        written, spoken = np.array([(m.zipf, lexicon.spoken_zipf(m)) for m in lemmas])[own].T
        zipf = (form_zipf + written + spoken) / 3
        carried = _carried(english, vectors, zipf, meaning, lemmas, own)
        features = scale(np.column_stack([counted[own], rated[own], form_zipf, carried]))
        row = {word: index for index, word in enumerate(words)}
        rows = [r for r in read_rated(lexicon.sources.labelled_path("rows")) if not r.held_out]
        found = [(row[fold(r.word)], r.score) for r in rows if fold(r.word) in row]
        chosen, ratings = map(list, zip(*found, strict=True))
        labelled = Ridge(20).fit(features[chosen], ratings).predict(features)
        parts = [(x - x[chosen].mean()) / x[chosen].std() for x in (carried, labelled)]
        mixed = _CARRIED_SHARE * parts[0] + (1 - _CARRIED_SHARE) * parts[1]
        mean, spread = english_scale()
        scores = (mean + spread * mixed / mixed[chosen].std()).clip(0.02, 1)
        super().__init__(lexicon, words, scores)
        as_score = np.polynomial.Polynomial.fit(ratings, scores[chosen], 1)
        missing = [(r.word, as_score(r.score)) for r in rows if fold(r.word) not in row]
        self.unknown = _by_length(missing, self.unknown[0])


def _by_length(missing: list[tuple[str, float]], rare: float) -> tuple[float, float]:
    """Fitted to the rated words that the pack lacks. With few of them, they score as rare ones."""
    points = [
        (min(len(word), LONGEST_COUNTED), score) for word, score in missing if " " not in word
    ]
    points += [(length, rare) for length in range(4, LONGEST_COUNTED)]
    slope, constant = linear_regression(*zip(*points, strict=True))
    return round(float(constant), 3), round(float(slope), 4)


def english_scale() -> tuple[float, float]:
    """The mean and spread of the scores of the English rows. All rows were written to one plan."""
    pack = load_pack("en")
    rows = read_rated(paths.SHIPPED / "en" / "rows.tsv")
    scores = [word.complexity for row in rows if (word := pack.word(fold(row.word)))]
    return float(np.mean(scores)), float(np.std(scores))


def _counted(lexicon: InflectedLexicon, lemmas: list[Lemma]) -> Floats:
    levels = lexicon.sources.word_levels()
    rows = []
    for lemma, pieces in zip(lemmas, lexicon.pieces.measure([m.text for m in lemmas]), strict=True):
        family = lexicon.family(lemma)
        level = min((levels[form] for form in family if form in levels), default=2)
        counts = map(math.log1p, (lexicon.offered[lemma], len(lemma.senses)))
        kinds = (lemma.pos == each for each in ("n", "v", "x", ""))
        zipfs = lemma.zipf, lexicon.spoken_zipf(lemma)
        rows.append([*zipfs, len(lemma.text), *pieces, level, bool(lemma.grade), *counts, *kinds])
    result: Floats = scale(np.array(rows, float)).astype(np.float32)
    return result


def _carried(
    english: list[Word],
    vectors: Vectors,
    zipf: Floats,
    meaning: Floats,
    lemmas: list[Lemma],
    own: Floats,
) -> Floats:
    """What an English word as common, as long and as close in meaning would score."""
    zipfs, scores = np.array([(word.zipf, word.complexity) for word in english]).T
    curve = np.polynomial.Polynomial.fit(zipfs, scores, 3)
    lengths = [scale([float(len(each.text)) for each in group]) for group in (english, lemmas)]
    inputs = np.column_stack([vectors.of([word.text for word in english]), lengths[0]])
    ridge = Ridge(5).fit(inputs, scores - curve(zipfs))
    rest = ridge.predict(np.column_stack([meaning, lengths[1]])) * meaning.any(1)
    result: Floats = curve(zipf.clip(zipfs.min(), zipfs.max())) + rest[own]
    return result
