"""Writing a substitute into its place: spelling, case, and the words before it."""

from collections.abc import Iterator

from lsp_simplify.findings.types import Edit
from lsp_simplify.stages.lexicon import Lexicon, Option, Spot
from lsp_simplify.words.grammar import Swap


def sentence_edits(spot: Spot, option: Option, other_spelling: bool) -> list[Edit]:
    """Edits to the spot's sentence, in order. The last puts the substitute in."""
    lexicon, (before, after) = spot.lexicon, spot.neighbours()
    swap = Swap(before, option.word.text, after, option.tag, option.entry.forms)
    mended, text = lexicon.grammar.mend(swap)
    text = spelled(lexicon, text, other_spelling)
    shouting = spot.text.isupper()
    edits, model = [], spot.text
    tokens = spot.before[len(spot.before) - len(mended) :]
    for token, new in zip(tokens, mended, strict=True):
        old = spot.sentence[token.start : token.end]
        if not new:
            # A word that goes takes its space along, and leaves its capital to the substitute.
            edits.append(Edit(token.start, spot.start, ""))
            model = model if shouting or old.islower() else old
        elif new != token.text:
            edits.append(Edit(token.start, token.end, new.upper() if shouting else _like(old, new)))
    if shouting:
        text = text.upper()
    elif spot.in_title:
        text = " ".join(_titled(text, lexicon.grammar.minor_words, model))
    else:
        text = _like(model, text)
    return [*edits, Edit(spot.start, spot.end, text)]


def spelled(lexicon: Lexicon, text: str, other_spelling: bool) -> str:
    if not other_spelling:
        return text
    return " ".join(lexicon.pack.other_spellings.get(word, word) for word in text.split(" "))


def title(spot: Spot, edits: list[Edit]) -> str:
    start = edits[0].start
    new = old = spot.sentence[start : spot.end]
    for edit in reversed(edits):
        new = new[: edit.start - start] + edit.text + new[edit.end - start :]
    return " ".join(f"{old} → {new}".split())


def _like(model: str, text: str) -> str:
    return text[0].upper() + text[1:] if model[0].isupper() else text


def _titled(text: str, minor_words: frozenset[str], model: str) -> Iterator[str]:
    first, *rest = text.split(" ")
    yield _like(model, first)
    yield from (word if word in minor_words else word.capitalize() for word in rest)
