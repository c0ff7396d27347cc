"""The steps of a pack's build, in order."""

import json
import shutil
import tempfile
from pathlib import Path

from lsp_simplify import paths
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.training import corpora, labelled
from lsp_simplify.training.pack import tagging
from lsp_simplify.training.pack.candidates import Candidates
from lsp_simplify.training.pack.complexity import Scores, usual_reading
from lsp_simplify.training.pack.lexicon import Lexicon
from lsp_simplify.training.pack.sources import Sources
from lsp_simplify.training.pack.vectors import Vectors
from lsp_simplify.training.pack.writer import write_pack
from lsp_simplify.words.pack import Pack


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


def build(sources: Sources, folder: Path, progress: Progress) -> None:
    progress("Reading the word lists", None)
    lexicon = Lexicon(sources)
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
    scores = Scores(lexicon, priors, vectors)

    progress("Learning to rank candidates", None)
    candidates = Candidates(lexicon, priors, scores, vectors)
    written = labelled.sentence_rows(sources.labelled_path("sentences"))
    candidates.fit([*coinco, *labelled.lemmatized(written, lexicon.readings)])
    ranked = {}
    for done, lemma in enumerate(candidates.hard):
        if done % 500 == 0:
            progress("Ranking candidates", done / len(candidates.hard))
        ranked[lemma] = candidates.ranked(lemma)

    progress("Writing the pack", None)
    write_pack(folder, lexicon, priors, scores, ranked)
    weights = tagging.fit_tagger(tagged, Pack(folder).word)
    (folder / "tagger.json").write_text(json.dumps(weights, separators=(",", ":")), "utf-8")
