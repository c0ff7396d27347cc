"""The most that one document may hold. Each limit is far above what a long book has."""

from lsp_simplify.errors import SimplifyError

CHARACTERS = 10_000_000
LINES = 500_000
DEPTH = 50
"""Of markup that is parsed again inside itself, such as a note in a note."""
HARD_WORDS = 100_000
"""Words that may be hard, less the document's terms. Every finding is one of these."""


class OverLimit(SimplifyError):
    def __init__(self, limit: int, what: str, name: str = "the text") -> None:
        super().__init__(f"{name} is over the limit of {limit:,} {what}")
        self._limit = limit, what

    def naming(self, name: str) -> "OverLimit":
        return OverLimit(*self._limit, name)


def check_size(text: str, name: str = "the text") -> None:
    if len(text) > CHARACTERS:
        raise OverLimit(CHARACTERS, "characters; split it", name)
    if len(text) > LINES and max(text.count("\n"), text.count("\r")) > LINES:
        raise OverLimit(LINES, "lines; split it", name)


def check_depth(depth: int) -> None:
    if depth > DEPTH:
        raise OverLimit(DEPTH, "levels of nested markup")
