"""Times our commands and the Python API, and the other checkers."""

import re
import shutil
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from runs import Run, fresh_home, run
from texts import Sample

from lsp_simplify.prose.spans import OPAQUE

_HERE = Path(__file__).parent
_OURS = [sys.executable, "-m", "lsp_simplify"]
_NODE = ["node", _HERE / "peers" / "check.mjs"]
PEERS = {
    "Vale": ["vale", "--no-exit", "--output=line", "--config", _HERE / "peers" / "vale.ini"],
    "harper.js": [*_NODE, "harper"],
    "retext-simplify": [*_NODE, "retext"],
    "proselint": ["proselint", "check"],
}
PEER_LIMIT = 30  # Seconds.
_MOST_ROWS = 20
_ONLY_CHECKED = 500_000  # Words. On a million, the other commands would add a minute to the run.
_API = """
import pathlib, sys, time
from lsp_simplify.imports import without_torch
with without_torch():
    from lsp_simplify import Checker, Settings, check
path, format, stage = pathlib.Path(sys.argv[1]), *sys.argv[2:]
files = list(path.rglob("*.md")) if path.is_dir() else [path]
texts = [(file.read_text("utf-8"), format) for file in files]
for start in ((texts[0][0][:500], format), ("The lexicon is loaded before the clock starts.",)):
    check(*start, stage="lexicon")
with Checker(Settings(stage=stage)) as checker:
    started = time.perf_counter()
    checker.check_all(texts)
    print(time.perf_counter() - started)
"""


class Commands(NamedTuple):
    """In seconds. None for what was not run."""

    check: float
    check_again: float | None
    fix: float | None
    report: float | None
    predict: float | None
    api: float | None
    megabytes: float
    words: int


def commands(sample: Sample, stage: str) -> Commands:
    prose = sample.prose()
    words = sum(len(each.split()) for each in prose)
    with fresh_home() as env:

        def ours(*arguments: object) -> Run:
            return run([*_OURS, *arguments, "--stage", stage], env)

        first = ours("check", "--comments", sample.path)
        # The lexicon stage keeps nothing between runs.
        again = None if stage == "lexicon" else ours("check", "--comments", sample.path).seconds
        if words > _ONLY_CHECKED:
            return Commands(first.seconds, again, None, None, None, None, first.megabytes, words)
        fix = ours("fix", "--diff", "--comments", sample.path)
        report = ours("report", "--output", "-", "--comments", sample.path)
        (rows := Path(env["LSP_SIMPLIFY_HOME"], "rows.tsv")).write_text(_rows(prose), "utf-8")
        predict = ours("predict", "--task", "ls", "--language", sample.language, rows)
        api = run([sys.executable, "-c", _API, sample.path, sample.format, stage], env)
    times = first.seconds, again, fix.seconds, report.seconds, predict.seconds
    return Commands(*times, float(api.output), first.megabytes, words)


def is_installed(peer: str) -> bool:
    program = PEERS[peer][0]
    has_modules = program != "node" or (_HERE / "peers" / "node_modules").exists()
    return bool(shutil.which(str(program))) and has_modules


def peer(name: str, sample: Sample) -> tuple[float | None, float | None]:
    """Seconds for a whole run, and to check again; None if stopped. Two can only start afresh."""
    done = run([*PEERS[name], sample.path], {}, PEER_LIMIT, fine=name == "proselint")
    if PEERS[name][0] != "node":
        return done.seconds, done.seconds
    first, *later = [float(each) for each in done.output.split()] or [None]
    return first, median(later) if later else None


def _rows(prose: list[str]) -> str:
    """The start of each paragraph, with its longest word as the target."""
    starts = [" ".join(each[:150].replace(OPAQUE, "it").split()) for each in prose]
    words = (re.findall(r"[^\W\d_]{2,12}", start) for start in starts)
    rows = [f"{s}\t{max(each, key=len)}\n" for s, each in zip(starts, words, strict=True) if each]
    return "".join(rows[:_MOST_ROWS])
