"""Building a pack and the shared ranker for another language, on a few of the shipped rows."""

import gzip
import json
import shutil

from support import ignore_progress, require_extra, run, write

from lsp_simplify import paths
from lsp_simplify.stages.lexicon import Lexicon
from lsp_simplify.stages.options import options_for
from lsp_simplify.words.pack import Pack

require_extra("train", "lightgbm")


def first_lines(name, count):
    return "".join((paths.SHIPPED / name).read_text("utf-8").splitlines(True)[:count])


def test_a_pack_is_built_from_a_morphology_a_list_and_a_thesaurus(tmp_path):
    from lsp_simplify.training.pack.build import build
    from lsp_simplify.training.pack.sources import Sources

    shutil.copytree(paths.SHIPPED / "fil", tmp_path / "fil")
    shared = (paths.SHIPPED / "pack.toml").read_text("utf-8").replace("12000", "60")
    entries = ["marikit\ta\t5\tsure\tmaganda,pangit", "marilag\ta\t5\tusual\tmaganda"]
    entries += [f"{word}\tn\t2\tdepends\tbahay" for word in ("tahanan", "tirahan", "gusali")]
    row = "Siya ay [marikit] at mabait, {}.\t5\tmaganda\n"
    files = {
        "pack.toml": shared,
        "fil/substitutes.tsv": "\n".join(entries),
        "fil/never-offer.txt": "pangit",
        "fil/rows.tsv": first_lines("fil/rows.tsv", 200) + "".join(map(row.format, range(5))),
        "frequencywords/tl_full.txt": "maganda 900\nbahay 900\nmarikit 1\n",
    }
    write(tmp_path, files)
    wordnet = tmp_path / "open-multilingual-wordnet" / "wikt__wn-wikt-tgl.tab.gz"
    wordnet.parent.mkdir()
    synset = b"00000001-a\ttgl:lemma\t%s\n"
    wordnet.write_bytes(gzip.compress(synset % b"marilag" + synset % b"marikit"))

    build(Sources(tmp_path / "fil" / "recipe.toml", tmp_path), tmp_path / "pack", ignore_progress)
    lexicon = Lexicon(Pack(tmp_path / "pack"))
    assert lexicon.pack.word("marikit").complexity > lexicon.pack.word("maganda").complexity + 0.05
    [spot] = [s for s in lexicon.scan("Isang marikit na bata.", 0).spots if s.grade]
    offered = [option.word.text for option in options_for(spot) if option.safe]
    assert offered[0] == "magandang" and not any("pangit" in text for text in offered)


def test_the_shared_ranker_gets_levels_for_each_of_its_languages(tmp_path):
    recipe = 'kind = "ranker"\nlanguages = ["es", "fr"]\nrows = "rows.tsv"\n'
    files = {"ranker/recipe.toml": recipe + 'judgements = "judgements.tsv"\n'}
    for name in ("es/rows.tsv", "es/judgements.tsv", "fr/rows.tsv", "fr/judgements.tsv"):
        files[name] = first_lines(name, 30)
    write(tmp_path, files)
    result = run("train", tmp_path / "ranker", "--data", tmp_path)
    assert result.returncode == 0, result.stderr
    levels = json.loads((tmp_path / "ranker" / "weights.json").read_text("utf-8"))["levels"]
    assert list(levels) == ["es", "fr"]
    assert all(each["learner"] < each["general"] < each["expert"] for each in levels.values())
