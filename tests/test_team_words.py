"""Ignoring, allowed words, a team's own words, and fixes in bulk."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import fixed, words

from lsp_simplify import Checker, Settings, check
from lsp_simplify.findings import bulk
from lsp_simplify.findings.types import apply_edits

PREFER = {
    "leverage": "use",
    "whitelist": "allowlist",
    "reach out to": ["contact", "write to"],
    "utilize": "make use of",
    "author": "write",
    "stakeholder": "point of contact",
    "e.g.": "for example",
    "ASAP": "soon",
    "Github": "GitHub",
}


@pytest.fixture(scope="module")
def team():
    return Checker(Settings(stage="lexicon", prefer=PREFER))


def document(checker, text):
    return checker.documents([(text, "markdown", checker.settings)])[0]


def test_comments_switch_findings_off(team):
    text = "<!-- simplify off -->\n\nAn arduous day.\n\n<!-- simplify on -->\n\nAn arduous day."
    assert [finding.start for finding in team.check(text)] == [text.rindex("arduous")]
    text = "An arduous day. <!-- simplify ignore -->"
    assert team.check(text) == []
    assert "comment" in team.explain(text, 4).left_alone


def test_an_allowed_compound_or_phrase_does_not_allow_its_parts():
    text = "A quasi-ubiquitous, ubiquitous weed."
    [finding] = check(text, stage="lexicon", mark_all=True, allow=["quasi-ubiquitous"])
    assert finding.start == text.rindex("ubiquitous")
    text = "Arduous\ntrails make an arduous day."
    [finding] = check(text, stage="lexicon", allow=["arduous trail"])
    assert finding.start == text.index("arduous")


def test_an_allowed_word_covers_its_forms_and_beats_the_team():
    assert words("She utilized it. We commence.", allow=["Utilize"]) == ["commence"]
    assert words("We leveraged it.", allow=["leverage"], prefer=PREFER) == []


def test_always_hard_words_are_flagged_at_every_level_however_often():
    text = "The house has houses and a zorble. Mr House left.\n\n" * 5
    found = words(text, level="expert", hard=["house", "zorble"])
    assert found == ["house", "houses", "zorble"] * 5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She leverages it. We are leveraging it.", "She uses it. We are using it."),
        ("# Leverage The Cloud", "# Use The Cloud"),
        ("A whitelist. It whitelisted us.", "An allowlist. It allowlisted us."),
        ("We have reached\nout to him.", "We have contacted him."),
        ("They utilized it.", "They made use of it."),
        ("He authored it. It was authored by me.", "He wrote it. It was written by me."),
        ("Ask the stakeholders.", "Ask the points of contact."),
        ("Eat fruit (e.g., pears) ASAP.", "Eat fruit (for example, pears) soon."),
        ("Use Github or else try GitHub.", "Use GitHub or else try GitHub."),
        ("See a/leverage/b, `leverage`, leverage() and leverage-based x_leverage.", None),
    ],
)
def test_preferred_swaps_are_inflected_for_their_place(team, text, expected):
    assert fixed(team, text) == (expected or text)


def test_preferred_swaps_come_first(team):
    assert team.check("She utilized it.")[0].suggestions[:2] == ["made use of", "used"]


def test_bulk_fixes_leave_headings_and_labels(team):
    text = '# We leverage it\n\nClick **We leverage it** or "we leverage it". We leverage it.'
    read = document(team, text)
    assert len(read.findings()) == 4
    assert [f.start for f, _ in bulk.confident(read)] == [text.rindex("leverage")]


_PIECES = ["a", "an", "more", "whitelist", "leveraged", "arduous", "e.g.", "ASAP", "*", "\n", "é🐙"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=12).map(" ".join))
def test_bulk_edits_equal_single_ones_from_the_end(team, text):
    findings = team.check(text)
    assert all(text[each.start : each.end] == each.word for each in findings)
    edits = bulk.edits_for((each, 0) for each in findings if each.substitutes)
    expected = text
    for finding in reversed(findings):
        expected = finding.apply(expected) if finding.substitutes else expected
    assert apply_edits(text, edits) == expected
