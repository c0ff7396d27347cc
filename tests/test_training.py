"""Building a pack and fitting a ranker, on a few invented rows and the real models."""

import gzip
import json
import lzma
import shutil

import pytest
from support import ignore_progress, require_extra, run

from lsp_simplify import paths
from lsp_simplify.ranking.weights import MUTE, VOTES_FIRST, load_calibration
from lsp_simplify.stages.lexicon import Lexicon
from lsp_simplify.stages.options import options_for
from lsp_simplify.words import layout
from lsp_simplify.words.pack import Pack

EASY = ["house", "dog", "water", "day", "book", "man", "road", "tree", "hand", "door", "food"]
HARD = ["edifice", "domicile", "tome", "conveyance", "sustenance", "portal", "thoroughfare"]
VERBS = "start starts started starting commence commenced commences commencing end ended"
SENTENCE = "They commenced the work."
WORDNET = {
    "data.verb": "00000001 00 v 02 commence 0 start 0 001 ! 00000002 v 0000 | set in motion\n"
    '00000002 00 v 01 end 0 000 | stop; "they end the work"\n',
    "index.verb": "commence v 1 0 1 0 00000001\nstart v 1 0 1 0 00000001\nend v 1 0 1 0 00000002\n",
    "data.noun": "00000001 00 n 02 edifice 0 house 0 000 | a building\n",
    "index.noun": "edifice n 1 0 1 0 00000001\nhouse n 1 0 1 0 00000001\n",
    **dict.fromkeys(["data.adj", "index.adj", "data.adv", "index.adv", "cntlist.rev"], ""),
}


def write(folder, files):
    for name, text in files.items():
        pack = {"gz": gzip.compress, "xz": lzma.compress}.get(name.rsplit(".")[-1], bytes)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(pack(text.encode()))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    require_extra("train", "lightgbm")
    rows = [f"i\tc\tWe saw the {w}.\t{w}\t{0.1 if w in EASY else 0.6}\n" for w in EASY + HARD]
    rated = "id\tcorpus\tsentence\ttoken\tcomplexity\n" + "".join(rows)
    dictionary = "\n".join([*EASY, *HARD, *VERBS.split(), "houses", "edifices", ""])
    cefr = [f"{w},noun,{'A1' if w in EASY else 'C1'}\n" for w in EASY + HARD]
    swords = json.dumps({"targets": {}, "substitutes": {}, "substitute_labels": {}})
    folder = tmp_path_factory.mktemp("data")
    write(folder / "wordnet", WORDNET)
    write(
        folder,
        {
            "complex/lcp_single_train.tsv": rated,
            "complex/lcp_single_trial.tsv": rated,
            "word-complexity-lexicon/lexicon.tsv": "".join(
                f"{w}\t{len(w) / 2}\n" for w in EASY + HARD
            ),
            "swords-coinco/coinco_patched.xml.gz": f"""<document><sent>
                <targetsentence>{SENTENCE}</targetsentence><tokens>
                <token id="1" wordform="commenced" lemma="commence" posTT="VVD"><substitutions>
                <subst lemma="start" freq="4"/></substitutions></token>
                </tokens></sent></document>""",
            "swords-coinco/swords-v1.1_dev.json.gz": swords,
            "swords-coinco/swords-v1.1_test.json.gz": swords,
            "cefr-english/cefrj-vocabulary-profile-1.5.csv": "headword,pos,CEFR\n" + "".join(cefr),
            "cefr-english/octanove-vocabulary-profile-c1c2-1.0.csv": "headword,pos,CEFR\n",
            "plainlanguage/use-simple-words-phrases.md": "**commence** | **begin, start**\n",
            "tubelex/tubelex-en-lower.tsv.xz": "word\n"
            + "".join(w + "\t900" * 18 + "\n" for w in [*EASY, "start"]),
            "frequencywords/en_50k.txt.gz": "".join(f"{w} 900\n" for w in [*EASY, "start"]),
            "dict/american-english-large": dictionary + "color\n",
            "dict/british-english-large": dictionary + "colour\n",
        },
    )
    return folder


