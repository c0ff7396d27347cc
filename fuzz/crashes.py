"""Looks for exceptions and wrong offsets: `python fuzz/crashes.py TARGET [libFuzzer options]`."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lsp_simplify"]):
    from targets import FORMATS, TARGETS

    name, *options = sys.argv[1:]
    if name in FORMATS:
        FORMATS[name].syntax  # noqa: B018 (imports the parser)

check, pieces = TARGETS[name]


def text_of(data: bytes) -> str:
    """ASCII stands for itself and other bytes for whole pieces, so most mutations make markup."""
    return "".join(chr(byte) if byte < 128 else pieces[byte % len(pieces)] for byte in data)


def one_input(data: bytes) -> None:
    try:
        check(text_of(data))
    except BaseException:
        print(f"Failed on {text_of(data)!r}", flush=True)
        raise


corpus = Path(__file__).parent.parent / "build" / "fuzz" / name
corpus.mkdir(parents=True, exist_ok=True)
defaults = ["-max_total_time=30", "-max_len=120", "-len_control=0", "-timeout=10"]
atheris.Setup([name, str(corpus), f"-artifact_prefix={corpus}-", *defaults, *options], one_input)
atheris.Fuzz()
