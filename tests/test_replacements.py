"""Fixes that can be applied blind."""

import re

import pytest
from support import fixed

from lsp_simplify.grammar.base import Place, Swap
from lsp_simplify.stages.lexicon import load_lexicon
from lsp_simplify.stages.options import options_for
from lsp_simplify.words import layout


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The oar is a crude implement.", "The oar is a (crude|rough|simple) (implement|tool)."),
        (
            "She utilized it while he was commencing.",
            "She used it while he was (starting|beginning).",
        ),
        ("He utilizes two edifices.", "He uses two buildings."),
        ("They relinquished it.", "They ([a-z]+|let go of) it."),
        (
            "We have ascertained the cause.",
            "We have (found out|found|learned|determined) the cause.",
        ),
        ("# How To Ameliorate Soil", "# How To Improve Soil"),
        ("DO NOT UTILIZE THE LIFT", "DO NOT USE THE LIFT"),
        ("Ostensibly, yes. It is ostensibly so.", "[AS][a-z]+ly, yes. It is [as][a-z]+ly so."),
        ("It was an arduous climb.", "It was a (hard|difficult|tough) climb."),
        ("An arduous climb lay ahead.", "A (hard|difficult|tough) climb lay ahead."),
        ("She gave a veracious reply.", "She gave (an honest|a truthful) reply."),
        ("Here is an efficacious tip.", "Here is (a useful|an effective) tip."),
        ("It was a more arduous climb.", "It was a (harder|tougher|more difficult) climb."),
        ("Vitamin A ameliorates it.", "Vitamin A improves it."),
        ("It was an (arduous) climb.", r"It was a \((hard|difficult|tough)\) climb."),
        ("It got more and more arduous.", "It got more and more (hard|difficult|tough)."),
        ("Most arduous climbs end well.", "Most (hard|difficult|tough) climbs end well."),
        ("We met in order to talk prior to lunch.", "We met to talk before lunch."),
        ("The results were deleterious.", "The results were (harmful|damaging|bad)."),
        ("They must adhere to the rules.", "They must (adhere to|follow) the rules."),
        ("Cafe\u0301 staff utilize trays.", "Cafe\u0301 staff use trays."),
        ("Hi.\r\n\r\nWe utilize it.\r\n", "Hi.\r\n\r\nWe use it.\r\n"),
    ],
)
def test_first_fix(checker, text, expected):
    assert re.fullmatch(expected, fixed(checker, text))


def explained(checker, text, word):
    return checker.explain(text, text.index(word))


def suggestions(checker, text, word):
    return explained(checker, text, word).finding.suggestions


def test_irregular_forms_follow_the_tense(checker):
    past = suggestions(checker, "They commenced the work at dawn.", "commenced")
    perfect = suggestions(checker, "They have commenced the work.", "commenced")
    assert "began" in past and "begun" not in past
    assert "begun" in perfect and "began" not in perfect


def test_a_particle_never_lands_before_a_pronoun(checker):
    assert "find out" in suggestions(checker, "We must ascertain the facts.", "ascertain")
    assert "find out" not in suggestions(checker, "We must ascertain it.", "ascertain")


def test_an_adjective_that_only_follows_its_noun_is_not_put_before_one(checker):
    assert "everywhere" not in suggestions(checker, "We saw the ubiquitous weed.", "ubiquitous")


def test_spelling_follows_the_document(checker):
    text = "My {} painted the door. The paint had a pale hue."
    assert suggestions(checker, text.format("neighbor"), "hue")[0] == "color"
    assert suggestions(checker, text.format("neighbour"), "hue")[0] == "colour"


def test_another_spelling_is_no_simpler_word(checker):
    text = "The programme helps ageing staff, and is air-tight."
    for word, respelled in (("programme", "program"), ("ageing", "aging")):
        assert respelled not in suggestions(checker, text, word)


def test_a_title_shows_all_that_changes(checker):
    [finding] = checker.check("They built an edifice there.")
    assert finding.substitutes[0].title == "an edifice → a building"


def test_a_model_cannot_add_an_opposite_a_slur_a_misspelling_or_the_word_itself():
    lexicon = load_lexicon("en")
    spot = lexicon.spot("It was an arduous climb.", 10, 17)
    assert lexicon.pack.word("shitty").flags & layout.NEVER_OFFER
    proposed = ["easy", "shitty", "dificult", "arduous", "climbing!", "mountain", "tricky"]
    options = {option.word.text for option in options_for(spot, proposed)}
    assert options & set(proposed) == {"tricky"}


@pytest.mark.parametrize(
    "phrase",
    [
        "an honest",
        "an hour",
        "a hard",
        "a useful",
        "a usual",
        "an unusual",
        "a unique",
        "an unimportant",
        "a united",
        "an urgent",
        "an ugly",
        "an upper",
        "a european",
        "a one-time",
        "an onerous",
        "an easy",
        "a unanimous",
    ],
)
def test_the_article_goes_by_sound(phrase):
    article, word = phrase.split()
    swap = Swap(Place(["a"], []), word, "JJ", {}, ["JJ"])
    assert load_lexicon("en").grammar.mend(swap) == ([article], word)


def test_the_definition_is_of_the_sense_in_use(checker):
    assert (
        "instrument" in explained(checker, "The oar is a crude implement.", "implement").definition
    )
    assert "instrument" not in explained(checker, "We implement the plan.", "implement").definition
