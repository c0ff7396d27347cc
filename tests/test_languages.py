"""The ten languages, from a document to its findings."""

import json
import subprocess
import sys

import numpy as np
import pytest
from client import Client, ranges
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused, fixed, ignore_progress, require_extra, run, words

from lsp_simplify import Checker, Settings, check, paths
from lsp_simplify.context import open_encoder
from lsp_simplify.findings.document import Document
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.stages.evidence import Query
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.store import install
from lsp_simplify.words.languages import LANGUAGES

require_extra("ja", "sudachipy")

# A sentence, its hard word, and an easy one.
SAMPLES = {
    "ca": ("Els veïns van abandonar aquella casa vetusta fa molts anys.", "vetusta", "casa"),
    "de": ("Wir haben das Problem gestern in der Schule eruiert.", "eruiert", "Schule"),
    "en": ("We ameliorate the water.", "ameliorate", "water"),
    "es": ("Vamos a dilucidar el caso.", "dilucidar", "caso"),
    "fil": ("Siya ay isang marikit na babae mula sa aming bayan.", "marikit na", "babae"),
    "fr": ("Il va falloir amoindrir le bruit dans la maison.", "amoindrir", "maison"),
    "it": ("Dobbiamo emendare questo problema prima di domani.", "emendare", "problema"),
    "ja": ("私たちはその問題を払拭した。", "払拭した", "問題"),
    "pt": ("Precisamos elucidar esse problema ainda hoje.", "elucidar", "problema"),
    "si": ("ඔහු අද චමත්කාරජනක ගමක් දුටුවේය.", "චමත්කාරජනක", "අද"),
}
SPANISH = "Los vecinos abandonaron la vetusta casa."


@pytest.fixture(scope="session")
def multilingual_model():
    return install.pull("multilingual", ignore_progress)


@pytest.fixture
def both(checker, request):
    if checker.settings.stage == "context":
        request.getfixturevalue("multilingual_model")
    return checker


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_is_found_scored_and_given_substitutes(both, language):
    sentence, hard, easy = SAMPLES[language]
    with Checker(Settings(stage=both.settings.stage, level="learner")) as learner:
        [document] = learner.documents([(sentence, "text", learner.settings)])
    assert document.language == language
    found, plain = (document.explain(sentence.index(word)).finding for word in (hard, easy))
    assert (found.word, found.stage) == (hard, both.settings.stage)
    assert found.substitutes and found.complexity > plain.complexity + 0.1


def test_the_cases_that_writers_reported(both):
    assert fixed(both, "Vamos a dilucidar el caso.") == "Vamos a aclarar el caso."
    assert fixed(both, SPANISH).split()[-2] in ("vieja", "antigua", "anticuada")
    assert fixed(both, "Il admire l’édifice.") == "Il admire le bâtiment."


def test_an_elision_is_mended_across_markup():
    text, swap = "Il admire l’**édifice**.", {"édifice": "bâtiment"}
    [finding] = check(text, stage="lexicon", prefer=swap)
    assert finding.apply(text) == "Il admire le **bâtiment**."
    assert finding.substitutes[0].title == "l’édifice → le bâtiment"


def test_a_preferred_swap_is_inflected():
    text = "Los vecinos abandonaron las vetustas casas."
    [finding] = check(text, stage="lexicon", prefer={"vetusto": "ruinoso"})
    assert finding.suggestions[0] == "ruinosas"


@pytest.mark.parametrize(
    ("text", "format", "expected"),
    [
        ("We utilize it.\n\nСьогодні тепло.", "markdown", ["utilize"]),
        ("We utilize it.\n\n" + "Сьогодні дуже тепло. " * 9, "markdown", ["utilize"]),
        (f"We utilize it every day, as you know.\n\n{SPANISH}", "markdown", ["utilize", "vetusta"]),
        ("Noi nu vrem să utilize acest obiect în fiecare zi din săptămână.", "text", []),
        ("---\nlang: fr\n---\nOn commence demain.", "markdown", []),
        ("\ufeff---\r\nlang: 'fr-CA'\r\n---\r\nOn commence demain.", "markdown", []),
        ("---\nlang: nl\n---\nWe commence.", "markdown", []),
        ("---\nlang: en\n---\nOn commence demain.", "markdown", ["commence"]),
        ("---\nlanguage: python\n---\nWe commence.", "markdown", ["commence"]),
        ("---\nlanguage: go\n---\nWe commence.", "markdown", ["commence"]),
        ("<html lang=fr><p>On commence demain.", "html", []),
        ("<p lang=fr>On <b>commence</b>.</p>\n<p>We utilize it.</p>", "html", ["utilize"]),
        ("<div lang=fr>\n<p>On commence.</p>\n</div>\n<p>We utilize it.", "html", ["utilize"]),
        ('We utilize <span lang="fr">on commence</span> now.', "markdown", ["utilize"]),
        (":lang: fr\n\nOn commence demain.", "asciidoc", []),
    ],
)
def test_each_paragraph_is_read_in_its_own_language(text, format, expected):
    assert words(text, format) == expected


