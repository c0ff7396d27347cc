"""Feeds the model stages in the background: nearest the cursor first, and never while typing."""

import asyncio
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lsprotocol.types import MessageType

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.address import where_text_goes
from lsp_simplify.ranking.ranker import query_for
from lsp_simplify.server.buffer import Buffer
from lsp_simplify.server.notices import Notices, ProgressBar
from lsp_simplify.server.schedule import Batch, Schedule
from lsp_simplify.stages.faults import Cancelled, Setback
from lsp_simplify.stages.models import WORKERS, ModelStage, open_stage
from lsp_simplify.store import catalogue

IDLE_SECONDS = 600.0
"""A model that is not asked for this long is unloaded."""
_PAUSE = 0.35  # Seconds without a keystroke before the models are asked.
_BETWEEN_UPDATES = 0.25
_QUIET_CASES = {"context": 8, "llm": 1}  # Work this small is over before a bar could be read.
_FALLBACK = {"context": "Checks go on with the lexicon stage.", "llm": "Checks go on without it."}


class Refiner:
    """Runs one stage. Everything but the wait for its worker happens on the event loop."""

    def __init__(
        self,
        worker: str,
        buffers: Mapping[str, Buffer],
        publish: Callable[[Buffer], None],
        notices: Notices,
        changed: Callable[[], None],
    ) -> None:
        self._worker, self._buffers, self._notices = worker, buffers, notices
        self._publish, self._changed = publish, changed
        self.name, self._languages = WORKERS[worker]
        self.busy: str | None = None
        self._bar = ProgressBar(notices)
        self._thread = ThreadPoolExecutor(1)
        self._schedule: Schedule | None = None
        self._failed: object = None
        self._task: asyncio.Task[None] | None = None
        self._unloading: asyncio.TimerHandle | None = None
        self._quiet_at, self._wakes = 0.0, 0

    @property
    def stage(self) -> ModelStage | None:
        return self._schedule.stage if self._schedule else None

    def is_for(self, buffer: Buffer) -> bool:
        """Whether its settings let this stage run. In the editor, an unset `stage` lets any."""
        settings = buffer.document.settings
        if not buffer.format or self._languages.isdisjoint(buffer.document.languages):
            return False
        return not settings.stage or self.name in settings.batch_stages

    def is_ready(self) -> bool:
        if not self._schedule or self._schedule.is_down:
            return False
        return self.name == "llm" or bool(catalogue.installed(self._worker))

    def is_slow(self) -> bool:
        return bool(self.stage and self.stage.is_slow)

    def wake(self, typing: bool = False) -> None:
        self._wakes += 1
        if typing:
            self._quiet_at = time.monotonic() + _PAUSE
        if self._task is None or self._task.done():
            self._task = asyncio.ensure_future(self._run())

    def reconfigure(self) -> None:
        """Stops at once, even in a download, if the settings now call for another model or none."""
        self.wake()
        self._keep_if(self._wanted())

    def close(self) -> None:
        if self.stage:
            self.stage.close()
        self._schedule = None

    def _keep_if(self, wanted: ModelStage | None) -> None:
        if self.stage and not (wanted and self._attempt(wanted)[0] == self._attempt(self.stage)[0]):
            self._drop()

    def _wanted(self) -> ModelStage | None:
        """Looked up at every pause, so that a model pulled meanwhile is picked up."""
        if all(self._languages.isdisjoint(b.document.languages) for b in self._buffers.values()):
            return self.stage  # The next document will most likely want it again.
        users = [each.document.settings for each in self._users()]
        asked = any(each.stage or each.model or each.endpoint for each in users)
        if not users or (self.name == "llm" and not (asked or catalogue.find_llm(None))):
            return None
        try:
            return open_stage(self._worker, users[-1])
        except SimplifyError as error:
            self._notices.once(f"{error} {_FALLBACK[self.name]}")
            return None

    def _attempt(self, stage: ModelStage) -> tuple[object, object]:
        return (stage.identity, stage.arguments), catalogue.installed(stage.worker)

    def _drop(self) -> None:
        self.close()
        for buffer in self._buffers.values():
            buffer.document.forget(self.name, self._languages)
            self._publish(buffer)

    async def _run(self) -> None:
        try:
            while True:
                while (wait := self._start_at() - time.monotonic()) > 0:
                    await asyncio.sleep(min(wait, _PAUSE))
                wanted = self._wanted()
                self._keep_if(wanted)
                if wanted is None or self._attempt(wanted) == self._failed:
                    return
                for buffer in self._buffers.values():
                    buffer.document.ranker.calibrations |= wanted.calibrations
                if wanted.endpoint:
                    self._notices.once(where_text_goes(wanted.endpoint), MessageType.Info)
                schedule = self._schedule = self._schedule or Schedule(wanted)
                self._changed()
                try:
                    if await self._work(schedule):
                        return
                except SimplifyError as error:
                    if schedule is self._schedule:  # Otherwise it was stopped on purpose.
                        self._failed = self._attempt(schedule.stage)
                        self._notices.once(f"{error} {_FALLBACK[self.name]}")
                        self._drop()
        finally:
            self._rest()

    def _start_at(self) -> float:
        return max(self._quiet_at, self._schedule.retry_at if self._schedule else 0)

    def _rest(self) -> None:
        self._bar.end()
        self.busy = None
        self._changed()

    def _report(self, message: str, fraction: float | None) -> None:
        self._bar.report(message, fraction)
        self.busy = message
        self._changed()

    async def _work(self, schedule: Schedule) -> bool:
        """Answers waiting cases. True if it is not to be called again until the next `wake`."""
        done, published_at, changed = 0, 0.0, set[Buffer]()
        try:
            while time.monotonic() >= self._quiet_at and schedule is self._schedule:
                if not (batch := schedule.next(self._users())):
                    return True
                if (total := done + batch.left) > _QUIET_CASES[self.name]:
                    self._report(f"{self.name} stage: {batch.left} words to go", done / total)
                try:
                    answers = await self._ask(schedule, batch)
                except Cancelled:
                    continue
                except Setback as error:
                    if schedule is not self._schedule:
                        break
                    self._notices.once(f"{error} Checks go on, and it will be tried again.")
                    again = schedule.failed(batch)
                    self._rest()
                    return not again
                if schedule is self._schedule:
                    schedule.succeeded()
                    for case, answer in zip(batch.cases, answers, strict=True):
                        case.learn(self.name, answer)
                done += len(answers)
                changed.add(batch.buffer)
                if time.monotonic() - published_at > _BETWEEN_UPDATES:
                    self._flush(changed)
                    published_at = time.monotonic()
            return False
        finally:
            self._flush(changed)

    async def _ask(self, schedule: Schedule, batch: Batch) -> list[Any]:
        loop, stage, stale = asyncio.get_running_loop(), schedule.stage, threading.Event()

        def progress(message: str, fraction: float | None) -> None:
            loop.call_soon_threadsafe(self._report, message, fraction)

        queries = [query_for(case.spot) for case in batch.cases]
        asked = loop.run_in_executor(self._thread, stage.ask, queries, progress, stale.is_set)
        if self._unloading:
            self._unloading.cancel()
        seen = self._wakes, stage.is_slow
        # A context batch is over too soon to be worth stopping.
        while self.name == "llm" and not (await asyncio.wait([asked], timeout=_BETWEEN_UPDATES))[0]:
            before, seen = seen, (self._wakes, stage.is_slow)
            if seen != before and schedule.is_stale(batch, self._users()):
                stale.set()
        try:
            return await asked
        finally:
            self._unloading = loop.call_later(IDLE_SECONDS, self._thread.submit, stage.unload)

    def _users(self) -> list[Buffer]:
        return [buffer for buffer in self._buffers.values() if self.is_for(buffer)]

    def _flush(self, changed: set[Buffer]) -> None:
        while changed:
            if (buffer := changed.pop()) is self._buffers.get(buffer.uri):
                self._publish(buffer)
