"""The tagged format that a model is trained on and asked in.

    <context> We commence at noon.</context><target> commence</target><score>3</score>
    <alternatives> start, begin</alternatives>

It is one line. The context comes first so that the words of a sentence share a prefix, and a
space follows a tag so that a word has the same tokens as in running text.
"""

import re
import unicodedata

DIGITS = "12345"
MAX_ALTERNATIVES = 3
CONTEXT_CHARACTERS = 400
END = "</"
"""Ends the alternatives. The rest of the closing tag says nothing, so it is never generated."""

_TARGET_CHARACTERS = 80
_ALTERNATIVE_CHARACTERS = 40
_ALTERNATIVE_WORDS = 4
_NO_BRACKETS = str.maketrans("<>", "‹›")


def score_prompt(sentence: str, target: str, limit: int = CONTEXT_CHARACTERS) -> str:
    """The text whose next token is the score. At most `limit` characters of context are kept."""
    target = _inert(target)[: min(limit, _TARGET_CHARACTERS)]
    context = _around(_inert(sentence), target, limit)
    return f"<context> {context}</context><target> {target}</target><score>"


def shared_part(prompt: str) -> str:
    """The start of a score prompt that does not depend on the target."""
    return "".join(prompt.partition("<target>")[:2])


def score_field(digit: str) -> str:
    """What follows `score_prompt`, up to where the alternatives start."""
    return f"{digit}</score><alternatives>"


def alternatives_field(alternatives: list[str]) -> str:
    """What follows `score_field`."""
    return f" {', '.join(alternatives)}{END}"


def nearest_digit(complexity: float) -> str:
    """The digit for a complexity from 0 to 1."""
    return DIGITS[round(complexity * (len(DIGITS) - 1))]


def is_finished(sample: str) -> bool:
    """Whether more text could not change what `parse_alternatives` gives."""
    return _finished_part(sample) is not None


def parse_alternatives(sample: str) -> list[str]:
    """The distinct, lower-cased plain words and phrases that a sample offers."""
    finished = _finished_part(sample)
    # The last item of a sample that was cut short may be half a word.
    items = sample.split(",")[:-1] if finished is None else finished.split(",")
    words = (item.strip(" ").lower() for item in items)
    return list(dict.fromkeys(word for word in words if is_plain(word)))


def is_plain(text: str) -> bool:
    """Whether this is a word or short phrase: letters, joined by a space, hyphen or apostrophe."""
    return (
        len(text) <= _ALTERNATIVE_CHARACTERS
        and text.count(" ") < _ALTERNATIVE_WORDS
        and all(_is_letters(part) for part in re.split("[ '’-]", text))
    )


def _is_letters(text: str) -> bool:
    # Some scripts write their vowels as combining marks, which `isalpha` refuses.
    return text[:1].isalpha() and all(unicodedata.category(c)[0] in "LM" for c in text)


def _finished_part(sample: str) -> str | None:
    body, *rest = re.split("[<\n]", sample.lstrip(), maxsplit=1)
    items = body.split(",")
    return ",".join(items[:MAX_ALTERNATIVES]) if rest or len(items) > MAX_ALTERNATIVES else None


def _inert(text: str) -> str:
    """One line with no way to write a tag, and nothing that UTF-8 or C cannot carry."""
    text = re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)
    return " ".join(text.translate(_NO_BRACKETS).split())


def _around(sentence: str, target: str, limit: int) -> str:
    if len(sentence) <= limit:
        return sentence
    whole_word = re.search(rf"(?<!\w){re.escape(target)}(?!\w)", sentence, re.IGNORECASE)
    at = whole_word.start() if whole_word else max(sentence.find(target), 0)
    start = max(0, min(at - (limit - len(target)) // 2, len(sentence) - limit))
    end = start + limit
    # Cut between words, where the script has spaces.
    if start > 0 and (space := sentence.find(" ", start - 1, at)) >= 0:
        start = space + 1
    if end < len(sentence) and (space := sentence.rfind(" ", at + len(target), end + 1)) >= 0:
        end = space
    return sentence[start:end]
