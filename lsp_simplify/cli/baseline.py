"""A baseline: findings that a project has agreed to live with, so that only new ones count.

For each file and word it holds a checksum of each finding's line. A finding whose line has since
been edited is still known, as long as the word is not flagged more often than before.
"""

import json
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from lsp_simplify.cli.output import Located
from lsp_simplify.cli.sources import Source
from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import Encoding, read_text, write_file
from lsp_simplify.words.tokens import fold

_AROUND = 60  # Characters of the line on each side of the word.
_Files = dict[str, dict[str, list[str]]]


class Baseline:
    def __init__(self, path: Path, must_exist: bool) -> None:
        self._path = path
        self._files = self._read() if must_exist or path.exists() else {}

    def new_among(self, found: Sequence[Located]) -> list[Located]:
        left = {
            (name, word): Counter(sums)
            for name, words in self._files.items()
            for word, sums in words.items()
        }
        moved, new = [], []
        for each in found:
            known = left.get((self._name(each.source), each.finding.lemma), Counter())
            if known[checksum := _checksum(each)]:
                known[checksum] -= 1
            else:
                moved.append((each, known))
        for each, known in moved:
            if spare := next(known.elements(), None):
                known[spare] -= 1
            else:
                new.append(each)
        return new

    def write(self, sources: Sequence[Source], found: Sequence[Located]) -> None:
        """What it held about files that were not checked now is kept, if they still exist."""
        files = {n: words for n, words in self._files.items() if (self._path.parent / n).exists()}
        files |= {self._name(source): defaultdict(list) for source in sources}
        for each in found:
            files[self._name(each.source)][each.finding.lemma].append(_checksum(each))
        content = {"baseline": 1, "files": {name: words for name, words in files.items() if words}}
        write_file(self._path, json.dumps(content, indent=1, sort_keys=True) + "\n", Encoding())

    def _name(self, source: Source) -> str:
        try:
            return Path(os.path.relpath(source.path, self._path.parent)).as_posix()
        except ValueError as error:  # On Windows, from one drive to another.
            raise SimplifyError(f"keep {self._path} on the drive of {source.path}") from error

    def _read(self) -> _Files:
        try:
            files = json.loads(read_text(self._path))["files"]
            return {
                name: {word: list(map(str, sums)) for word, sums in words.items()}
                for name, words in files.items()
            }
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise SimplifyError(
                f"{self._path} is not a baseline; give --write-baseline a new file's name"
            ) from error


def _checksum(located: Located) -> str:
    text, finding = located.lines.text, located.finding
    before = (text[max(finding.start - _AROUND, 0) : finding.start] + " ").splitlines()[-1]
    after = (" " + text[finding.end : finding.end + _AROUND]).splitlines()[0]
    return f"{zlib.crc32(' '.join(fold(before + after).split()).encode(errors='replace')):08x}"
