"""Counts flags in real documents, and draws some at random for judging.

python benchmarks/flags.py [--level general] [--stage context] [--draw 100] FILE...
"""

import argparse
import random
from collections import Counter

from lsp_simplify import Checker, Settings
from lsp_simplify.prose.files import read_text

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="+")
parser.add_argument("--level", default="general")
parser.add_argument("--stage", default="context")
parser.add_argument("--draw", type=int, default=0)
args = parser.parse_args()

flags, words = [], 0
with Checker(Settings(level=args.level, stage=args.stage)) as checker:
    for path in args.files:
        text = read_text(path)
        words += len(text.split())
        flags += [(text, finding) for finding in checker.check_file(path)]

for text, finding in random.Random(0).sample(flags, min(args.draw, len(flags))):
    before, after = text[: finding.start][-130:], text[finding.end :][:110]
    line = f"{before}[{finding.word}]{after} | {finding.substitutes[0].title}"
    print(" ".join(line.split()))
print(f"{1000 * len(flags) / words:.1f} flags in 1,000 words ({len(flags)} in {words:,})")
commonest = Counter(finding.word.lower() for _, finding in flags).most_common(40)
print(", ".join(f"{word} {count}" for word, count in commonest))
