"""The model stages, as the main process sees them: a cache, and a worker behind it."""

import zlib
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from lsp_simplify import __version__, paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.ranking.weights import (
    OTHER_LANGUAGES,
    VOTES_FIRST,
    Calibrations,
    load_calibration,
)
from lsp_simplify.settings import Settings
from lsp_simplify.shipped import reading_shipped
from lsp_simplify.stages import cache
from lsp_simplify.stages.evidence import Query
from lsp_simplify.stages.faults import Cancelled, Setback
from lsp_simplify.store import catalogue
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.words.languages import LANGUAGES

if TYPE_CHECKING:
    from lsp_simplify.stages.process import Process

# A model this large takes a CPU seconds for each word.
_SLOW_MODEL_BYTES = 600_000_000
_GPU_BATCH = 48
# Each worker's stage and languages. The context stage's are named after their models.
WORKERS = {
    "context": ("context", frozenset({"en"})),
    "multilingual": ("context", frozenset(LANGUAGES) - {"en"}),
    "llm": ("llm", frozenset(LANGUAGES)),
}


def silent(message: str, fraction: float | None) -> None:
    """Progress for those who don't want it."""


class ModelStage:
    """One thread at a time may use it; `close` may come from any.

    After a `Setback` it can be asked again, and starts a new worker if it has to.
    """

    def __init__(self, worker: str, arguments: Sequence[str], identity: object, batch: int) -> None:
        self.worker = worker
        self.name, self.languages = WORKERS[worker]
        self.identity = (__version__, self.name, identity)
        """Changes whenever the answers could."""
        self.arguments = arguments
        self.batch = batch
        """How many queries to send at once and still answer promptly."""
        self.calibrations: Calibrations = {}
        self.endpoint: str | None = None
        self.is_large = False
        self.on_gpu: bool | None = None
        """None until the worker has started."""
        self.patience = 30.0
        """The seconds for which a worker may do nothing before it counts as hung."""
        self._cache = cache.Cache(paths.cache_dir() / "answers.sqlite")
        self._process: Process | None = None
        self._closed = False

    @property
    def is_slow(self) -> bool:
        """Whether it is known to take too long to be asked about a whole document unbidden."""
        return self.is_large and self.on_gpu is False

    def start(self, progress: Progress = silent) -> "Process":
        """Loads the model, downloading it first if that is its way."""
        if self._process and self._process.is_running:
            return self._process
        from lsp_simplify.stages.process import Process

        # A download may stand still for long, waiting for another process's.
        downloads = self.name == "context" and not catalogue.installed(self.worker)
        process = self._process = Process(self.name, *self.arguments)
        try:
            if self._closed:
                raise SimplifyError(f"The {self.name} model has been closed.")
            self.on_gpu = process.receive(progress, None if downloads else self.patience)["gpu"]
        except BaseException:
            process.kill()
            raise
        if self.on_gpu:
            self.batch = _GPU_BATCH
        return process

    def ask(
        self,
        queries: Sequence[Query],
        progress: Progress = silent,
        is_stale: Callable[[], bool] = bool,
    ) -> list[Any]:
        """The stage's evidence for each query. It raises Cancelled soon after `is_stale`."""
        queries = [self._as_sent(query) for query in queries]
        keys = [cache.key(self.identity, query) for query in queries]
        answers = self._cache.get(keys)
        missing = list(
            {k: q for k, q in zip(keys, queries, strict=True) if k not in answers}.items()
        )
        done = 0
        while done < len(missing):
            self.start(progress)
            if len(missing) > self.batch:
                progress(f"Asking the {self.name} model", done / len(missing))
            batch = dict(missing[done : done + self.batch])
            fresh = dict(zip(batch, self.ask_worker(list(batch.values()), is_stale), strict=False))
            self._cache.put({key: answer for key, answer in fresh.items() if answer})
            answers |= fresh
            done += len(fresh)
        return [answers[key] for key in keys]

    def ask_worker(
        self, queries: Sequence[Query], is_stale: Callable[[], bool] = bool
    ) -> list[Any]:
        """Past the cache. An endpoint may answer only the first few, and with empty evidence."""
        process = self.start()
        process.send(queries)
        try:
            return list(process.receive(silent, self.patience, is_stale)["answers"])
        except BaseException as error:
            # After anything else its state is unknown, or its reply is still on the way.
            if not isinstance(error, (Cancelled, Setback) if self.endpoint else Cancelled):
                process.kill()
            raise

    def unload(self) -> None:
        """Frees the model's memory, until it is next asked."""
        if self._process:
            self._process.kill()

    def close(self) -> None:
        self._closed = True
        self.unload()

    def _as_sent(self, query: Query) -> Query:
        sentence = query.sentence.replace(OPAQUE, "X").encode(errors="replace").decode()
        # An LLM proposes its own words, so its answers outlive a change of pack.
        unused = self.name == "llm" and query.candidates
        return query._replace(sentence=sentence, candidates=[] if unused else query.candidates)


def open_stage(name: str, settings: Settings) -> ModelStage:
    """Takes one of `WORKERS`. No process starts until an answer is missing from the cache."""
    if name != "llm":
        language = min(WORKERS[name][1])
        with reading_shipped(head := paths.ranker_dir(language) / paths.HEAD_FILE):
            identity = catalogue.MODELS[name].source.repo, zlib.crc32(head.read_bytes())
        return ModelStage(name, ["context", language], identity, batch=16)
    if settings.endpoint:
        return _endpoint_stage(settings.endpoint, settings)
    if not find_spec("llama_cpp"):
        raise SimplifyError(catalogue.needs_extra("The llm stage", "llm"))
    gguf = catalogue.find_llm(settings.model)
    if gguf is None:
        raise SimplifyError("No LLM is set up. Run `lsp-simplify models pull small`.")
    gguf, file = gguf.absolute(), gguf.stat()
    version = str(gguf), file.st_size, file.st_mtime_ns, bool(catalogue.installed("labse"))
    stage = ModelStage(name, ["gguf", str(gguf)], version, batch=1)
    stage.calibrations = load_calibration(gguf)
    stage.is_large = file.st_size >= _SLOW_MODEL_BYTES
    return stage


def _endpoint_stage(url: str, settings: Settings) -> ModelStage:
    if not find_spec("openai"):
        raise SimplifyError(catalogue.needs_extra("An endpoint", "endpoint"))
    model, format = settings.model or "", settings.endpoint_format or "chat"
    version = url, model, format, bool(catalogue.installed("labse"))
    arguments = ["endpoint", url, model, settings.endpoint_key_env or "", format]
    stage = ModelStage("llm", arguments, version, batch=8)
    stage.calibrations = dict.fromkeys(("lexicon", "context", OTHER_LANGUAGES), VOTES_FIRST)
    stage.endpoint = url
    stage.patience = 300  # It waits idly, and has time-outs of its own.
    return stage