@pytest.fixture(scope="module")
def recipes(tmp_path_factory, data):
    """The shipped recipes, with a few lines in place of each list."""
    import spacy

    folder = tmp_path_factory.mktemp("recipes")
    teacher = spacy.blank("en")
    teacher.add_pipe("attribute_ruler").add([[{"LOWER": "commenced"}]], {"TAG": "VBD"})
    teacher.to_disk(folder / "teacher")
    recipe = (paths.SHIPPED / "en" / "recipe.toml").read_text("utf-8")
    recipe = recipe.replace("/usr/share/", "").replace("any_word = 2.0", "any_word = 6.0")
    sentences = [f"Day {n}: they [commenced] the work." for n in range(12)]
    write(
        folder,
        {
            "en/recipe.toml": recipe.replace("en_core_web_sm", (folder / "teacher").as_posix()),
            "en/substitutes.tsv": "commence\tv\tsure\tstart\n",
            "en/phrases.tsv": "",
            "en/fixed-expressions.txt": "portal door\n",
            "en/never-offer.txt": "man\n",
            "en/difficulty.txt": f"0 {' '.join(EASY)} start\n7 {' '.join(HARD)} commence\n",
            "en/sentences.tsv": "".join(f"{s}\tlaunched:12\n" for s in sentences),
            "en-ranker/recipe.toml": (paths.ranker_dir("en") / "recipe.toml").read_text("utf-8"),
            "en-ranker/judgements.tsv": "".join(f"{s}\tlaunched:1,began:0\n" for s in sentences),
        },
    )
    return folder


def test_a_pack_is_built_from_its_recipe(data, recipes, tmp_path):
    from lsp_simplify.training.pack.build import build
    from lsp_simplify.training.pack.sources import Sources

    build(Sources(recipes / "en" / "recipe.toml", data), tmp_path, ignore_progress)
    pack = Pack(tmp_path)
    lexicon = Lexicon(pack)
    assert pack.word("edifice").complexity > pack.word("house").complexity + 0.1
    assert (pack.word("edifice").cefr, pack.other_spellings) == ("C1", {"color": "colour"})
    assert pack.word("man").flags & layout.NEVER_OFFER
    assert (
        pack.word("portal doors") is None
        and pack.word("portal door").flags & layout.FIXED_EXPRESSION
    )
    for sentence, word, simpler in (
        (SENTENCE, "commenced", "started"),
        ("Two edifices.", "edifices", "houses"),
    ):
        spot = lexicon.spot_at(sentence, sentence.index(word))
        assert [option.word.text for option in options_for(spot, ["ended"])] == [simpler]
    assert pack.definitions(spot.readings[0].entry) == ["a building"]


def test_the_ranker_learns_from_its_rows(data, recipes, context_model):
    import numpy as np

    from lsp_simplify.ranking.ranker import Ranker
    from lsp_simplify.ranking.weights import Network, Weights
    from lsp_simplify.stages.evidence import Evidence
    from lsp_simplify.stages.lexicon import load_lexicon

    result = run("train", recipes / "en-ranker", "--data", data)
    assert result.returncode == 0, result.stderr
    stored = json.loads((recipes / "en-ranker" / "weights.json").read_text("utf-8"))
    networks = {mix: Network(*map(np.array, parts)) for mix, parts in stored["networks"].items()}
    ranker = Ranker(lambda _: Weights(networks, stored["scorers"], stored["levels"]["en"]))
    spot = load_lexicon("en").spot_at(SENTENCE, 6)
    assert ranker.assess(spot, Evidence()).ranked[0].option.word.text == "launched"


def test_a_calibration_is_stored_with_its_model(small_model, context_model, tmp_path):
    gguf = tmp_path / "mine.gguf"
    shutil.copyfile(small_model, gguf)
    result = run("models", "calibrate", gguf, "--rows", 25)
    assert result.returncode == 0, result.stderr
    assert "on 25 rows" in result.stdout
    # With no public data there are no rated words, so the score must earn nothing.
    assert list(load_calibration(gguf)["context"].score) == list(MUTE.score)
    assert (tmp_path / "mine.calibration.json").exists()


def test_a_large_model_with_no_calibration_is_ranked_by_votes_then_similarity(tmp_path):
    from lsp_simplify.ranking.ranker import Ranker
    from lsp_simplify.stages.evidence import Evidence
    from lsp_simplify.stages.lexicon import load_lexicon

    with (tmp_path / "large.gguf").open("wb") as large:
        large.truncate(700_000_000)
    ranker = Ranker()
    ranker.calibrations = load_calibration(tmp_path / "large.gguf")
    assert ranker.calibrations["context"] == VOTES_FIRST
    votes = {"tricky": 3, "tough": 3, "steep": 7, "easy": 9}
    llm = {"score": 0.9, "votes": votes, "similarity": {"tricky": 0.8, "tough": 0.7, "steep": 0.1}}
    spot = load_lexicon("en").spot_at("It was an arduous climb.", 11)
    ranked = ranker.assess(spot, Evidence(llm=llm)).ranked
    assert [each.option.word.text for each in ranked[:3]] == ["steep", "tricky", "tough"]
