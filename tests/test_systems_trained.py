"""The papers' systems that are trained, on a tiny BERT and a made-up CompLex."""

# ruff: noqa: E402
import random
import shutil

import numpy as np
import pytest
from support import ignore_progress, require_extra

require_extra("train", "pooch")

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from lsp_simplify import Settings, SimplifyError
from lsp_simplify.cli.main import main
from lsp_simplify.evaluation.predictions import locate
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.systems.encoder import Encoder, query_of
from lsp_simplify.systems.ensemble import encoder_ensemble, weighted
from lsp_simplify.systems.job import ENCODERS, Job, Member
from lsp_simplify.systems.lessons import lessons_for
from lsp_simplify.systems.mlp import encoder_mlp

# A word is two pieces, and its second says how hard it is.
STEMS = [first + second for first in "bcdfg" for second in "aeiou"]
ENDINGS = {"ly": 0.1, "ism": 0.7}
SYSTEMS = {"encoder-mlp": encoder_mlp, "encoder-ensemble": encoder_ensemble}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("systems")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *STEMS, *(f"##{e}" for e in ENDINGS)]
    BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder / "bert")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=5, **sizes)
    BertModel(config).save_pretrained(folder / "bert")
    chance, lines = random.Random(0), ["id\tcorpus\tsentence\ttoken\tcomplexity"]
    for _ in range(1500):
        words = [chance.choice(STEMS) + ending for ending in chance.sample(list(ENDINGS), 2)]
        word = chance.choice(words)
        lines.append(f"id\tbible\t{' '.join(words)}\t{word}\t{ENDINGS[word[2:]]}")
    (folder / "complex").mkdir()
    (folder / "complex" / "lcp_single_train.tsv").write_text("\n".join(lines))
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LSP_SIMPLIFY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def job_for(files, progress=ignore_progress):
    spots = [locate(load_lexicon("en"), "baly coism", word) for word in ("baly", "coism")]
    encoders = [Member(str(files / "bert"), "en")]
    return Job(spots, "lcp", Settings(), progress, encoder=encoders, train_rows=640, data=files)


@pytest.mark.parametrize("name", SYSTEMS)
def test_it_learns_about_the_target_and_not_its_sentence(name, files, tmp_path, capsys):
    rows = tmp_path / "rows.tsv"
    rows.write_text("a\tenglish\tbaly coism\tbaly\nb\tenglish\tbaly coism\tcoism\n")
    options = "--encoder", f"en={files / 'bert'}", "--data", str(files), "--train-rows", "1200"
    assert main(["predict", str(rows), "--task", "lcp", "--system", name, *options]) == 0
    easy, hard = (float(line.split("\t")[4]) for line in capsys.readouterr().out.splitlines())
    assert 0 < easy < hard - 0.02 < 1


@pytest.mark.parametrize("system", SYSTEMS.values())
def test_training_resumes_and_is_done_once(system, files, home, monkeypatch):
    read, states = [], Encoder.states
    monkeypatch.setattr(Encoder, "states", lambda self, q: read.extend(q) or states(self, q))

    def scores():
        read.clear()
        return [answer.complexity for answer in system(job_for(files))]

    def interrupt(message, fraction):
        if (fraction or 0) > 0.7:
            raise KeyboardInterrupt

    whole, at_first = scores(), len(read)
    shutil.rmtree(home)
    with pytest.raises(KeyboardInterrupt):
        system(job_for(files, interrupt))
    assert scores() == pytest.approx(whole, abs=1e-3) and len(read) <= at_first - 400
    assert scores() == pytest.approx(whole, abs=1e-3) and len(read) == 2
    for file in home.rglob("*.safetensors"):
        file.write_bytes(b"damaged")
    with pytest.raises(SimplifyError, match="Delete it"):
        scores()


def test_a_multilingual_encoder_is_validated_on_other_rows_of_every_language(files):
    taught, held_out = (lessons_for(job_for(files), ENCODERS[1], held) for held in (False, True))
    assert (len(taught), len(held_out)) == (640, 160)
    assert len({each.query.language for each in held_out}) == 10
    assert not {each.query for each in taught} & {each.query for each in held_out}


def test_encoders_count_by_their_pearson():
    scores = np.array([[0.2, 0.2, 0.2, 0.2], [0.6, 0.6, 0.6, np.nan]])
    pearsons = np.array([[0.75, 0.5, -0.1, 0.3], [0.25, -0.5, np.nan, np.nan]])
    assert weighted(scores, pearsons) == pytest.approx([0.3, 0.2, 0.4, 0.2])


def test_an_encoder_that_cannot_do_the_job(files, tmp_path):
    headless = Encoder(str(files / "bert"), ignore_progress)
    with pytest.raises(SimplifyError, match="no trained head"):
        headless.at_mask(query_of(job_for(files).spots[0]), 10)
    with pytest.raises(SimplifyError, match="Cannot load the encoder"):
        Encoder(str(tmp_path), ignore_progress)
