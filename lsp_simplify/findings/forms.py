"""The forms of a word or phrase that a team wrote down, whether or not the pack has it."""

import re

from lsp_simplify.words.pack import Pack

# English endings by tag, as (pattern, replacement): the first pattern that matches is used.
_S = ((r"(?<=[^aeiou])y$", "ies"), (r"(?<=[sxz])$|(?<=[cs]h)$", "es"), (r"$", "s"))
_DOUBLED = r"^([^aeiou]*[aeiou]([bdgmnpt]))$"
_ED = ((r"(?<=[^aeiou])y$", "ied"), (_DOUBLED, r"\1\2ed"), (r"e?$", "ed"))
_ING = ((r"ie$", "ying"), (r"(?<=[^eoy])e$", "ing"), (_DOUBLED, r"\1\2ing"), (r"$", "ing"))
_REGULAR = {"NNS": _S, "VBZ": _S, "VBD": _ED, "VBN": _ED, "VBG": _ING}
_DEGREES = {"JJR": "more", "JJS": "most"}
TAGS = (*_REGULAR, *_DEGREES)


def listed_forms(pack: Pack, text: str) -> dict[str, str]:
    """By tag, those that the pack knows. Where it has two, the commoner entry's."""
    word = pack.word(text)
    readings = sorted(word.readings, key=lambda each: each.prior) if word else []
    entries = [entry for each in readings if (entry := pack.entry(each.entry)).lemma == text]
    return {tag: form for entry in entries for tag, form in entry.forms.items()}


def inflect(pack: Pack, text: str, tag: str) -> str:
    """A phrase bends at its head: a verb's first word, or a noun's last before any `of`."""
    if tag not in TAGS:
        return text
    if form := listed_forms(pack, text).get(tag):
        return form
    if tag in _DEGREES:
        return f"{_DEGREES[tag]} {text}"
    if len(words := text.split(" ")) > 1:
        head = 0 if tag != "NNS" else words.index("of", 1) - 1 if "of" in words[1:] else -1
        words[head] = inflect(pack, words[head], tag)
        return " ".join(words)
    if (word := pack.word(text)) and word.readings and not listed_forms(pack, text):
        return text  # It is inflected already, as `people` or `settings` may be.
    pattern, ending = next(rule for rule in _REGULAR[tag] if re.search(rule[0], text))
    return re.sub(pattern, ending, text, count=1)
