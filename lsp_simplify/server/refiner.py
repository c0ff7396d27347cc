"""Feeds the model stages in the background: nearest the cursor first, and never while typing."""

import asyncio
import heapq
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.marks import Case
from lsp_simplify.ranking.ranker import query_for
from lsp_simplify.server.buffer import Buffer
from lsp_simplify.server.notices import Notices, ProgressBar
from lsp_simplify.stages.models import WORKERS, ModelStage, open_stage
from lsp_simplify.store import catalogue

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
        self._worker, self._buffers, self._publish, self._notices = (
            worker,
            buffers,
            publish,
            notices,
        )
        self.name, self._languages = WORKERS[worker]
        self.busy: str | None = None
        self._changed = changed
        self._bar = ProgressBar(notices)
        self._thread = ThreadPoolExecutor(1)
        self._stage: ModelStage | None = None
        self._failed: object = None
        self._task: asyncio.Task[None] | None = None
        self._quiet_at = 0.0

    def is_for(self, buffer: Buffer) -> bool:
        """Whether its settings let this stage run. In the editor, an unset `stage` lets any."""
        settings = buffer.document.settings
        if not buffer.format or self._languages.isdisjoint(buffer.document.languages):
            return False
        return not settings.stage or self.name in settings.batch_stages

    def is_ready(self) -> bool:
        return bool(self._stage and (self.name == "llm" or catalogue.installed(self._worker)))

    def wake(self, typing: bool = False) -> None:
        self._quiet_at = time.monotonic() + _PAUSE * typing
        if self._task is None or self._task.done():
            self._task = asyncio.ensure_future(self._run())

    def reconfigure(self) -> None:
        """Stops at once, even in a download, if the settings now call for another model or none."""
        self.wake()
        self._keep_if(self._wanted())

    def close(self) -> None:
        if self._stage:
            self._stage.close()
        self._stage = None

    def _keep_if(self, wanted: ModelStage | None) -> None:
        if self._stage and not (wanted and wanted.identity == self._stage.identity):
            self._drop()

    def _wanted(self) -> ModelStage | None:
        """Looked up at every pause, so that a model pulled meanwhile is picked up."""
        if all(self._languages.isdisjoint(b.document.languages) for b in self._buffers.values()):
            return self._stage  # The next document will most likely want it again.
        users = [each.document.settings for each in self._buffers.values() if self.is_for(each)]
        asked = any(settings.stage or settings.model for settings in users)
        if not users or (self.name == "llm" and not (asked or catalogue.find_llm(None))):
            return None
        try:
            return open_stage(self._worker, users[-1])
        except SimplifyError as error:
            self._notices.once(f"{error} {_FALLBACK[self.name]}")
            return None

    def _attempt(self, stage: ModelStage) -> object:
        return stage.identity, catalogue.installed(stage.worker)

    def _drop(self) -> None:
        self.close()
        for buffer in self._buffers.values():
            buffer.document.forget(self.name, self._languages)
            self._publish(buffer)

    async def _run(self) -> None:
        try:
            while True:
                while (wait := self._quiet_at - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                wanted = self._wanted()
                self._keep_if(wanted)
                if wanted is None or self._attempt(wanted) == self._failed:
                    return
                for buffer in self._buffers.values():
                    buffer.document.ranker.calibrations |= wanted.calibrations
                stage = self._stage = self._stage or wanted
                self._changed()
                try:
                    if await self._work(stage):
                        return
                except SimplifyError as error:
                    if stage is self._stage:  # Otherwise it was stopped on purpose.
                        self._failed = self._attempt(stage)
                        self._notices.once(f"{error} {_FALLBACK[self.name]}")
                        self._drop()
        finally:
            self._bar.end()
            self.busy = None
            self._changed()

    def _report(self, message: str, fraction: float | None) -> None:
        self._bar.report(message, fraction)
        self.busy = message
        self._changed()

    async def _work(self, stage: ModelStage) -> bool:
        """Answers waiting cases until none is left (true) or the writer interrupts (false)."""
        loop = asyncio.get_running_loop()
        done, published_at, stale = 0, 0.0, set[Buffer]()

        def progress(message: str, fraction: float | None) -> None:
            loop.call_soon_threadsafe(self._report, message, fraction)

        while time.monotonic() >= self._quiet_at and stage is self._stage:
            buffer, cases, left = self._next(stage.batch)
            if buffer is None:
                self._flush(stale)
                return True
            if done + left > _QUIET_CASES[self.name]:
                self._report(f"{self.name} stage: {left} words to go", done / (done + left))
            queries = [query_for(case.spot) for case in cases]
            answers = await loop.run_in_executor(self._thread, stage.ask, queries, progress)
            if stage is self._stage:
                for case, answer in zip(cases, answers, strict=True):
                    case.learn(self.name, answer)
            done += len(cases)
            stale.add(buffer)
            if time.monotonic() - published_at > _BETWEEN_UPDATES:
                self._flush(stale)
                published_at = time.monotonic()
        self._flush(stale)
        return False

    def _next(self, count: int) -> tuple[Buffer | None, list[Case], int]:
        """From the buffer used last that has any: its nearest cases, and how many it has."""
        for buffer in reversed(list(self._buffers.values())):
            waiting_for = buffer.document.waiting_for
            if self.is_for(buffer) and (waiting := waiting_for(self.name, self._languages)):
                cursor = buffer.cursor
                nearest = heapq.nsmallest(count, waiting, key=lambda each: abs(each[0] - cursor))
                return buffer, [case for _, case in nearest], len(waiting)
        return None, [], 0

    def _flush(self, stale: set[Buffer]) -> None:
        while stale:
            if (buffer := stale.pop()) is self._buffers.get(buffer.uri):
                self._publish(buffer)
