"""Looks for time that grows faster than the text: `python fuzz/growth.py SECONDS [TARGET...]`."""

import random
import signal
import sys
import time
from contextlib import suppress

from targets import TARGETS

SIZE = 6000
SUSPECT_SECONDS = 0.06
MOST_SECONDS = 2
MOST_GROWTH = 9  # For four times the text.


def give_up(*_: object) -> None:
    raise TimeoutError


def seconds(name: str, before: str, unit: str, after: str, size: int) -> float:
    started = time.process_time()
    with suppress(TimeoutError):
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        try:
            TARGETS[name].check(before + unit * (size // len(unit)) + after)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - started


def search(name: str, budget: float) -> int:
    pieces, slow, end = TARGETS[name].pieces, set(), time.process_time() + budget
    TARGETS[name].check("word")
    while time.process_time() < end:
        before, unit, after = (
            "".join(random.choices(pieces, k=random.randint(n, 2))) for n in (0, 1, 0)
        )
        if unit in slow or (first := seconds(name, before, unit, after, SIZE)) < SUSPECT_SECONDS:
            continue
        second = seconds(name, before, unit, after, 4 * SIZE)
        if second > MOST_GROWTH * first or second > 0.9 * MOST_SECONDS:
            slow.add(unit)
            print(f"{name}: {before!r} + {unit!r} * n + {after!r}: {first:.2f} s, {second:.2f} s")
    return len(slow)


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, give_up)
    sys.exit(sum(search(name, float(sys.argv[1])) for name in sys.argv[2:] or TARGETS) > 0)
