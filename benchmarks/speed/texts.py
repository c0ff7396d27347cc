"""The texts that are timed. They come from Debian's packages, and are kept in the work folder."""

import gzip
import json
import re
import subprocess
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lsp_simplify import paths
from lsp_simplify.prose.formats import FORMATS, BlockReader
from lsp_simplify.prose.spans import OPAQUE, ProseSpan
from lsp_simplify.training.rows import read_rated

WORK = Path(__file__).parents[2] / "build" / "speed"
SIZES = {"1k": 1_000, "10k": 10_000, "100k": 100_000, "1M": 1_000_000}
_PACKAGES = [
    "debian-handbook",
    "emacs-common",
    "git-doc",
    "libpython3.11-stdlib",
    "libsqlite3-dev",
    "python3.11-doc",
    "texlive-latex-base-doc",
]
_PYTHON_DOCS = "usr/share/doc/python3.11/html/"
_PARTS = ["tutorial", "faq", "howto", "reference", "using", "extending", "library", "c-api"]
_REAL_FILES = {
    "text": "usr/share/emacs/*/etc/NEWS.24",
    "rst": _PYTHON_DOCS + "_sources/library/stdtypes.rst.txt",
    "latex": "usr/share/doc/**/amsldoc.tex*",
    "html": _PYTHON_DOCS + "library/stdtypes.html",
    "asciidoc": "usr/share/doc/git-doc/user-manual.txt",
    "org": "usr/share/emacs/*/etc/ORG-NEWS",
    "python": "usr/lib/python3.11/_pydecimal.py",
    "c": "usr/include/sqlite3.h",
}
TIMED_FORMATS = ["markdown", "mdx", "git-commit", "notebook", "typst", *_REAL_FILES]
_FORMAT_CHARACTERS, _LANGUAGE_CHARACTERS = 150_000, 30_000
_SMALL_FILES, _SMALL_WORDS = 5000, 40


class Sample(NamedTuple):
    name: str
    path: Path
    """A file, or a folder of them."""
    format: str = "markdown"
    language: str = "en"

    def prose(self) -> list[str]:
        files = sorted(self.path.rglob("*.md")) if self.path.is_dir() else [self.path]
        texts = (file.read_text("utf-8") for file in files)
        return [span.text for text in texts for _, span in prose_of(text, self.format)]


def sized(size: str) -> Sample:
    return _saved(f"{size} words", _first(SIZES[size], _markdown().split("\n\n")))


def one_paragraph() -> Sample:
    paragraphs = [each for each in _markdown().split("\n\n") if each[:1].isalpha()]
    return _saved("One paragraph of 100k", _first(SIZES["100k"], paragraphs).replace("\n\n", "\n"))


def one_line() -> Sample:
    return _saved("One line of 100k", " ".join(one_paragraph().path.read_text("utf-8").split()))


def small_files() -> Sample:
    folder = WORK / "texts" / "files"
    words = re.findall(r"\S+\s*", _markdown())
    for number in range(_SMALL_FILES):
        path = folder / str(number // 50) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        first = number * _SMALL_WORDS
        path.write_text("".join(words[first : first + _SMALL_WORDS]), "utf-8")
    return Sample(f"{_SMALL_FILES:,} files of {_SMALL_WORDS}", folder)


def in_format(format: str) -> Sample:
    text = sized("10k").path.read_text("utf-8")
    if format in _REAL_FILES:
        path = next(_unpacked().glob(_REAL_FILES[format]))
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode(errors="replace")
        text = text[:_FORMAT_CHARACTERS]
    elif format == "notebook":
        sections = re.split(r"(?m)^(?=## )", text)
        cells = [{"cell_type": "markdown", "source": each.splitlines(True)} for each in sections]
        text = json.dumps({"cells": cells}, indent=1)
    elif format == "typst":
        text = _pandoc(text, "gfm", format)
    return _saved(format, text, format)


def in_language(language: str) -> Sample:
    """The Debian Handbook, less what is not translated; or else the sentences that we train on."""
    editions = _unpacked() / "usr/share/doc/debian-handbook/html"
    if edition := next(editions.glob(f"{language}-*"), None):
        english = set(_chapters(editions / "en-US")) if language != "en" else set()
        paragraphs = [each for each in _chapters(edition) if each not in english]
    else:
        paragraphs = [row.sentence for row in read_rated(paths.SHIPPED / language / "rows.tsv")]
    text = "\n\n".join(dict.fromkeys(paragraphs))[:_LANGUAGE_CHARACTERS]
    return _saved(language, text, language=language)


def prose_of(text: str, format: str) -> list[tuple[int, ProseSpan]]:
    """Each paragraph, with the offset of its block."""
    blocks = BlockReader(FORMATS[format]).read(text)
    return [(offset, span) for offset, _, spans in blocks for span in spans]


def _saved(name: str, text: str, format: str = "markdown", language: str = "en") -> Sample:
    file = FORMATS[format].files.split()[0]
    path = WORK / "texts" / name.replace(" ", "-") / (f"text{file}" if file[0] == "." else file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return Sample(name, path, format, language)


def _first(words: int, paragraphs: list[str]) -> str:
    totals = accumulate(len(each.split()) for each in paragraphs)
    count = next(index for index, total in enumerate(totals, 1) if total >= words)
    return "\n\n".join(paragraphs[:count]) + "\n"


@cache
def _chapters(edition: Path) -> list[str]:
    pages = (path.read_text("utf-8") for path in sorted(edition.glob("sect.[a-c]*.html")))
    texts = (span.text for page in pages for _, span in prose_of(page, "html"))
    return [" ".join(each.replace(OPAQUE, "`code`").split()) for each in texts if len(each) > 80]


@cache
def _markdown() -> str:
    """Python's manuals. No page comes twice, as a sentence that has been seen costs nothing."""
    if not (path := WORK / "python.md").exists():
        sources = _unpacked() / _PYTHON_DOCS / "_sources"
        pages = [page for part in _PARTS for page in sorted(sources.glob(f"{part}/*.txt"))]
        converted = (_pandoc(page.read_text("utf-8"), "rst", "gfm-raw_html") for page in pages)
        path.write_text("\n".join(converted), "utf-8")
    return path.read_text("utf-8")


def _pandoc(text: str, source: str, target: str) -> str:
    command = ["pandoc", "--quiet", "--sandbox", "--from", source, "--to", target]
    return subprocess.check_output(command, input=text, encoding="utf-8")


def _unpacked() -> Path:
    if not (folder := WORK / "debian").exists():
        (draft := WORK / "download").mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", *_PACKAGES], cwd=draft, check=True)
        for package in draft.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, draft], check=True)
        draft.rename(folder)
    return folder
