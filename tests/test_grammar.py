"""A given substitute, put into a sentence. These hold whatever the ranker makes of it."""

import re
from importlib.util import find_spec

import pytest
from support import require

from lsp_simplify.findings import fixes
from lsp_simplify.findings.types import apply_edits
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.stages.options import options_for


def swapped(language, marked, lemma):
    """The sentence with the lemma in the bracketed word's place; None if that is not offered."""
    require(language != "ja" or find_spec("sudachipy"), "needs the [ja] extra")
    sentence, start = re.sub(r"[\[\]]", "", marked), marked.index("[")
    spots = load_lexicon(language).scan(sentence, 0).spots
    [spot] = [each for each in spots if (each.start, each.end + 1) == (start, marked.index("]"))]
    options = [each for each in options_for(spot) if each.entry.lemma == lemma]
    assert options, f"{lemma} is no candidate, so this tests nothing"
    safe = [each for each in options if each.safe]
    return apply_edits(sentence, fixes.sentence_edits(spot, safe[0], False)) if safe else None


@pytest.mark.parametrize(
    ("language", "marked", "lemma", "expected"),
    [
        ("es", "Ayer [dilucidaron] el caso.", "aclarar", "Ayer aclararon el caso."),
        ("es", "La novela [narra] su vida.", "contar", "La novela cuenta su vida."),
        ("es", "Vendió las [vetustas] casas.", "viejo", "Vendió las viejas casas."),
        ("es", "Habló del [destierro].", "expulsión", "Habló de la expulsión."),
        ("es", "Es padre e [incrementa] el pago.", "aumentar", "Es padre y aumenta el pago."),
        ("es", "Debe [exhibirse] hoy.", "mostrar", "Debe mostrarse hoy."),
        ("es", "Fue una pérdida [colosal].", "enorme", "Fue una pérdida enorme."),
        ("fr", "Il admire l’[édifice].", "bâtiment", "Il admire le bâtiment."),
        ("fr", "Il parle de l'[acquéreur].", "client", "Il parle du client."),
        ("fr", "Le [labeur] paie.", "effort", "L'effort paie."),
        ("fr", "Il tente d'[enrayer] le mal.", "freiner", "Il tente de freiner le mal."),
        ("fr", "Il craint l'[inflation].", "hausse", "Il craint la hausse."),
        ("it", "Parla dello [stabile].", "edificio", "Parla dell'edificio."),
        ("it", "Hanno venduto l'[abitazione].", "casa", "Hanno venduto la casa."),
        ("it", "Ieri [utilizzavano] il treno.", "usare", "Ieri usavano il treno."),
        ("pt", "Ele falou do [óbito].", "morte", "Ele falou da morte."),
        ("pt", "Eles [efetuaram] o teste.", "fazer", "Eles fizeram o teste."),
        ("ca", "Van vendre l'[habitatge].", "casa", "Van vendre la casa."),
        ("ca", "Parla del [domicili].", "adreça", "Parla de l'adreça."),
        ("de", "Wir suchen einen [Konsens].", "einigung", "Wir suchen eine Einigung."),
        ("de", "Das dient zur [Prävention].", "schutz", "Das dient zum Schutz."),
        ("de", "Es ist gut, sie zu [archivieren].", "ablegen", "Es ist gut, sie abzulegen."),
        ("de", "Er hat ein Haus [erworben].", "kaufen", "Er hat ein Haus gekauft."),
        ("ja", "昨日、調査を[実施した]。", "行う", "昨日、調査を行った。"),
        ("ja", "明日、調査を[実施し]ます。", "行う", "明日、調査を行います。"),
        ("ja", "調査は[実施し]ない。", "行う", "調査は行わない。"),
        ("ja", "調査が[実施され]る。", "行う", "調査が行われる。"),
        ("ja", "それは[困難な]問題だ。", "難しい", "それは難しい問題だ。"),
    ],
)
def test_a_substitute_agrees_and_its_article_is_mended(language, marked, lemma, expected):
    assert swapped(language, marked, lemma) == expected


@pytest.mark.parametrize(
    ("language", "marked", "lemma"),
    [
        ("es", "Habló del [destierro] forzado.", "expulsión"),
        ("es", "El [destierro] fue largo.", "expulsión"),
        ("fr", "Il faut l'[enrayer].", "freiner"),  # Le, or la?
        ("de", "Wir suchen einen [Konsens], der hält.", "einigung"),
        ("de", "Wir suchen einen breiten [Konsens].", "einigung"),
        ("de", "Wir [archivieren] die Akten.", "ablegen"),
        ("ja", "解決は[困難で]ある。", "難しい"),
    ],
)
def test_what_cannot_be_kept_grammatical_is_not_offered(language, marked, lemma):
    assert swapped(language, marked, lemma) is None


def test_a_german_noun_is_no_name_but_a_surname_is():
    german = load_lexicon("de")
    assert not german.spot_at("Wir suchen einen Konsens.", 18).is_name
    assert german.spot_at("Wir suchen Herrn Richter.", 18).is_name


def test_an_unlisted_compound_goes_by_its_parts():
    pack = load_lexicon("de").pack
    assert pack.word("kinderfensterhaus") is None and pack.word("hausfenster") is None
    assert pack.guess("hausfenster").complexity < pack.guess("xqzvwkjpt").complexity - 0.03
