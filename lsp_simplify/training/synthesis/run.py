"""Fills a file with a teacher's rows. Each sentence's are saved at once, so a run can resume."""

import math
import random
from collections.abc import Iterator
from multiprocessing.pool import ThreadPool
from pathlib import Path

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.chat import inert
from lsp_simplify.rating.rowfile import RowFile, open_rows
from lsp_simplify.stages.faults import Setback
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.training.rows import RatedRow, read_rated
from lsp_simplify.training.synthesis.steps import Teacher
from lsp_simplify.words.languages import LANGUAGES

_SENTENCES = 8  # In one request. More of them grow alike.
_EMPTY_ROUNDS = 5
_SETBACKS = 3  # With no row between them. The client has tried each request again already.


def synthesize(
    teacher: Teacher, name: str, path: Path, count: int, jobs: int, progress: Progress
) -> list[RatedRow]:
    """Until the file has `count` rows. It returns them all, those of earlier runs too."""
    heading = f"# Model-labelled, in {LANGUAGES[teacher.language]}."
    with open_rows(path, heading) as file:
        rows, empty, setbacks = read_rated(path), 0, 0
        while len(rows) < count:
            progress(f"Writing {count:,} rows", len(rows) / count)
            empty += 1
            try:
                for new in _round(teacher, rows, count, jobs):
                    if new := new[: count - len(rows)]:
                        _add(file, name, new)
                        rows += new
                        empty = setbacks = 0
                        progress(f"Writing {count:,} rows", len(rows) / count)
                    if len(rows) == count:
                        break
            except Setback:
                if (setbacks := setbacks + 1) == _SETBACKS:
                    raise
            if empty == _EMPTY_ROUNDS:
                raise SimplifyError(
                    f"{_EMPTY_ROUNDS} rounds gave no row that passes the checks. Try a larger "
                    "teacher, or more --max-tokens for one that reasons first."
                )
    return rows


def _round(
    teacher: Teacher, rows: list[RatedRow], count: int, jobs: int
) -> Iterator[list[RatedRow]]:
    """The rows of each of one request's sentences."""
    rng, known = random.Random(), {row.sentence.lower() for row in rows}
    # Models write a short list worse than a long one, so the last is cut only afterwards.
    sentences = teacher.sentences(_SENTENCES, known, rng)
    if jobs == 1:  # A local model stays on this thread, where Ctrl-C stops it.
        yield from (teacher.rows(*each, rng) for each in sentences)
        return
    setback = None
    with ThreadPool(jobs) as pool:
        needed = sentences[: math.ceil((count - len(rows)) / 2)]
        for result in [pool.apply_async(teacher.rows, (*each, rng)) for each in needed]:
            try:
                yield result.get()
            except Setback as error:  # The other sentences' rows are paid for, so they are kept.
                setback = error
    if setback:
        raise setback


def _add(file: RowFile, name: str, rows: list[RatedRow]) -> None:
    lines, credit = file.lines(), f"# Teacher: {inert(name)}\n"
    credits = [line for line in lines if line.startswith("# Teacher: ")]
    file.save([*lines, *([credit] if credits[-1:] != [credit] else []), *map(RatedRow.line, rows)])
