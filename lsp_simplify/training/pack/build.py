"""The steps of a pack's build, in order."""

import json
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsp_simplify import paths
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.training import corpora, labelled
from lsp_simplify.training.pack import self_tagging, tagging
from lsp_simplify.training.pack.candidates import Candidates
from lsp_simplify.training.pack.carried import CarriedScores, english_words
from lsp_simplify.training.pack.complexity import RatedScores, Scores
from lsp_simplify.training.pack.inflected_lexicon import InflectedLexicon
from lsp_simplify.training.pack.lexicon import Lexicon, Priors, usual_reading
from lsp_simplify.training.pack.sources import Sources
from lsp_simplify.training.pack.vectors import Vectors
from lsp_simplify.training.pack.wordnet_lexicon import WordnetLexicon
from lsp_simplify.training.pack.writer import write_pack
from lsp_simplify.training.prose import folder_sentences
from lsp_simplify.training.rows import read_rated
from lsp_simplify.words.pack import Pack, seal_pack


def train(recipe_path: Path, data: Path, progress: Progress) -> Path:
    sources = Sources(recipe_path, data)
    target = paths.PACKS / str(sources.recipe["language"])
    with tempfile.TemporaryDirectory() as scratch:
        build(sources, Path(scratch), progress)
        target.mkdir(parents=True, exist_ok=True)
        for file in Path(scratch).iterdir():
            # A running server has the old file mapped, so it must not be written over.
            (target / file.name).unlink(missing_ok=True)
            shutil.copyfile(file, target / file.name)
    return target


class _Learned(NamedTuple):
    """What a recipe's own sources give, whichever kind they are."""

    lexicon: Lexicon
    priors: Priors
    vectors: Vectors
    scores: Scores
    rows: list[corpora.SubstitutionRow]
    fit_tagger: Callable[[Pack], dict[str, dict[str, float]]]


def build(sources: Sources, folder: Path, progress: Progress) -> None:
    progress("Reading the word lists", None)
    learn = _from_wordnet if "wordnet" in sources.recipe else _from_morphology
    lexicon, priors, vectors, scores, rows, fit_tagger = learn(sources, progress)

    progress("Learning to rank candidates", None)
    candidates = Candidates(lexicon, priors, scores, vectors)
    candidates.fit(rows)
    ranked = {}
    for done, lemma in enumerate(candidates.hard):
        if done % 500 == 0:
            progress("Ranking candidates", done / len(candidates.hard))
        ranked[lemma] = candidates.ranked(lemma)

    progress("Writing the pack", None)
    write_pack(folder, lexicon, priors, scores, ranked)
    weights = json.dumps(fit_tagger(Pack(folder)), separators=(",", ":"), ensure_ascii=False)
    (folder / "tagger.json").write_text(weights, "utf-8")
    seal_pack(folder)


def _from_wordnet(sources: Sources, progress: Progress) -> _Learned:
    lexicon = WordnetLexicon(sources)
    coinco = [row for row in corpora.coinco_rows(sources.data) if not row.held_out]

    progress("Tagging sentences", None)
    sentences = {row.sentence for row in coinco}
    sentences |= {row.sentence for row in corpora.complex_rows(sources.data, "train")}
    tagged = tagging.teacher_tags(lexicon, sorted(sentences) + lexicon.wordnet.examples())
    priors = tagging.priors(lexicon, tagged)

    texts = {usual_reading(word, priors)[0] for word in lexicon.words if " " not in word}
    texts |= {lemma.text for lemma in lexicon.lemmas.values()}
    vectors = Vectors(sources.recipe["embedder"], texts, progress)

    progress("Scoring words", None)
    scores = RatedScores(lexicon, priors, vectors)
    written = labelled.sentence_rows(sources.labelled_path("sentences"))
    rows = [*coinco, *labelled.lemmatized(written, lexicon.readings)]
    return _Learned(lexicon, priors, vectors, scores, rows, partial(tagging.fit_tagger, tagged))


def _from_morphology(sources: Sources, progress: Progress) -> _Learned:
    recipe, lexicon = sources.recipe, InflectedLexicon(sources)
    priors = self_tagging.priors(lexicon)
    english = english_words(recipe["english_words"])
    texts = {text for text, _ in lexicon.lemmas} | {word.text for word in english}
    vectors = Vectors(recipe["embedder"], texts, progress)

    progress("Scoring words", None)
    scores = CarriedScores(lexicon, priors, vectors, english)
    rated = read_rated(sources.labelled_path("rows"))
    rows = list(labelled.lemmatized(map(labelled.voted, rated), lexicon.readings))
    sentences = list(dict.fromkeys(row.sentence for row in rated))
    if "prose" in recipe:
        sentences += folder_sentences(sources.data / recipe["prose"], recipe["language"])
    fit_tagger = partial(self_tagging.fit_tagger, sentences)
    return _Learned(lexicon, priors, vectors, scores, rows, fit_tagger)
