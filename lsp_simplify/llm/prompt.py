"""The tagged format that a model is trained on and asked in.

    <context> We commence at noon.</context><target> commence</target><score>3</score>
    <alternatives> start, begin</alternatives>

It is one line. The context comes first so that the words of a sentence share a prefix, and a
space follows a tag so that a word has the same tokens as in running text. A model may also be
trained to write `<analysis> ...</analysis>` before the score.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from enum import StrEnum

DIGITS = "12345"
MAX_ALTERNATIVES = 3
CONTEXT_CHARACTERS = 400
END = "</"
"""Ends a field. The rest of the closing tag says nothing, so it is never generated."""
ANALYSIS_CHARACTERS = 300
TUNING_KEY = "lsp_simplify.tuning"
"""Holds a `Tuning` in the metadata of the GGUFs that we write."""

_TARGET_CHARACTERS = 80
_ALTERNATIVE_CHARACTERS = 40
_ALTERNATIVE_WORDS = 4
# Catalan has a middle dot inside words, and Sinhala a zero-width joiner.
_JOINERS = "[ '’·\u200d-]"
_NO_BRACKETS = str.maketrans("<>", "‹›")

Tokenize = Callable[[str], list[int]]


class Tuning(StrEnum):
    NONE = "none"
    """It has never seen this format."""
    TAGGED = "tagged"
    ANALYSIS = "analysis"
    """It writes an analysis before the score. It can also be asked without one."""


def tuning_of(metadata: Mapping[str, str]) -> Tuning:
    """What a GGUF was trained on, by its metadata."""
    if metadata.get(TUNING_KEY) in list(Tuning):
        return Tuning(metadata[TUNING_KEY])
    # Other converters name a model. Ours does not, and its first files had no key.
    return Tuning.NONE if "general.name" in metadata else Tuning.TAGGED


def digit_tokens(tokenize: Tokenize) -> list[int]:
    """The digits' tokens as they follow a prompt. Alone, SentencePiece puts a space before one."""
    return [tokenize(score_prompt("", "") + digit)[-1] for digit in DIGITS]


def before_digit(tokenize: Tokenize, text: str) -> list[int]:
    """The tokens of a text that ends in `<score>`, such that the next token is the digit."""
    return tokenize(text + DIGITS[0])[:-1]


def score_prompt(sentence: str, target: str, limit: int = CONTEXT_CHARACTERS) -> str:
    """The text whose next token is the score. At most `limit` characters of context are kept."""
    context, target = excerpt(sentence, target, limit)
    return f"<context> {context}</context><target> {target}</target><score>"


def excerpt(sentence: str, target: str, limit: int) -> tuple[str, str]:
    """At most `limit` characters around the target, and the target, both inert."""
    target = inert(target)[: min(limit, _TARGET_CHARACTERS)]
    return _around(inert(sentence), target, limit), target


def analysis_prompt(prompt: str) -> str:
    """From a score prompt, the text that an analysis follows, up to its first `<`."""
    return prompt.removesuffix("<score>") + "<analysis>"


def analysis_field(analysis: str) -> str:
    """What follows `analysis_prompt`."""
    return f" {inert(analysis)[:ANALYSIS_CHARACTERS].rstrip()}{END}"


def with_analysis(prompt: str, analysis: str) -> str:
    """A score prompt with an analysis put in. Its next token is still the score."""
    return f"{analysis_prompt(prompt)}{analysis_field(analysis)}analysis><score>"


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
    text = re.sub("(?<=.)[\u200d·](?=.)", "", text)  # Inside Sinhala's words, and Catalan's.
    return (
        len(text) <= _ALTERNATIVE_CHARACTERS
        and text.count(" ") < _ALTERNATIVE_WORDS
        and all(_is_letters(part) for part in re.split(_JOINERS, text))
    )


def _is_letters(text: str) -> bool:
    # Some scripts write their vowels as combining marks, which `isalpha` refuses.
    return text[:1].isalpha() and all(unicodedata.category(c)[0] in "LM" for c in text)


def _finished_part(sample: str) -> str | None:
    body, *rest = re.split("[<\n]", sample.lstrip(), maxsplit=1)
    items = body.split(",")
    return ",".join(items[:MAX_ALTERNATIVES]) if rest or len(items) > MAX_ALTERNATIVES else None


def inert(text: str) -> str:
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
