"""Checking whole texts and single words, waiting for the models. The CLI and the API use this."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from lsp_simplify.config.resolver import Resolved
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.document import Document
from lsp_simplify.findings.marks import Case
from lsp_simplify.findings.types import Explanation, Finding
from lsp_simplify.prose.files import read_text
from lsp_simplify.ranking.ranker import Ranker, query_for
from lsp_simplify.settings import Settings
from lsp_simplify.stages.models import WORKERS, ModelStage, open_stage, silent
from lsp_simplify.store import catalogue
from lsp_simplify.words.languages import lacking

_QUIET_SECONDS = 1.5  # A run this short needs no progress bar.
_INSTEAD = {"context": "Using the lexicon stage alone.", "llm": "Going on without the llm stage."}


class Checker:
    """Keeps the models loaded between calls. Close it, or use it in a `with` block.

    With no `stage` set it uses the context stage, and if that cannot be had it tells `warn` once
    and goes on with the lexicon. With a `stage` set it raises SimplifyError instead.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        progress: catalogue.Progress = silent,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        self.settings = settings = settings or Settings()
        self.ranker = Ranker()
        self._progress, self._warn = progress, warn
        self._stages: dict[str, ModelStage | None] = {}  # By worker. None for one that failed.
        self._told: set[str] = set()
        if lacking(settings.language):
            raise SimplifyError(lacking(settings.language))
        self._stages_for({settings.language} - {"auto"})

    def check(self, text: str, format: str = "markdown") -> list[Finding]:
        return self.check_all([(text, format)])[0]

    def check_all(self, texts: Sequence[tuple[str, str]]) -> list[list[Finding]]:
        """Takes (text, format) pairs. The models work through them all in one run."""
        documents = self.documents([(text, format, self.settings) for text, format in texts])
        return [document.findings() for document in documents]

    def check_file(self, path: str | Path) -> list[Finding]:
        """With this checker's settings. Source code has no findings unless `comments` is on."""
        text, format = read_text(Path(path)), Resolved(self.settings).format(str(path))
        return self.check(text, format) if format else []

    def explain(self, text: str, offset: int, format: str = "markdown") -> Explanation | None:
        return self.documents([(text, format, self.settings)])[0].explain(offset)

    def documents(
        self, texts: Sequence[tuple[str, str, Settings]], names: Sequence[str] = ()
    ) -> list[Document]:
        """Takes (text, format, settings). A text's `stage` can only be earlier than ours."""
        documents, started = [], time.monotonic()
        for index, (text, format, settings) in enumerate(texts):
            documents.append(Document(self.ranker, settings, format))
            documents[-1].update(text)
            if refusal := documents[-1].refusal:
                raise refusal.naming(names[index]) if names else refusal
            if time.monotonic() - started > _QUIET_SECONDS and len(texts) > 1:
                self._progress(f"Reading {len(texts):,} files", len(documents) / len(texts))
        for language in {each for document in documents for each in document.languages}:
            if lacking(language) and language not in self._told:
                self._told.add(language)
                self._give_up(SimplifyError(lacking(language)), "That text is not checked.")
        mains = {each.language for each in documents if each.language in each.languages}
        self._stages_for(mains)
        for worker, (name, languages) in WORKERS.items():
            cases = [
                case
                for each in documents
                if name in each.settings.batch_stages
                for _, case in each.waiting_for(name, languages)
            ]
            self._ask(worker, cases, substitutes=True)
        return documents

    def refine(self, cases: Sequence[Case], substitutes: bool = True) -> None:
        """Gets every stage's evidence for the cases."""
        for worker, (_, languages) in WORKERS.items():
            own = [case for case in cases if case.spot.lexicon.language in languages]
            self._ask(worker, own, substitutes)

    def close(self) -> None:
        for stage in filter(None, self._stages.values()):
            stage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def _stages_for(self, languages: set[str]) -> None:
        """Whether a run fails must not depend on which words happen to be in the text."""
        for worker, (name, served) in WORKERS.items():
            if name == "llm" or any(each in served and not lacking(each) for each in languages):
                self._stage(worker)

    def _stage(self, worker: str) -> ModelStage | None:
        if worker not in self._stages and WORKERS[worker][0] in self.settings.batch_stages:
            stage = self._stages[worker] = open_stage(worker, self.settings)
            self.ranker.calibrations |= stage.calibrations
            if stage.name == "llm" or not catalogue.installed(worker):
                with self._or_without(stage):
                    stage.start(self._progress)
        return self._stages.get(worker)

    def _ask(self, worker: str, cases: Sequence[Case], substitutes: bool) -> None:
        if cases and (stage := self._stage(worker)):
            queries = [query_for(case.spot, substitutes) for case in cases]
            with self._or_without(stage):
                for case, answer in zip(cases, stage.ask(queries, self._progress), strict=True):
                    case.learn(stage.name, answer)

    @contextmanager
    def _or_without(self, stage: ModelStage) -> Iterator[None]:
        try:
            yield
        except SimplifyError as error:
            stage.close()
            self._give_up(error, _INSTEAD[stage.name])
            self._stages[stage.worker] = None

    def _give_up(self, error: SimplifyError, instead: str) -> None:
        if self.settings.stage or (self.settings.model and not self.settings.endpoint):
            self.close()
            raise error
        self._warn(f"{error} {instead}")


def check(text: str, format: str = "markdown", **settings: Any) -> list[Finding]:
    """The findings in one text. The keywords are those of `Settings`."""
    with Checker(Settings.from_mapping(settings)) as checker:
        return checker.check(text, format)
