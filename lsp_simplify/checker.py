"""Checking whole texts and single words, waiting for the models. The CLI and the API use this."""

import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from lsp_simplify.config.resolver import Resolved
from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.document import Document
from lsp_simplify.findings.marks import Case
from lsp_simplify.findings.types import Explanation, Finding
from lsp_simplify.prose.files import check_size, read_text
from lsp_simplify.ranking.ranker import load_ranker, query_for
from lsp_simplify.settings import Settings
from lsp_simplify.stages.models import ModelStage, open_stage, silent
from lsp_simplify.store import catalogue

_QUIET_SECONDS = 1.5  # A run this short needs no progress bar.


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
        self.ranker = load_ranker(settings.pack)
        self._progress, self._warn = progress, warn
        self._stages = [open_stage(name, settings) for name in settings.batch_stages]
        for stage in list(self._stages):
            self.ranker.calibrations |= stage.calibrations
            # Whether a run fails must not depend on what happens to be in the text.
            if stage.name == "llm" or not catalogue.installed(stage.name):
                try:
                    stage.start(progress)
                except SimplifyError as error:
                    self._give_up(stage, error)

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

    def documents(self, texts: Sequence[tuple[str, str, Settings]]) -> list[Document]:
        """Takes (text, format, settings). A text's `stage` can only be earlier than ours."""
        documents, started = [], time.monotonic()
        for text, format, settings in texts:
            check_size(len(text), "the text")
            documents.append(Document(self.ranker, settings, format))
            documents[-1].update(text)
            if time.monotonic() - started > _QUIET_SECONDS and len(texts) > 1:
                self._progress(f"Reading {len(texts):,} files", len(documents) / len(texts))
        for stage in list(self._stages):
            cases = [
                case
                for each in documents
                if stage.name in each.settings.batch_stages
                for _, case in each.waiting_for(stage.name)
            ]
            self._ask(stage, cases, substitutes=True)
        return documents

    def refine(self, cases: Sequence[Case], substitutes: bool = True) -> None:
        """Gets every stage's evidence for the cases."""
        for stage in list(self._stages):
            self._ask(stage, cases, substitutes)

    def close(self) -> None:
        for stage in self._stages:
            stage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def _ask(self, stage: ModelStage, cases: Sequence[Case], substitutes: bool) -> None:
        queries = [query_for(self.ranker.lexicon, case.spot, substitutes) for case in cases]
        try:
            answers = stage.ask(queries, self._progress)
        except SimplifyError as error:
            self._give_up(stage, error)
        else:
            for case, answer in zip(cases, answers, strict=True):
                case.learn(stage.name, answer)

    def _give_up(self, stage: ModelStage, error: SimplifyError) -> None:
        if self.settings.stage or self.settings.model:
            self.close()
            raise error
        stage.close()
        self._stages.remove(stage)
        self._warn(f"{error} Using the lexicon stage alone.")


def check(text: str, format: str = "markdown", **settings: Any) -> list[Finding]:
    """The findings in one text. The keywords are those of `Settings`."""
    with Checker(Settings.from_mapping(settings)) as checker:
        return checker.check(text, format)
