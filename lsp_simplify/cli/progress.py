"""Shows the progress of slow work on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from lsp_simplify.store.catalogue import Progress

_SECONDS_BETWEEN_LINES = 20


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yields the callback. Nothing is drawn until it is called, and a log gets plain lines."""
    with ExitStack() as stack:
        drawing = cache(lambda: stack.enter_context(_drawing()))  # Most runs never need rich.
        yield lambda message, fraction: drawing()(message, fraction)


@contextmanager
def _drawing() -> Iterator[Progress]:
    import rich.progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_interactive:
        yield _lines()
        return
    bar = rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    last: float | None = None

    def draw(message: str, fraction: float | None) -> None:
        nonlocal last
        # A fraction that goes away or goes back is a new step, with its own time remaining.
        if fraction is None or last is None or fraction < last:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(message, total=None if fraction is None else 1)
            bar.start()
        bar.update(bar.task_ids[0], description=message, completed=fraction)
        last = fraction

    try:
        yield draw
    finally:
        bar.stop()


def _lines() -> Progress:
    last: float | None = None
    printed_at = 0.0

    def show(message: str, fraction: float | None) -> None:
        nonlocal last, printed_at
        due = time.monotonic() - printed_at >= _SECONDS_BETWEEN_LINES
        if due or fraction is None or last is None or fraction < last or last < fraction == 1:
            print(message if fraction is None else f"{message}: {fraction:.0%}", file=sys.stderr)
            printed_at = time.monotonic()
        last = fraction

    return show
