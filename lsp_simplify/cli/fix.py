"""`lsp-simplify fix`: put substitutes in, one by one or all the confident ones."""

import argparse
import difflib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from lsp_simplify.cli.output import from_here
from lsp_simplify.cli.review import Review
from lsp_simplify.cli.sources import Source, add_sources, read_documents, read_sources
from lsp_simplify.cli.terminal import complain, count, inert
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings import bulk
from lsp_simplify.findings.types import apply_edits
from lsp_simplify.prose.files import read_file, write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--diff", action="store_true", help="print the confident fixes as a patch")
    how.add_argument("--write", action="store_true", help="make the confident fixes, unprompted")
    parser.add_argument(
        "--confidence",
        type=float,
        default=bulk.CONFIDENT,
        metavar="0..1",
        help="the least for --diff and --write (default: %(default)s)",
    )
    add_sources(parser)


def run(args: argparse.Namespace) -> int:
    if "-" in args.paths and not args.diff:
        raise SimplifyError("standard input cannot be rewritten; use --diff, or name a file")
    if not 0 <= args.confidence <= 1:
        raise SimplifyError(f"--confidence must be from 0 to 1, not {args.confidence}")
    sources, failed = read_sources(args)
    if failed and not sources:
        return 2
    review, words, files = Review(), 0, 0
    for source, document in zip(sources, read_documents(sources), strict=True):
        asking = not (args.diff or args.write)
        choices = (
            review.of(source, document) if asking else bulk.confident(document, args.confidence)
        )
        if choices:
            try:
                text = apply_edits(source.text, bulk.edits_for(choices))
                (_print_patch if args.diff else _save)(source, text)
                words, files = words + len(choices), files + 1
            except SimplifyError as error:
                complain(str(error))
                failed = True
    outcome = "to replace" if args.diff else "replaced"
    summary = f"{count(words, 'word')} {outcome}{f' in {files:,} of' if files else ' in'}"
    print(f"{summary} {count(len(sources), 'file').lower()}.", file=sys.stderr)
    return 2 * failed


def _save(source: Source, text: str) -> None:
    if read_file(source.path) != (source.text, source.encoding):
        raise SimplifyError(f"{source.path} has changed since it was read, so it is left as it is")
    write_file(Path(source.path), text, source.encoding)


def _print_patch(source: Source, text: str) -> None:
    """In the file's own bytes, or it would not apply. A terminal gets text that is safe to show."""
    lines = _patch(source, text)
    if sys.stdout.isatty():
        for line in lines:
            print(inert(line.decode(source.encoding.codec, "replace").rstrip("\r\n")))
    else:
        sys.stdout.buffer.writelines(lines)


def _patch(source: Source, text: str) -> Iterator[bytes]:
    if source.encoding.codec.startswith(("utf-16", "utf-32")):
        raise SimplifyError(
            f"{source.path} is in {source.encoding.codec}, which no patch can hold; use --write"
        )
    old, new = (
        io.BytesIO(source.encoding.encode(each, source.path)).readlines()
        for each in (source.text, text)
    )
    name = os.fsencode(from_here(source.path).as_posix().lstrip("/"))
    before, after = _quoted(b"a/" + name), _quoted(b"b/" + name)
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, before, after):
        yield line if line.endswith(b"\n") else line + b"\n"
        if not line.endswith(b"\n"):
            yield b"\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    """As git writes a name, so that none can be read as more of the patch."""
    escaped = b"".join(b"\\%03o" % c if c < 32 or c in b'"\\' else bytes([c]) for c in name)
    return b'"%s"' % escaped if escaped != name else name + b"\t" * (b" " in name)