def test_a_setting_wins_but_other_languages_get_nothing():
    assert words("On commence demain.", language="fr") == []
    assert words(f"We utilize it.\n\n{SPANISH}", language="en") == ["utilize"]
    french = "On commence demain, et nous pensons que le travail sera fini dans la semaine."
    assert words(french, language="en") == []


PIECES = [*(each[0] + " " for each in SAMPLES.values()), "\n\n", "l’", "**", "---\nlang: es\n---\n"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.sampled_from(PIECES)), max_size=7)
)
def test_findings_after_edits_across_languages_are_those_of_a_fresh_open(changes):
    text, edited = "", Document(Ranker(), Settings(level="learner"), "markdown")
    for fraction, length, new in changes:
        start = int(fraction * len(text))
        text = text[:start] + new + text[start + length :]
        fresh = Document(Ranker(), edited.settings, "markdown")
        edited.update(text)
        fresh.update(text)
        assert edited.findings() == fresh.findings()
        assert all(text[each.start : each.end] == each.word for each in fresh.findings())


def test_the_editor_gets_diagnostics_hover_and_fixes(multilingual_model):
    with Client({"stage": "context"}) as client:
        found = client.open(SPANISH)
        assert ranges(found) == ["0:27-0:34"]
        assert "vieja" in client.hover_until(0, 28, "Scored from its sentence")
        assert "vetusta → vieja" in [each["title"] for each in client.fixes(found[0]["range"])]


def test_a_word_of_several_pieces_is_scored_whole(multilingual_model):
    query = Query(
        "La tempestad destruyó muchas casas.", 3, 12, ["inundación", "inmobiliaria"], "es"
    )
    [answer] = open_encoder(multilingual_model, "es", 1).answer([query], np.zeros(769))
    flood, agency = (answer["fit"][text] for text in query.candidates)
    assert flood[0] == agency[0]  # They begin with the same piece.
    assert flood[1] > agency[1] + 1


def test_predict_replaces_the_word_inside_a_longer_target():
    row = "明日、調査を実施します。\t実施します\n"
    result = run("predict", "--task=ls", "--stage=lexicon", "--language=ja", "-", stdin=row)
    assert "行います" in result.stdout.split()


def test_predict_takes_rows_in_several_languages():
    rows = [
        f"{c}\t{LANGUAGES[c].lower()}\t{s}\t{w}\n" for c, (s, *two) in SAMPLES.items() for w in two
    ]
    result = run("predict", "--task", "lcp", "--stage", "lexicon", "-", stdin="".join(rows))
    scores = [float(line.split("\t")[-1]) for line in result.stdout.splitlines()]
    assert len(scores) == 20 and all(map(float.__gt__, scores[::2], scores[1::2]))


def without_sudachi(tmp_path, *arguments):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['sudachipy'] = None")
    text = f"{SAMPLES['ja'][0]}\n\n{SAMPLES['ja'][0]}\n\nWe utilize it every day."
    return run("check", *arguments, "-", stdin=text, env={"PYTHONPATH": str(tmp_path)})


def test_without_its_extra_japanese_is_reported_once(tmp_path, context_model):
    result = without_sudachi(tmp_path, "--format", "json")
    assert [each["word"] for each in json.loads(result.stdout)] == ["utilize"]
    assert result.stderr.count("[ja]") == 1
    assert_refused(without_sudachi(tmp_path, "--strict"), "[ja]")


def test_only_the_languages_in_use_are_loaded():
    program = (
        "import sys, lsp_simplify; lsp_simplify.check('We utilize it.', stage='lexicon');"
        "from lsp_simplify.words.pack import load_pack;"
        "assert load_pack.cache_info().currsize == 1 and 'sudachipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_packs_fit_their_budget_and_credit_their_sources():
    assert sum(file.stat().st_size for file in paths.PACKS.glob("*/*")) < 40_000_000
    for language in LANGUAGES:
        assert "checksum" in load_lexicon(language).pack.about
        assert "CC BY-SA" in (load_lexicon(language).pack.folder / "LICENSE.txt").read_text("utf-8")


@pytest.mark.parametrize("entry", ["払拭", "払拭する"])
def test_a_japanese_word_is_allowed_with_or_without_its_ending(entry):
    text, options = SAMPLES["ja"][0], {"stage": "lexicon", "mark_all": True}
    assert "払拭した" in [each.word for each in check(text, **options)]
    assert "払拭した" not in [each.word for each in check(text, allow=[entry], **options)]
