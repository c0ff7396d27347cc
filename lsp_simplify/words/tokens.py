"""Sentences and tokens."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import spacy
from spacy.symbols import IDX, LENGTH, NORM, ORTH
from spacy.tokenizer import Tokenizer as SpacyTokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from spacy.vocab import Vocab

from lsp_simplify.prose.spans import OPAQUE

LONGEST_SENTENCE = 1000
_MOST_STRINGS = 100_000
_FOOTNOTE = r"\[(?:\^[\w-]+|\d+)\]"
# After an initial or a short title such as `Mr.`, a full stop ends nothing.
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[^\W\d]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)"
    rf"(?:[\"'”’)\]\ufffc]|{_FOOTNOTE})*\s+(?![\sa-z])"
    r"|[。！？][」』）]*\s*"
)
# Templates, code in backticks, and runs that are plainly an address, a path, a flag or a name
# in code. Markup aside, these turn up in every format.
_NOT_PROSE = re.compile(
    _FOOTNOTE + r"|\{[^{}]*\}|`[^`]*`"
    r"|(?<!\S)(?:[(\"']?(?:--?|[#$%.:])\w|\S*?(?:[/\\_@=<>]|::|\w[.:(]\w|\w\(\)))\S*"
    r"|(?<=\w )[A-HJ-Z](?= [a-z])"  # A label, as in `vitamin A helps`, is no article.
)
# Every match of that has one of these, and most sentences have none.
_SIGN_OF_CODE = re.compile(r"[\[{`/\\_@=<>]|[-#$%.:(]\w|::|\(\)| [A-HJ-Z] ")
_COMPOUND = re.compile(r"[\w\u00ad\ufffc]+(?:[-‐‑][\w\u00ad\ufffc]+)+$")
_MARK = r"(?<=[^\ufffc-])\ufffc+"  # What follows a word closely is mostly a footnote's mark.
_FOLD = str.maketrans("’‐‑", "'--", "\u00ad\u200b\u2060")


class Token(NamedTuple):
    text: str  # As the pack spells it: see `fold`.
    start: int
    end: int


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text.translate(_FOLD)).lower()


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence and its offset. One that never ends is cut at a space."""
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        while start < end:
            stop = min(end, start + LONGEST_SENTENCE)
            if stop < end:
                stop = text.rfind(" ", start, stop) + 1 or stop
            yield start, text[start:stop].rstrip()
            start = stop


class Tokenizer:
    """spaCy's rules for a language, with hyphenated compounds kept whole.

    Its rules for French take seconds to load, so all but English use the general ones (`xx`),
    and a pattern for the words that elide.
    """

    def __init__(self, language: str, elisions: str = "") -> None:
        self._rules = spacy.util.get_lang_class(language).Defaults
        self._elisions = [rf"(?i:{elisions})['’]"] if elisions else []
        self._spacy = self._fresh()
        # It also lets all the uses of a word share one string.
        self._spelled = lru_cache(maxsize=1 << 15)(self._spell)
        # The ends of contractions stand for whole words: `n't` is `not`. `'s` could be any.
        self._long_forms: dict[str, str] = {
            fold(part[ORTH]): part[NORM]
            for parts in self._rules.tokenizer_exceptions.values()
            for part in parts[1:]
            if "'" in part[ORTH] and len(part[ORTH]) > 2 and part.get(NORM, "").isalpha()
        }

    def _fresh(self) -> SpacyTokenizer:
        # A bare vocabulary skips the word attributes that we never read.
        return SpacyTokenizer(
            Vocab(),
            rules=self._rules.tokenizer_exceptions,
            prefix_search=compile_prefix_regex(
                [*self._elisions, *(self._rules.prefixes or ())]
            ).search,
            suffix_search=compile_suffix_regex([_MARK, *(self._rules.suffixes or ())]).search,
            infix_finditer=compile_infix_regex(self._rules.infixes or ()).finditer,
            token_match=_COMPOUND.match,
        )

    def __call__(self, sentence: str) -> list[Token]:
        # spaCy remembers every string that it has seen.
        if len(self._spacy.vocab) > _MOST_STRINGS:
            self._spacy = self._fresh()
        text = sentence
        if _SIGN_OF_CODE.search(text):
            text = _NOT_PROSE.sub(lambda match: OPAQUE * len(match[0]), text)
        places = self._spacy(text.encode(errors="replace").decode()).to_array([IDX, LENGTH])
        spelled, new = self._spelled, tuple.__new__  # `Token(...)` takes twice as long.
        return [
            new(Token, (spelled(word), start, end))
            for start, length in places.tolist()
            if not (word := text[start : (end := start + length)]).isspace()
        ]

    def _spell(self, word: str) -> str:
        return self._long_forms.get(folded := fold(word), folded)
