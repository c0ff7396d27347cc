"""Prints our rows of the table in docs/papers.md: every system on the MLSP trial set."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

GROUPS = ("en", "es", "pt", "all")
MEASURES = {"lcp": "Pearson", "ls": "MAP@1"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder with mlsp2024-trial/ and complex/")
parser.add_argument("--chat", metavar="GGUF", help="the instruction model for zero-shot rows")
parser.add_argument("--endpoints", metavar="URL", nargs=2, help="for the one-shot row")
parser.add_argument("--only", metavar="TEXT", default="", help="the rows whose names hold this")
args = parser.parse_args()

data, chat = ["--data", args.data], ["--model", args.chat]
first, second = args.endpoints or (None, None)
# Each row's name, its tasks, and the options that the name leaves out. With a None it is not run.
RUNS = [
    ("default", "lcp ls", []),
    ("embedding-baseline", "lcp ls", []),
    ("embedding-baseline --sort distance", "ls", []),
    ("masked-lm", "ls", []),
    ("masked-lm --sort frequency", "ls", []),
    ("masked-lm --sort distance", "ls", []),
    ("encoder-mlp", "lcp", data),
    ("encoder-ensemble", "lcp", data),
    ("self-consistency", "lcp ls", ["--model", "small"]),
    ("prompting", "ls", chat),
    ("prompting --shots 1 --language es", "ls", ["--endpoint", first, "--also", second]),
    ("labse-union", "ls", chat),
]


def cells(task, options):
    gold = args.data / "mlsp2024-trial" / "multilex_trial_all_combined.tsv"
    command = ["lsp_simplify", "evaluate", gold, "--task", task, "--format", "json", *options]
    done = subprocess.run([sys.executable, "-m", *command], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    results = json.loads(done.stdout)["results"]
    if "--language" in options:
        results = {options[options.index("--language") + 1]: results["all"]}
    values = {group: each["measures"][MEASURES[task]]["value"] for group, each in results.items()}
    return " / ".join("-" if values.get(g) is None else f"{values[g]:.3f}" for g in GROUPS)


for name, tasks, more in RUNS:
    if args.only in name and None not in more:
        options = [] if name == "default" else ["--system", *name.split(), *more]
        found = [cells(task, options) if task in tasks.split() else "" for task in MEASURES]
        print(f"| `{name}` |", *(f"{each} |" for each in found), flush=True)
