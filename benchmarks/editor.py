"""Times the real server as an editor drives it.

python benchmarks/editor.py [--stage lexicon] FILE...
"""

import argparse
import random
import re
import statistics
import sys
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from client import Client, span

TYPED = "We utilize an arduous method in order to commence. "


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


def measure(path, stage):
    text = path.read_text("utf-8")
    lines = text.split("\n")
    prose = [n for n, line in enumerate(lines) if re.fullmatch(r"[A-Z][ -~]{50,}", line)]
    pick = random.Random(0).choice
    started = time.perf_counter()
    with Client({"stage": stage}) as client:
        found = client.open(text)
        first = time.perf_counter() - started
        keystrokes = [
            timed(client.change, span(line, column, line, column), letter)
            for line in [pick(prose) for _ in range(6)]
            for column, letter in enumerate(TYPED)
        ]
        found = client.change(None, text)
        hovers = [timed(client.hover, pick(prose), pick(range(50))) for _ in range(300)]
        fixes = [timed(client.fixes, pick(found)["range"]) for _ in range(300 if found else 0)]
        refined = [] if stage == "lexicon" else refinements(client, [lines[n] for n in prose])
        server = psutil.Process(client.process.pid)
        memory = sum(each.memory_info().rss for each in [server, *server.children()]) / 1e6
    print(
        f"{path.name}: first diagnostics {first:.2f} s; p95 keystroke {p95(keystrokes):.1f} ms, "
        f"hover {p95(hovers):.1f} ms, quick fix {p95(fixes or [0, 0]):.1f} ms; {memory:.0f} MB"
        + (f"; a sentence refined in {statistics.median(refined):.0f} ms" if refined else "")
    )


def refinements(client, lines):
    """From opening a new sentence with one hard word to the model's verdict on it."""
    client.close()
    times = []
    for number, line in enumerate(lines[:30]):
        time.sleep(0.5)
        words = " ".join(re.findall(r"\b[a-z]{2,5}\b", line * 3)[:22])
        started = time.perf_counter()
        client.open(f"We commence {words} {time.time_ns() % 10**5} {number}.")
        while "the word alone" in client.hover(0, 4):
            time.sleep(0.002)
        times.append(1000 * (time.perf_counter() - started))
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--stage", default="lexicon")
    args = parser.parse_args()
    for file in args.files:
        measure(file, args.stage)
