"""Texts on which a parser once took the square of their length, or worse. fuzz/ found them."""

import subprocess
import sys

import pytest

# Each takes about a second.
CASES = [
    ("markdown", "", "{/*"),
    ("markdown", "import", " "),
    ("rst", "", "a-"),
    ("latex", "", "\\a{b c "),
    ("latex", "", "\\["),
    ("html", "", "\\\\("),
    ("html", "&#", "1"),  # This one raised ValueError.
    ("org", "", "src_a["),
    ("typst", "#let ", "\\$"),
    ("c", "word", "\t"),
]
PROGRAM = """
import resource, sys
from lsp_simplify.prose.formats import FORMATS, BlockReader

resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
format, start, unit = sys.argv[1:]
text = start + unit * (300_000 // len(unit)) + "x\\n\\n" + FORMATS[format].line_comment + "The end."
assert "The end." in BlockReader(FORMATS[format]).read(text)[-1][2][-1].text
"""


@pytest.mark.parametrize("case", CASES, ids=repr)
def test_a_long_run_of_markup_is_read_and_so_is_what_follows(case):
    # The limit is on CPU time, which a busy machine does not stretch, and stops native code too.
    subprocess.run([sys.executable, "-c", PROGRAM, *case], check=True)
