"""Unlabelled text in one language, from a folder of documents."""

from collections.abc import Iterator
from pathlib import Path

from lsp_simplify.prose.files import read_text
from lsp_simplify.prose.formats import BlockReader, format_named, format_of
from lsp_simplify.words.detection import guess
from lsp_simplify.words.tokens import sentences


def folder_sentences(folder: Path, language: str) -> Iterator[str]:
    """A translation may have paragraphs that are still in English; those are left out."""
    for path in sorted(folder.iterdir()):
        if format := format_of(path.name):
            for _, _, spans in BlockReader(format_named(format)).read(read_text(path)):
                for text in (span.text for span in spans if guess(span.text).language == language):
                    yield from (sentence for _, sentence in sentences(text))
