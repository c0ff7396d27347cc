"""Times the real server as an editor drives it."""

import random
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

import psutil
from runs import fresh_home
from texts import Sample, prose_of

from lsp_simplify.prose.lines import Lines
from lsp_simplify.server.actions import ALLOW, REFINE

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from client import Client, span

_BURSTS, _KEYS, _REQUESTS = 10, 20, 60
_TYPING_SECONDS = 3  # No burst starts after this long.
_PAUSE = 0.45  # Long enough for the models to start on their next batch.
_SOAK_EDITS, _IDLE_SECONDS = 10_000, 3


class Session(NamedTuple):
    """In seconds. A feature that had no finding to work on has None."""

    start: float
    keystroke: float
    hover: float
    quick_fix: float | None
    allow: float | None
    megabytes: float


def session(sample: Sample, stage: str) -> Session:
    text, uri = sample.path.read_text("utf-8"), sample.path.as_uri()
    places = _places(text, sample.format)
    pick = random.Random(0).choice
    with _server(stage) as (client, started):
        found = client.open(text, uri, "")
        start = time.perf_counter() - started
        if stage == "llm":
            client.request("workspace/executeCommand", command=REFINE, arguments=[uri])
        hovers = [_timed(client.hover, *place, uri) for place, _ in places]
        fixes = [_timed(client.fixes, pick(found)["range"], uri) for _ in places if found]
        keystrokes: list[float] = []
        # From the end backwards, so that no burst moves the place of the next.
        for (line, column), typed in sorted(places[:_BURSTS], reverse=True):
            if sum(keystrokes) < _TYPING_SECONDS:
                time.sleep(_PAUSE * (stage != "lexicon"))
                keystrokes += [
                    _timed(client.change, span(line, at, line, at), letter, uri)
                    for at, letter in enumerate(typed, column)
                ]
        allow = None
        if found:
            arguments = [re.split("[“”]", found[0]["message"])[1], "user", uri]
            allow = _timed(
                client.request, "workspace/executeCommand", command=ALLOW, arguments=arguments
            )
        megabytes = _settled_megabytes(client, stage)
    quick_fix = _p95(fixes) if fixes else None
    return Session(start, _p95(keystrokes), _p95(hovers), quick_fix, allow, megabytes)


def soak(sample: Sample, stage: str) -> tuple[float, float, float]:
    """Megabytes after a tenth of the edits and after all; then the share of a core while idle."""
    text, uri = sample.path.read_text("utf-8"), sample.path.as_uri()
    places, pick, memory = _places(text, sample.format), random.Random(0), []
    with _server(stage) as (client, _):
        client.open(text, uri, "")
        for edits in (_SOAK_EDITS // 10, _SOAK_EDITS - _SOAK_EDITS // 10):
            for _ in range(edits // _KEYS):
                (line, column), _typed = pick.choice(places)
                # Words that nobody has typed before are what fills caches.
                for at, letter in enumerate(pick.choices("etaoinshrdl ", k=_KEYS - 1), column):
                    client.change(span(line, at, line, at), letter, uri)
                client.change(span(line, column, line, column + _KEYS - 1), "", uri)
                client.seen.clear()
            memory.append(_settled_megabytes(client, stage))
        before = _cpu_seconds(client)
        time.sleep(_IDLE_SECONDS)
        return *memory, (_cpu_seconds(client) - before) / _IDLE_SECONDS


@contextmanager
def _server(stage: str) -> Iterator[tuple[Client, float]]:
    with fresh_home() as env:
        started = time.perf_counter()
        with Client({"stage": stage, "comments": True}, env=env) as client:
            yield client, started


def _places(text: str, format: str) -> list[tuple[tuple[int, int], str]]:
    """Random positions in the prose, each with some other part of it to type there."""
    pick, lines = random.Random(0), Lines(text, "utf-16")
    spans = prose_of(text, format)
    letters = re.sub(r"[\W\d_]+", " ", " ".join(span.text for _, span in spans[:200]))
    places = []
    for offset, prose in pick.choices(spans, [len(each.text) for _, each in spans], k=_REQUESTS):
        word = prose.text.rfind(" ", 0, pick.randrange(len(prose.text))) + 1
        at = pick.randrange(len(letters) - _KEYS)
        places.append((lines.position(offset + prose.source_of(word)), letters[at : at + _KEYS]))
    return places


def _timed(action, *arguments, **keywords) -> float:
    started = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - started


def _p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


def _processes(client: Client) -> list[psutil.Process]:
    server = psutil.Process(client.process.pid)
    return [server, *server.children()]


def _cpu_seconds(client: Client) -> float:
    """psutil counts in ticks of 10 ms, which an idle server never fills."""
    tasks = (Path(f"/proc/{each.pid}/task") for each in _processes(client))
    files = (file for each in tasks for file in each.glob("*/schedstat"))
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9


def _settled_megabytes(client: Client, stage: str) -> float:
    """Of the server and its workers, once the models have nothing left to do."""
    is_busy = stage != "lexicon"
    while is_busy:
        before = _cpu_seconds(client)
        time.sleep(1)
        is_busy = _cpu_seconds(client) - before > 0.02
    return sum(each.memory_info().rss for each in _processes(client)) / 1e6
