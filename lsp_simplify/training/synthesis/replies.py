"""What is kept of a teacher's replies. Anything that is not plainly right is left out."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from lsp_simplify.llm import prompt
from lsp_simplify.llm.chat import inert
from lsp_simplify.words.detection import guess
from lsp_simplify.words.tokens import sentences

_SHORTEST, _LONGEST = 15, 300
_BULLET = re.compile(r"^\s*(?:[-*•・]|\d+[.)]\s|\d+[．、）])\s*")
_QUOTED = re.compile(r"[\"“«「]([^\"“”«»「」]*)[\"”»」]")
# A line without an ending is a title, a remark such as `Here they are:`, or was cut short.
_SENTENCE = re.compile(r"[^\[\]<>{}|`*_#\\]+[.!?。！？][\"”’»」)]?")
_OBJECT = re.compile(r"\{[^{}]*\}")


class Label(NamedTuple):
    score: int
    alternatives: list[str]
    analysis: str


def lines_of(reply: str) -> list[str]:
    """Without the numbers, bullets, bold type and quotation marks that models put in."""
    lines = (_BULLET.sub("", line.replace("**", "")) for line in _answer(reply).splitlines())
    plain = (" ".join(line.split()) for line in lines if line.strip())
    return [match[1].strip() if (match := _QUOTED.fullmatch(line)) else line for line in plain]


def is_sentence(text: str, language: str) -> bool:
    return (
        _SHORTEST <= len(text) <= _LONGEST
        and _SENTENCE.fullmatch(text) is not None
        and len(list(sentences(text))) == 1
        and _is_visible(text)
        and guess(text).language == language
    )


def ranking_of(reply: str, words: Sequence[str]) -> list[str] | None:
    """The words in the reply's order, if it has most of them."""
    known = {word.lower(): word for word in words}
    items = (item for line in lines_of(reply) for item in re.split("[,、，:]", line))
    named = (item.strip(" .。\"'").lower() for item in items)
    ranked = list(dict.fromkeys(known[item] for item in named if item in known))
    return ranked if len(ranked) >= max(2, 0.7 * len(words)) else None


def label_of(reply: str, word: str) -> Label | None:
    try:
        stated = json.loads(_OBJECT.findall(_answer(reply))[0])
        score, offered, analysis = stated["score"], stated["alternatives"], stated["analysis"]
    except (ValueError, LookupError, RecursionError):
        return None
    if str(score) not in list(prompt.DIGITS) or not isinstance(offered, list):
        return None
    if not (isinstance(analysis, str) and inert(analysis) and _is_visible(inert(analysis))):
        return None
    plain = (each.strip() for each in offered if isinstance(each, str))
    words = {each.lower(): each for each in plain if prompt.is_plain(each)}
    words.pop(word.lower(), None)
    return Label(int(score), list(words.values())[: prompt.MAX_ALTERNATIVES], inert(analysis))


def _answer(reply: str) -> str:
    """Less the thoughts that a reasoning model writes first, finished or not."""
    return reply.rpartition("</think>")[2].partition("<think>")[0]


def _is_visible(text: str) -> bool:
    """Sinhala needs the joiner, and no other control character is wanted."""
    return all(unicodedata.category(each)[0] != "C" for each in text.replace("\u200d", ""))
