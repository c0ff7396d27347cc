"""Cuts a source text into the passages that the page shows."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lsp_simplify.prose.lines import Lines
from lsp_simplify.report.heat import Heat, HotWord, percent

# A longer stretch with no prose in it is left out: a listing, front matter, a notebook's output.
_MOST_OTHER_LINES, _MOST_OTHER_CHARACTERS = 3, 240
_BLOB = re.compile(r"([!-~]{80})[!-~]{120,}")  # Such as a picture in a data: address.
_MOST_PARTS, _LEAST_PART_WORDS = 24, 120


class Passage(NamedTuple):
    """Whole lines of the source, counted from 1."""

    first: int
    last: int
    words: int
    pieces: list[str | HotWord]
    """Empty if the lines are left out."""


class Part(NamedTuple):
    """A run of passages: one bar of a file's profile, and what the browser lays out at a time."""

    passages: list[Passage]
    words: int
    difficulty: float


def passages(heat: Heat) -> Iterator[Passage]:
    lines, waiting = Lines(heat.text), deque(heat.hot)
    words = Counter(lines.position(start)[0] for start in heat.word_starts)
    prose = set(words)
    for word in heat.hot:  # A phrase can run over a line end.
        prose.update(range(lines.position(word.start)[0], lines.position(word.end)[0] + 1))
    for is_prose, run in groupby(range(lines.position(len(heat.text))[0] + 1), prose.__contains__):
        numbers = [number for number in run if lines.line(number).strip()]
        if not numbers:
            continue
        first, last = numbers[0], numbers[-1]
        start, end = lines.offset(first, 0), lines.offset(last, len(heat.text))
        pieces: list[str | HotWord] = []
        if is_prose or (last - first < _MOST_OTHER_LINES and end - start <= _MOST_OTHER_CHARACTERS):
            while waiting and waiting[0].start < end:
                word = waiting.popleft()
                pieces += [_BLOB.sub(r"\1…", heat.text[start : word.start]), word]
                start = word.end
            pieces.append(_BLOB.sub(r"\1…", heat.text[start:end]))
        yield Passage(first + 1, last + 1, sum(words[number] for number in numbers), pieces)


def parts(heat: Heat) -> list[Part]:
    size = max(heat.words // _MOST_PARTS + 1, _LEAST_PART_WORDS)
    runs: list[list[Passage]] = []
    read = 0
    for passage in passages(heat):
        # A short tail joins the part before it, or its few words would make a misleading bar.
        if not runs or (read >= size * len(runs) and heat.words - read >= size / 2):
            runs.append([])
        runs[-1].append(passage)
        read += passage.words
    return [_part(run) for run in runs]


def _part(run: list[Passage]) -> Part:
    words = sum(passage.words for passage in run)
    hard = sum(isinstance(p, HotWord) and p.card.hard for passage in run for p in passage.pieces)
    return Part(run, words, percent(hard, words))
