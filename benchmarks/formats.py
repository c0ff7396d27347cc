"""Times a whole check, and a keystroke, in each format on a small and a large real file.

    python benchmarks/formats.py FOLDER MARKDOWN_SMALL MARKDOWN_LARGE

FOLDER is filled on the first run, which needs Debian's `apt-get` and pandoc 3. Exits 1 if a format
takes more than three times as long for each word as Markdown does.
"""

import gzip
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from lsp_simplify import Settings
from lsp_simplify.findings.document import Document
from lsp_simplify.prose.formats import BlockReader, format_named
from lsp_simplify.ranking.ranker import Ranker

LIMIT = 3
PACKAGES = [
    "debian-handbook",
    "emacs-common",
    "git-doc",
    "libpython3.11-stdlib",
    "libsqlite3-dev",
    "python3.11-doc",
    "texlive-latex-base-doc",
]
PYTHON_DOCS = "usr/share/doc/python3.11/html/"
FILES = {
    "text": ("usr/share/emacs/*/etc/DISTRIB", "usr/share/emacs/*/etc/NEWS.24"),
    "rst": (
        PYTHON_DOCS + "_sources/tutorial/appetite.rst.txt",
        PYTHON_DOCS + "_sources/library/stdtypes.rst.txt",
    ),
    "latex": ("usr/share/doc/**/base/ltnews33.tex*", "usr/share/doc/**/amsldoc.tex*"),
    "html": (
        "usr/share/doc/debian-handbook/html/en-US/preface.html",
        PYTHON_DOCS + "library/stdtypes.html",
    ),
    "asciidoc": ("usr/share/doc/git-doc/git-init.txt", "usr/share/doc/git-doc/user-manual.txt"),
    "org": ("usr/share/emacs/*/etc/ORG-NEWS", "usr/share/emacs/*/etc/ORG-NEWS"),
    "python": ("usr/lib/python3.11/sched.py", "usr/lib/python3.11/_pydecimal.py"),
    "c": ("usr/include/sqlite3.h", "usr/include/sqlite3.h"),
}
SMALL = 8000  # Characters, where the small file is the start of the large one.


def packaged(folder: Path, pattern: str) -> str:
    if not (folder / "usr").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=folder, check=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, folder], check=True)
    path = next(folder.glob(pattern))
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode(errors="replace")


def converted(markdown: str, format: str) -> str:
    if format in ("markdown", "mdx", "git-commit"):
        return markdown
    if format == "notebook":
        sections = [f"## {section}" for section in markdown.split("\n## ")]
        cells = [{"cell_type": "markdown", "source": each.splitlines(True)} for each in sections]
        return json.dumps({"cells": cells}, indent=1)
    command = ["pandoc", "--from", "gfm", "--to", format]
    return subprocess.check_output(command, input=markdown, encoding="utf-8")


def measure(text: str, format: str) -> tuple[int, float, float]:
    """Words of prose; CPU microseconds a word for a check; CPU milliseconds for a keystroke."""
    settings = Settings(stage="lexicon")
    blocks = BlockReader(format_named(format)).read(text)
    places = [offset + span.sources[0] for offset, _, spans in blocks for span in spans]
    words = sum(len(span.text.split()) for _, _, spans in blocks for span in spans)
    checks, keystrokes = [], []
    for _ in range(5):
        start = time.process_time()
        document = Document(Ranker(), settings, format)
        document.update(text)
        document.findings()
        checks.append(time.process_time() - start)
    for at in places[:: len(places) // 20 + 1]:
        text = f"{text[:at]}x{text[at:]}"
        start = time.process_time()
        document.update(text)
        document.findings()
        keystrokes.append(time.process_time() - start)
    return words, min(checks) / words * 1e6, median(keystrokes) * 1e3


def main(folder: Path, *markdown: Path) -> int:
    texts = {
        format: [converted(path.read_text(encoding="utf-8"), format) for path in markdown]
        for format in ("markdown", "mdx", "git-commit", "notebook", "typst")
    }
    for format, patterns in FILES.items():
        small, large = (packaged(folder, pattern) for pattern in patterns)
        texts[format] = [small[:SMALL] if small == large else small, large]
    results = {name: [measure(text, name) for text in pair] for name, pair in texts.items()}
    print(
        "| Format | Small: words | × Markdown | Large: words | µs a word | × Markdown | Key, ms |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    worst = 0.0
    for format, (small, large) in results.items():
        ratios = small[1] / results["markdown"][0][1], large[1] / results["markdown"][1][1]
        worst = max(worst, *ratios)
        print(
            f"| {format} | {small[0]:,} | {ratios[0]:.1f} | {large[0]:,} | {large[1]:.1f} "
            f"| {ratios[1]:.1f} | {large[2]:.1f} |"
        )
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) == 4 else __doc__)
