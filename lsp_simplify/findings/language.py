"""Choosing the language in which to read each paragraph of a document."""

from itertools import chain

from lsp_simplify.prose.declared import declared_language
from lsp_simplify.prose.spans import Block, ProseSpan
from lsp_simplify.words.detection import Guess, guess, prevailing
from lsp_simplify.words.languages import code_of


class DocumentLanguage:
    def __init__(self, setting: str, format: str) -> None:
        self._setting, self._format = "" if setting == "auto" else setting, format
        self._guesses: dict[str, list[Guess]] = {}
        self._given = bool(self._setting)
        self.main = self._setting or "en"

    def update(self, text: str, blocks: list[Block]) -> bool:
        """True if paragraphs that have not changed may now be in another language."""
        known = self._guesses
        self._guesses = {
            block: known[block] if block in known else [guess(span.text) for span in spans]
            for _, block, spans in blocks
        }
        before = self.main, self._given
        given = self._setting or code_of(declared_language(text, self._format))
        self.main = given or prevailing(chain.from_iterable(self._guesses.values()))
        self._given = bool(given)
        return before != (self.main, self._given)

    def of(self, block: str, spans: list[ProseSpan]) -> list[str]:
        """For each span. Empty where it is clearly not in the language that was given."""
        return [self._one(*each) for each in zip(spans, self._guesses[block], strict=True)]

    def _one(self, span: ProseSpan, guess: Guess) -> str:
        if span.language:
            return code_of(span.language)
        if not guess.overrules(self.main, self._given):
            return self.main
        return "" if self._given else guess.language
