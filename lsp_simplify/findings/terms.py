"""A project's terms: words that its pages, taken together, use too often to be slips."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lsp_simplify.findings import policy
from lsp_simplify.findings.document import Document
from lsp_simplify.stages.lexicon import Spot


class Term(NamedTuple):
    word: str
    uses: int
    files: int


def propose_terms(documents: Sequence[Document]) -> list[Term]:
    """Those that a short page would flag, commonest first."""
    uses, files, spots = Counter[str](), Counter[str](), dict[str, Spot]()
    for document in documents:
        uses += document.uses
        files.update(document.uses.keys())
        spots |= {case.lemma: case.spot for case in document.fixable()}
    length = sum(document.length for document in documents)
    return [
        Term(word, count, files[word])
        for word, count in sorted(uses.items(), key=lambda each: (-each[1], each[0]))
        if word in spots and policy.is_term(spots[word], count, length)
    ]
