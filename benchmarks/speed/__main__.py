"""Times lsp-simplify beside other checkers, and prints the tables of docs/performance.md.

python benchmarks/speed [PART...] [--only NAME...] [--stage STAGE]
"""

import argparse
from functools import cache, partial

import commands
import editor
import texts
from commands import PEER_LIMIT
from runs import in_ms, in_seconds

from lsp_simplify.settings import STAGES
from lsp_simplify.stages.models import WORKERS
from lsp_simplify.store import catalogue
from lsp_simplify.words.languages import LANGUAGES, lacking

SIZES = {size: partial(texts.sized, size) for size in texts.SIZES}
SHAPES = {"paragraph": texts.one_paragraph, "line": texts.one_line, "files": texts.small_files}
FORMATS = {format: partial(texts.in_format, format) for format in texts.TIMED_FORMATS}
IN_LANGUAGES = {code: partial(texts.in_language, code) for code in LANGUAGES if not lacking(code)}
EDITOR = ["Start, s", "Key, ms", "Hover, ms", "Quick fix, ms", "Allow, ms", "Server, MB"]
BATCH = ["`check`, s", "Again, s", "`fix`, s", "`report`, s", "`predict`, s", "Python, s"]

# The table of peers and the table of sizes show the same runs of ours.
session, batch = cache(editor.session), cache(commands.commands)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|---|" + "--:|" * (len(columns) - 1))


def chosen(samples, args):
    return [make() for name, make in samples.items() if not args.only or name in args.only]


def peers(args):
    samples = chosen(SIZES, args)
    whole = {"lsp-simplify": [in_seconds(batch(each, "lexicon").check) for each in samples]}
    again = {"lsp-simplify": [in_ms(session(each, "lexicon").keystroke) for each in samples]}
    for name in commands.PEERS:
        whole[name], again[name] = [], []
        goes_on = commands.is_installed(name)
        for sample in samples:
            if goes_on:
                first, later = commands.peer(name, sample)
                stopped = f"stopped at {PEER_LIMIT} s"
                cells = in_seconds(first) if first else stopped, in_ms(later) if later else stopped
                goes_on = first is not None and 10 * first < PEER_LIMIT
            else:
                cells = ("not run" if commands.is_installed(name) else "not installed",) * 2
            whole[name].append(cells[0])
            again[name].append(cells[1])
    for title, table in (("A whole run, in seconds", whole), ("After an edit, in ms", again)):
        heading(title, "Checker", *(each.name for each in samples))
        for name, cells in table.items():
            row(name, *cells)


def features(title, runs):
    """Takes a label, a sample and a stage for each row."""
    heading(title, "Text", *EDITOR, *BATCH, "µs a word", "`check`, MB")
    for label, sample, stage in runs:
        if not has_model(sample.language, stage):
            row(label, "no model", *"–" * (len(EDITOR) + len(BATCH) + 1))
            continue
        cells = ["–"] * len(EDITOR)
        if sample.path.is_file():
            start, *times, megabytes = session(sample, stage)
            cells = [in_seconds(start), *map(in_ms, times), round(megabytes)]
        *times, megabytes, words = done = batch(sample, stage)
        # Japanese has no spaces to count words by.
        each = f"{1e6 * done.api / words:.0f}" if done.api and sample.language != "ja" else "–"
        row(label, *cells, *map(in_seconds, times), each, round(megabytes))


def has_model(language, stage):
    if stage == "llm" and not catalogue.find_llm(None):
        return False
    context = [w for w, (name, own) in WORKERS.items() if name == "context" and language in own]
    return stage == "lexicon" or all(map(catalogue.installed, context))


def plain(title, samples, args):
    features(title, [(each.name, each, args.stage) for each in chosen(samples, args)])


def stages(args):
    runs = {
        "context": ("`context`, 100k words", texts.sized("100k"), "context"),
        "es": ("`context`, Spanish", texts.in_language("es"), "context"),
        "llm": ("`llm`, 1k words", texts.sized("1k"), "llm"),
    }
    features("Model stages", [run for name, run in runs.items() if name in (args.only or runs)])


def soak(args):
    heading("A long session", "Stage", "After 1,000 edits, MB", "After 10,000, MB", "Idle, % CPU")
    for stage in ("lexicon", "context"):
        if stage in (args.only or STAGES) and has_model("en", stage):
            early, late, idle = editor.soak(texts.sized("1k"), stage)
            row(f"`{stage}`", round(early), round(late), f"{100 * idle:.2f}")


PARTS = {
    "peers": peers,
    "sizes": partial(plain, "Sizes and shapes", SIZES | SHAPES),
    "stages": stages,
    "formats": partial(plain, "Formats", FORMATS),
    "languages": partial(plain, "Languages", IN_LANGUAGES),
    "soak": soak,
}


def main():
    parser = argparse.ArgumentParser("benchmarks/speed", description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="such as 10k, line, rst or es")
    parser.add_argument(
        "--stage", choices=STAGES, default="lexicon", help="for sizes, formats and languages"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in args.parts or PARTS:
        PARTS[name](args)


main()
