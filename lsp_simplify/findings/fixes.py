"""Writing a substitute into its place: spelling, case, and the words before it."""

from collections.abc import Iterator

from lsp_simplify.findings.types import Edit
from lsp_simplify.stages.lexicon import Lexicon, Spot
from lsp_simplify.stages.options import Option


def sentence_edits(spot: Spot, option: Option, other_spelling: bool) -> list[Edit]:
    """Edits to the spot's sentence, in order. The last puts the substitute in.

    There are none if the sentence cannot be kept grammatical.
    """
    lexicon = spot.lexicon
    if not (found := lexicon.grammar.mend(option.swap(spot))):
        return []
    mended, text = found[0], spelled(lexicon, found[1], option.tag, other_spelling)
    shouting = spot.text.isupper()
    edits, model = [], spot.text
    tokens = spot.before[len(spot.before) - len(mended) :]
    next_starts = [*(token.start for token in tokens[1:]), spot.start]
    for token, new, next_start in zip(tokens, mended, next_starts, strict=False):
        old, end = spot.sentence[token.start : token.end], token.end
        if not new:
            # A word that goes takes its space along, and leaves its capital to the substitute.
            edits.append(Edit(token.start, next_start, ""))
            model = model if shouting or old.islower() else old
        elif new != token.text:
            if new.endswith("'") != token.text.endswith("'"):  # An elided word has no space.
                new, end = new if new.endswith("'") else new + " ", next_start
            new = new.replace("'", "’") if "’" in spot.sentence else new
            edits.append(Edit(token.start, end, new.upper() if shouting else _like(old, new)))
    if shouting:
        text = text.upper()
    elif spot.in_title:
        text = " ".join(_titled(text, lexicon.grammar.minor_words, model))
    else:
        text = _like(model, text)
    return [*edits, Edit(spot.start, spot.end, text)]


def spelled(lexicon: Lexicon, text: str, tag: str, other_spelling: bool) -> str:
    if not other_spelling:
        return lexicon.grammar.written(text, tag)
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
