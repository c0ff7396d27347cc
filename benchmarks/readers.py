"""How many ratings a reader level takes, on simulated readers.

python benchmarks/readers.py DATA

A simulated reader gives a word its mean rating in CompLex's trial set, plus their group's shift,
plus noise. Their words are drawn as `rate` draws them, 40 for each reader.
"""

import sys
from pathlib import Path

import numpy as np

from lsp_simplify.evaluation.predictions import locate
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.rating.level import estimate
from lsp_simplify.rating.words import Item, draw
from lsp_simplify.stages.evidence import Evidence
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.training.corpora import complex_rows

NOISE = 0.7  # Of one rating, in points of the scale. It is assumed: CompLex has only the means.
SHIFTS = (0.4, 0.2, 0.0, -0.2, -0.4)
SIZES = (12, 24, 40, 80, 160)
GROUPS = 100
EACH = 40


def main(data: Path) -> None:
    ranker, lexicon, rng = Ranker(), load_lexicon("en"), np.random.default_rng(0)
    general, means = ranker.weights("en").levels["general"], {}
    for row in complex_rows(data, "trial"):
        complexity = ranker.complexity(locate(lexicon, row.sentence, row.word), Evidence())
        means[Item(row.sentence, row.word, "", "en", complexity)] = 1 + 4 * row.complexity

    def rate(items, shift):
        felt = np.array([means[item] for item in items]) + shift + rng.normal(0, NOISE, len(items))
        offsets = np.array([item.complexity - general for item in items])
        return offsets, np.clip(felt.round(), 1, 5).astype(int)

    def drawn(size):
        readers = [str(rng.random()) for _ in range(0, size, EACH)]
        return [item for reader in readers for item in draw(means, reader, EACH)][:size]

    truths = {}
    print("Shift | Threshold, from 20,000 ratings | Ratings of 3 or more, within 0.02 of it")
    for shift in SHIFTS:
        offsets, scores = rate(drawn(20_000), shift)
        truth = truths[shift] = estimate(offsets.tolist(), scores.tolist()).best
        share = np.mean(scores[abs(offsets - truth) <= 0.02] >= 3)
        print(f"{shift:+.1f} | {general + truth:.3f} | {share:.0%}")

    offsets = np.array([item.complexity - general for item in means])

    def agreement(found, truth):
        return np.mean((offsets >= found) == (offsets >= truth))

    print("\nRatings | Mean error | 9 in 10 within | Range holds it | Words judged alike")
    errors = np.abs(list(truths.values()))
    alike = np.mean([agreement(0, truth) for truth in truths.values()])
    print(f"none: general | {errors.mean():.3f} | {np.quantile(errors, 0.9):.3f} | | {alike:.0%}")
    for size in SIZES:
        results = []
        for shift, truth in list(truths.items()) * GROUPS:
            low, best, high = estimate(*(each.tolist() for each in rate(drawn(size), shift)))
            results.append((abs(best - truth), low <= truth <= high, agreement(best, truth)))
        error, held, alike = np.mean(results, axis=0)
        most = np.quantile([each[0] for each in results], 0.9)
        print(f"{size} | {error:.3f} | {most:.3f} | {held:.0%} | {alike:.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
