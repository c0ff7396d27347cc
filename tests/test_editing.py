"""Properties of a document under edits."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_simplify import Settings
from lsp_simplify.findings.document import Document
from lsp_simplify.prose.lines import Lines
from lsp_simplify.ranking.ranker import Ranker
from lsp_simplify.stages.lexicon import load_lexicon

ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
seeded = settings(max_examples=300, derandomize=True, deadline=None)


def edits(pieces):
    text = st.lists(st.sampled_from(pieces), max_size=12).map("".join)
    return st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), text), min_size=1, max_size=8)


def place(text, fraction, length):
    start = int(fraction * len(text))
    return start, min(start + length, len(text))


def document():
    return Document(Ranker(), Settings(), "markdown")


@seeded
@given(
    edits(["a", "é", "🐙", "\n", "\r", "\r\n", "\u2028", "\x0c"]), st.sampled_from(list(ENCODINGS))
)
def test_positions_stay_right_through_edits(changes, encoding):
    codec, unit = ENCODINGS[encoding]
    text, lines = "", Lines("", encoding)
    for fraction, length, new in changes:
        start, end = place(text, fraction, length)
        text = text[:start] + new + text[end:]
        lines.replace(start, end, new)
        assert lines.text == text
        for offset in range(len(text) + 1):
            if text[max(offset - 1, 0) : offset + 1] != "\r\n" or offset == 0:
                *above, own = re.split(r"\r\n|\r|\n", text[:offset])
                position = len(above), len(own.encode(codec)) // unit
                assert lines.position(offset) == position
                assert lines.offset(*position) == offset


PROSE = [
    *["We utilize it. ", "an arduous ", "in order to ", "more ", "colour ", "demeanor ", "🐙 "],
    *["\n", "\n\n", "\r\n", "```\n", "`", "**", "> ", "- ", "# ", "[", "](u) ", "---\n", "<!--"],
]


@seeded
@given(edits(PROSE))
def test_findings_after_edits_are_those_of_a_fresh_open(changes):
    text, edited = "", document()
    for fraction, length, new in changes:
        start, end = place(text, fraction, length)
        text = text[:start] + new + text[end:]
        edited.update(text)
        fresh = document()
        fresh.update(text)
        assert edited.findings() == fresh.findings()


@seeded
@given(st.lists(st.sampled_from(PROSE), max_size=20).map("".join))
def test_a_fix_changes_only_the_words_in_its_title(text):
    read = document()
    read.update(text)
    for finding in read.findings():
        for choice, substitute in enumerate(finding.substitutes):
            old, new = (side.split() for side in substitute.title.split(" → "))
            for start, end, replacement in finding.edits(choice):
                assert set(text[start:end].split()) <= set(old)
                assert set(replacement.split()) <= set(new)
            markup = [re.sub(r"[\w\s-]", "", each) for each in (text, finding.apply(text, choice))]
            assert markup[0] == markup[1]


def test_only_the_edited_sentence_is_scored_again(monkeypatch):
    text = "".join(f"We utilize tool {n}. It is arduous work, part {n}.\n\n" for n in range(300))
    edited = document()
    edited.update(text)
    lexicon, scanned = load_lexicon("en"), []
    scan = lexicon.scan
    monkeypatch.setattr(lexicon, "scan", lambda s, least: scanned.append(s) or scan(s, least))
    edited.update(text.replace("tool 150.", "tools 150."))
    assert scanned == ["We utilize tools 150."]
    assert len(edited.findings()) == 600
