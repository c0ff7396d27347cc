"""The model stages, as the main process sees them: a cache, and a worker behind it."""

import json
import os
import subprocess
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from lsp_simplify import __version__, paths
from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.spans import OPAQUE
from lsp_simplify.ranking.weights import Calibrations, load_calibration
from lsp_simplify.settings import Settings
from lsp_simplify.stages import cache
from lsp_simplify.stages.evidence import Query
from lsp_simplify.store import catalogue
from lsp_simplify.store.catalogue import Progress
from lsp_simplify.words.languages import LANGUAGES

# The worker runs whole passes side by side, and helper threads inside them would only spin.
_WORKER_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
# Each worker's stage and languages. The context stage's are named after their models.
WORKERS = {
    "context": ("context", frozenset({"en"})),
    "multilingual": ("context", frozenset(LANGUAGES) - {"en"}),
    "llm": ("llm", frozenset(LANGUAGES)),
}


def silent(message: str, fraction: float | None) -> None:
    """Progress for those who don't want it."""


class ModelStage:
    """One thread at a time may use it; `close` may come from any."""

    def __init__(self, worker: str, argument: str, identity: object, batch: int) -> None:
        self.worker = worker
        self.name, self.languages = WORKERS[worker]
        self.identity = (__version__, self.name, identity)
        """Changes whenever the answers could."""
        self.batch = batch
        """How many queries to send at once and still answer promptly."""
        self.calibrations: Calibrations = {}
        self._argument = argument
        self._cache = cache.Cache(paths.cache_dir() / "answers.sqlite")
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def start(self, progress: Progress = silent) -> None:
        """Loads the model, downloading it first if that is its way."""
        if self._process is None and not self._closed:
            # -P keeps the user's folder, which may be anyone's repository, off the import path.
            command = [sys.executable, "-P", "-m", "lsp_simplify.stages.worker"]
            self._process = subprocess.Popen(
                [*command, self.name, self._argument],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if os.environ.get("LSP_SIMPLIFY_DEBUG") else subprocess.DEVNULL,
                env={**os.environ, **_WORKER_ENVIRONMENT},
            )
            self._exchange(b"", progress)

    def ask(self, queries: Sequence[Query], progress: Progress = silent) -> list[Any]:
        """The stage's evidence for each query."""
        queries = [self._as_sent(query) for query in queries]
        keys = [cache.key(self.identity, query) for query in queries]
        answers = self._cache.get(keys)
        missing = list(
            {k: q for k, q in zip(keys, queries, strict=True) if k not in answers}.items()
        )
        for done in range(0, len(missing), self.batch):
            self.start(progress)
            if len(missing) > self.batch:
                progress(f"Asking the {self.name} model", done / len(missing))
            batch = dict(missing[done : done + self.batch])
            fresh = dict(zip(batch, self.ask_worker(list(batch.values())), strict=True))
            self._cache.put(fresh)
            answers |= fresh
        return [answers[key] for key in keys]

    def ask_worker(self, queries: Sequence[Query]) -> list[Any]:
        """Past the cache. The worker must have been started."""
        return self._exchange(json.dumps(queries).encode() + b"\n", silent)

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
            process.wait()
            for pipe in (process.stdin, process.stdout):
                with suppress(OSError):
                    assert pipe
                    pipe.close()

    def _as_sent(self, query: Query) -> Query:
        sentence = query.sentence.replace(OPAQUE, "X").encode(errors="replace").decode()
        # An LLM proposes its own words, so its answers outlive a change of pack.
        unused = self.name == "llm" and query.candidates
        return query._replace(sentence=sentence, candidates=[] if unused else query.candidates)

    def _exchange(self, request: bytes, progress: Progress) -> list[Any]:
        process = self._process
        with suppress(OSError, ValueError):
            if process and process.stdin and process.stdout:
                process.stdin.write(request)
                process.stdin.flush()
                for reply in map(json.loads, process.stdout):
                    if "error" in reply:
                        raise SimplifyError(reply["error"])
                    if "answers" in reply:
                        return list(reply["answers"])
                    progress(*reply["progress"])
        raise SimplifyError(
            f"The {self.name} model's process stopped. It may have run out of memory; "
            "`lsp-simplify doctor` tests it."
        )


def open_stage(name: str, settings: Settings) -> ModelStage:
    """Takes one of `WORKERS`. No process starts until an answer is missing from the cache."""
    if name != "llm":
        language = min(WORKERS[name][1])
        head = paths.ranker_dir(language) / paths.HEAD_FILE
        identity = catalogue.MODELS[name].source.repo, zlib.crc32(head.read_bytes())
        return ModelStage(name, language, identity, batch=16)
    if not find_spec("llama_cpp"):
        raise SimplifyError(catalogue.needs_extra("The llm stage", "llm"))
    gguf = catalogue.find_llm(settings.model)
    if gguf is None:
        raise SimplifyError("No LLM is set up. Run `lsp-simplify models pull small`.")
    gguf, file = gguf.absolute(), gguf.stat()
    version = str(gguf), file.st_size, file.st_mtime_ns, bool(catalogue.installed("labse"))
    stage = ModelStage(name, str(gguf), version, batch=1)
    stage.calibrations = load_calibration(gguf)
    return stage
