"""Checking whole texts and single words, waiting for the models. The CLI and the API use this."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from lsp_simplify.errors import SimplifyError
from lsp_simplify.findings.document import Document
from lsp_simplify.findings.marks import Case
from lsp_simplify.findings.types import Explanation, Finding
from lsp_simplify.prose.files import check_size, read_text
from lsp_simplify.prose.formats import format_of
from lsp_simplify.ranking.ranker import load_ranker, query_for
from lsp_simplify.settings import STAGES, Settings
from lsp_simplify.stages.models import ModelStage, open_stage, silent
from lsp_simplify.store import catalogue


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
        names = STAGES[1 : STAGES.index(settings.batch_stage) + 1]
        self._stages = [open_stage(name, settings) for name in names]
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
        return [document.findings() for document in self._read(texts)]

    def check_file(self, path: str | Path) -> list[Finding]:
        return self.check(read_text(Path(path)), format_of(str(path)) or "text")

    def explain(self, text: str, offset: int, format: str = "markdown") -> Explanation | None:
        return self._read([(text, format)])[0].explain(offset)

    def refine(self, cases: Sequence[Case], substitutes: bool = True) -> None:
        """Gets every stage's evidence for the cases."""
        queries = [
            query_for(self.ranker.lexicon, c.spot, substitutes) for c in cases if self._stages
        ]
        for stage in list(self._stages):
            try:
                answers = stage.ask(queries, self._progress)
            except SimplifyError as error:
                self._give_up(stage, error)
            else:
                for case, answer in zip(cases, answers, strict=True):
                    case.learn(stage.name, answer)

    def close(self) -> None:
        for stage in self._stages:
            stage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def _read(self, texts: Sequence[tuple[str, str]]) -> list[Document]:
        documents = []
        for text, format in texts:
            check_size(len(text), "the text")
            documents.append(Document(self.ranker, self.settings, format))
            documents[-1].update(text)
        if self._stages:
            first = self._stages[0].name
            self.refine([case for each in documents for _, case in each.waiting_for(first)])
        return documents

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
