"""Turns a recipe's data into prompts and the answers to learn."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from lemminflect import getAllLemmas, getInflection
from wordfreq import zipf_frequency

from lsp_simplify.llm import prompt
from lsp_simplify.training import corpora
from lsp_simplify.training.corpora import ComplexityRow, SubstitutionRow
from lsp_simplify.training.lora import rated
from lsp_simplify.training.lora.batches import Example, Group
from lsp_simplify.training.lora.recipe import Recipe
from lsp_simplify.training.rows import RatedRow

# A score depends mostly on the word and its neighbours, so short contexts buy more rows for the
# same compute. The longest keeps the model used to what it is given when serving.
_CONTEXT_LIMITS = (40, 50, 60, 80, 120, prompt.CONTEXT_CHARACTERS)
_INFLECTED_TAGS = {"NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"}
_UNIVERSAL_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}
_TARGETS_PER_GROUP = 8


def epochs(
    data: Path, own: Sequence[RatedRow], recipe: Recipe, rng: random.Random
) -> list[list[list[Group]]]:
    """For each source, its passes over the data, each drawn afresh."""
    sources: list[tuple[float, Callable[[], list[Group]]]] = []
    if recipe.score_epochs:
        scored = [
            row
            for row in corpora.complex_rows(data, "train")
            + corpora.complex_rows(data, "train", "multi")
            if not row.held_out
        ]
        sources.append((recipe.score_epochs, partial(_score_groups, scored, rng)))
    if recipe.rating_epochs:
        ratings = corpora.word_ratings(data)
        sources.append((recipe.rating_epochs, partial(_rating_groups, ratings, rng)))
    if recipe.substitute_epochs:
        substitutions = [
            (row, simpler)
            for row in corpora.coinco_rows(data) + corpora.swords_rows(data)
            if not row.held_out and (simpler := simpler_substitutes(row))
        ]
        sources.append((recipe.substitute_epochs, partial(_substitute_groups, substitutions, rng)))
    for language, count in recipe.row_epochs.items():
        rows = rated.shipped_rows(language)
        sources.append((count, rated.groups(rows, rated.on_complex_scale, recipe.analysis).copy))
    sources.append((recipe.user_epochs, rated.groups(own, rated.as_rated, recipe.analysis).copy))
    return [_passes(count, draw, rng) for count, draw in sources]


def _passes(count: float, draw: Callable[[], list[Group]], rng: random.Random) -> list[list[Group]]:
    passes = [draw() for _ in range(math.ceil(count))]
    if share := count % 1:
        passes[-1] = rng.sample(passes[-1], round(share * len(passes[-1])))
    return passes


def score_example(row: ComplexityRow, limit: int = prompt.CONTEXT_CHARACTERS) -> Example:
    return Example(prompt.score_prompt(row.sentence, row.word, limit), row.complexity)


def simpler_substitutes(row: SubstitutionRow) -> dict[str, float]:
    """The substitutes that are commoner than the target, in its form, with their weights."""
    if row.tag.startswith("NNP") or not prompt.is_plain(row.word):
        return {}
    # A phrase is longer to read, so its words must be much commoner to count as simpler.
    floor = _zipf(row.lemma)
    least = 0.5 if row.source == "swords" else 1
    return {
        _inflect(lemma, row): support**2
        for lemma, support in row.substitutes.items()
        if support >= least
        and lemma.islower()
        and prompt.is_plain(lemma)
        and row.lemma.lower() not in lemma.split()
        and _zipf(lemma) - lemma.count(" ") > floor
    }


def _inflect(lemma: str, row: SubstitutionRow) -> str:
    if row.tag not in _INFLECTED_TAGS:
        return lemma
    words = lemma.split()
    head = 0 if row.pos == "v" else -1
    # Some annotators wrote an inflected form, and inflecting that again makes a non-word.
    lemmas = getAllLemmas(words[head], _UNIVERSAL_POS[row.pos]).get(_UNIVERSAL_POS[row.pos], ())
    stem = lemmas[0] if lemmas and words[head] not in lemmas else words[head]
    forms = getInflection(stem, row.tag, inflect_oov=False)
    words[head] = forms[0] if forms else words[head]
    return " ".join(words)


def _score_groups(rows: list[ComplexityRow], rng: random.Random) -> list[Group]:
    return [[score_example(row, rng.choice(_CONTEXT_LIMITS))] for row in rows]


def _rating_groups(ratings: dict[str, float], rng: random.Random) -> list[Group]:
    # CompLex has only some 3,000 distinct words. These add breadth, and their empty context
    # lets the model keep the two scales apart.
    examples = [Example(prompt.score_prompt("", word), rating) for word, rating in ratings.items()]
    rng.shuffle(examples)
    return list(_in_groups(examples))


def _substitute_groups(
    rows: list[tuple[SubstitutionRow, dict[str, float]]], rng: random.Random
) -> list[Group]:
    by_sentence: dict[str, list[Example]] = defaultdict(list)
    for row, weights in rows:
        zipf = _zipf(row.word)
        # The editor asks about hard words, and most targets here are everyday ones.
        for _ in range(int(min(2.0, max(0.15, 5.4 - zipf)) + rng.random())):
            # Weighted sampling without replacement, so that votes follow the annotators.
            drawn = sorted(weights, key=lambda word: rng.expovariate(weights[word]))
            # These rows have no score. A plausible one fills the field and is not learned.
            digit = prompt.nearest_digit(min(1.0, max(0.0, 0.75 - 0.11 * zipf)))
            by_sentence[row.sentence].append(
                Example(
                    prompt.score_prompt(row.sentence, row.word) + prompt.score_field(digit),
                    prompt.alternatives_field(drawn[: prompt.MAX_ALTERNATIVES]),
                )
            )
    return [group for examples in by_sentence.values() for group in _in_groups(examples)]


def _in_groups(examples: list[Example]) -> Iterator[Group]:
    for start in range(0, len(examples), _TARGETS_PER_GROUP):
        yield examples[start : start + _TARGETS_PER_GROUP]


def _zipf(text: str) -> float:
    return float(zipf_frequency(text, "en"))
