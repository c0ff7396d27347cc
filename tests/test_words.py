"""Which words are flagged, and which are left alone."""

import pytest
from support import words

from lsp_simplify import check


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They’ve left--we’ll commence.", ["commence"]),
        ("We ame\u00adliorate it.", ["ame\u00adliorate"]),
        ("We\u00a0utilize\u00a0it.", ["utilize"]),
        ("Ms Quillfeather moved to Zennor.", []),
        ("WELCOME TO ZENNOR", []),
        ("They sailed on the Endeavour with Ms Arduous.", []),
        ("The function returns an integer.", []),
        ("A quasi-ubiquitous, ubiquitous weed.", ["ubiquitous"]),
        ("Never write “utilize” in a letter.", []),
        ("It was a foregone conclusion, and the storm will wreak havoc.", []),
        ("Nous allons voir si le spectacle commence demain avec nos amis.", []),
        ("We utilize it.\n\nСьогодні тепло.", ["utilize"]),
        ("We utilize kubectl, kubelet and etcd.", ["utilize"]),
        ("Run docs:utilize now.", []),
        ("We utilize[^1] it.[^1] Commence now.\n\n[^1]: x", ["utilize", "Commence"]),
        ("See Table 2. Utilize Docker to build it.", ["Utilize"]),
        ("- 🐙 (Utilize it.)", ["Utilize"]),
        ("", []),
    ],
)
def test_flags(checker, text, expected):
    assert [finding.word for finding in checker.check(text)] == expected


def test_no_finding_covers_part_of_a_word():
    assert words("The commencement was fun.", mark_all=True) == ["commencement"]


def test_a_wordy_word_never_becomes_a_term():
    assert words("We utilize it.\n\n" * 200) == ["utilize"] * 200


@pytest.mark.parametrize("level", ["learner", "general", "expert"])
def test_technical_entries_of_the_plain_language_list_are_not_used(level):
    assert words("The function takes one option.\n\n" * 200, level=level) == []


def test_a_word_that_the_document_keeps_using_is_its_term():
    assert words("The data is mutable.", mark_all=True) == ["mutable"]
    assert words("The data is mutable.\n\n" * 4, mark_all=True) == []


def test_a_specialist_document_keeps_even_the_terms_that_it_uses_once():
    text = "The order is deterministic."
    assert words(text, mark_all=True) == ["deterministic"]
    assert words("The algorithm reads a mutable value.\n\n" * 8 + text, mark_all=True) == []


def test_each_level_flags_less_than_the_one_before():
    text = "We obtain food in order to ameliorate the diet."
    assert words(text, level="learner") == ["obtain", "in order to", "ameliorate"]
    assert words(text) == ["in order to", "ameliorate"]
    assert words(text, level="expert") == ["ameliorate"]


def test_a_hard_word_with_no_substitute_is_marked_only_on_request():
    text = "We saw a pangolin there."
    assert words(text) == []
    [finding] = check(text, stage="lexicon", mark_all=True)
    assert (finding.word, finding.suggestions) == ("pangolin", [])
