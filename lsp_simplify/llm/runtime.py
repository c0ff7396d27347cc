"""A GGUF model in llama.cpp: many texts in one pass, with what they share computed once.

llama-cpp-python's own `Llama` holds a single sequence, so this uses the C interface.
"""

import ctypes
import functools
import logging
import os
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from lsp_simplify.errors import SimplifyError
from lsp_simplify.stages.faults import Cancelled, Setback

Logits = NDArray[np.float32]
Parts = Sequence[Sequence[int]]
"""A prompt's tokens, cut where other prompts may stop being the same."""
_Path = tuple[tuple[int, ...], ...]

CONTEXT_TOKENS = 2048
_PROMPT_PARTS = 6
_ABORTED = 2


@functools.cache
def start_backend() -> None:
    # Failures are reported as SimplifyError; llama.cpp's own log is hundreds of lines.
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
    llama_cpp.llama_backend_init()


def has_gpu() -> bool:
    start_backend()
    return bool(llama_cpp.llama_supports_gpu_offload())


@dataclass(eq=False)
class Text:
    """What the model has read in one of its sequences, and the logits for the next token."""

    sequence: int
    length: int = 0
    logits: Logits = field(default_factory=lambda: np.empty(0, np.float32))


class Runtime:
    """Not for use by two threads at once. It has room for one prompt and `branches` more texts."""

    def __init__(
        self, path: Path, threads: int, branches: int, tokens: int = CONTEXT_TOKENS
    ) -> None:
        start_backend()
        self._path, self.tokens, self.sequences = path, tokens, branches + _PROMPT_PARTS
        resources = ExitStack()
        weakref.finalize(self, resources.close)
        if not path.is_file():
            raise self.unusable("does not exist")

        model_options = llama_cpp.llama_model_default_params()
        model_options.n_gpu_layers = -1  # All of them, if there is a GPU.
        self._model: Any = llama_cpp.llama_model_load_from_file(os.fsencode(path), model_options)
        if not self._model:
            raise self.unusable("is damaged, is not a GGUF model, or does not fit in memory")
        resources.callback(llama_cpp.llama_model_free, self._model)

        options = llama_cpp.llama_context_default_params()
        options.n_ctx = options.n_batch = tokens
        options.n_threads = options.n_threads_batch = max(1, threads)
        options.n_seq_max = self.sequences
        options.kv_unified = True  # A fork then shares its parent's cells and copies nothing.
        self._context: Any = llama_cpp.llama_init_from_model(self._model, options)
        if not self._context:
            raise self.unusable("does not fit in memory")
        resources.callback(llama_cpp.llama_free, self._context)

        self._memory: Any = llama_cpp.llama_get_memory(self._context)
        if not self._memory:
            raise self.unusable("is not a model that writes text")
        self.vocabulary: Any = llama_cpp.llama_model_get_vocab(self._model)
        self._vocabulary_size = llama_cpp.llama_vocab_n_tokens(self.vocabulary)
        self._batch: Any = llama_cpp.llama_batch_init(tokens, 0, 1)
        resources.callback(llama_cpp.llama_batch_free, self._batch)
        self._in_use: set[int] = set()
        self._prompts: dict[_Path, Text] = {}
        self._is_stale: Callable[[], bool] = bool

    def unusable(self, reason: str) -> SimplifyError:
        return SimplifyError(
            f"The model {self._path} {reason}. Set `model` to another GGUF file, or reinstall "
            "it with `lsp-simplify models remove` and `lsp-simplify models pull`."
        )

    def cancel_when(self, is_stale: Callable[[], bool]) -> None:
        """From now on, work raises Cancelled while this is true: on a CPU, even in mid-pass."""
        self._is_stale = is_stale
        self._abort = llama_cpp.ggml_abort_callback(lambda _: is_stale())
        llama_cpp.llama_set_abort_callback(self._context, self._abort, None)

    def metadata(self, *keys: str) -> dict[str, str]:
        """Those of the keys that the GGUF has."""
        found = {}
        for key in keys:
            read: Any = functools.partial(
                llama_cpp.llama_model_meta_val_str, self._model, key.encode()
            )
            if (size := read(None, 0)) >= 0:
                buffer = ctypes.create_string_buffer(size + 1)
                read(buffer, len(buffer))
                found[key] = buffer.value.decode(errors="replace")
        return found

    def tokenize(self, text: str, special: bool = False) -> list[int]:
        """The text's tokens. Unless `special`, the names of special tokens stay plain text."""
        data = text.encode(errors="replace")
        tokens = (llama_cpp.llama_token * (3 * len(data) + 8))()
        count = llama_cpp.llama_tokenize(
            self.vocabulary, data, len(data), tokens, len(tokens), True, special
        )
        return list(tokens[:count])

    def piece(self, token: int, special: bool = False) -> bytes:
        """A token's text. Unless `special`, it is empty for one such as the end of a reply."""
        buffer = ctypes.create_string_buffer(256)
        size = llama_cpp.llama_token_to_piece(
            self.vocabulary, token, buffer, len(buffer), 0, special
        )
        return buffer.raw[: max(size, 0)]

    def read(self, parts: Parts) -> Logits:
        """The logits after a prompt."""
        return self.read_all([parts])[0].logits

    def read_all(self, prompts: Sequence[Parts]) -> list[Text]:
        """Reads the prompts side by side, and ends every earlier text that they do not start with.

        Leading parts that they share, or that the last call had, are not run again. Rounding
        depends on which tokens are computed together, so reusing only whole parts keeps a lone
        prompt's answer the same to the last bit, whatever was asked before.
        """
        paths = [tuple(tuple(part) for part in parts if part) for parts in prompts]
        needed = dict.fromkeys(path[: end + 1] for path in paths for end in range(len(path)))
        held = self._prompts = {k: text for k, text in self._prompts.items() if k in needed}
        for sequence in self._in_use - {text.sequence for text in held.values()}:
            self.release(Text(sequence))
        for depth in range(1, max(map(len, paths)) + 1):
            new = [path for path in needed if len(path) == depth and path not in held]
            texts = {path: self.fork(held.get(path[:-1])) for path in new}
            self.feed([(text, path[-1]) for path, text in texts.items()])
            held |= texts
        return [held[path] for path in paths]

    def fork(self, parent: Text | None) -> Text:
        """A text that can go its own way from here."""
        sequence = next(each for each in range(self.sequences) if each not in self._in_use)
        self._in_use.add(sequence)
        if parent is None:
            return Text(sequence)
        llama_cpp.llama_memory_seq_cp(self._memory, parent.sequence, sequence, -1, -1)
        return Text(sequence, parent.length, parent.logits)

    def release(self, text: Text) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, text.sequence, -1, -1)
        self._in_use.remove(text.sequence)

    def feed(self, additions: Sequence[tuple[Text, Sequence[int]]]) -> None:
        """Adds tokens to each text, all in one pass."""
        if not additions:
            return
        if sum(len(tokens) for _, tokens in additions) > self.tokens:
            raise SimplifyError(f"The prompt is longer than {self.tokens} tokens.")
        batch, size, ends = self._batch, 0, []
        for text, tokens in additions:
            for token in tokens:
                batch.token[size], batch.pos[size], batch.logits[size] = token, text.length, False
                batch.n_seq_id[size], batch.seq_id[size][0] = 1, text.sequence
                size, text.length = size + 1, text.length + 1
            batch.logits[size - 1] = True
            ends.append(size - 1)
        batch.n_tokens = size
        status = _ABORTED if self._is_stale() else llama_cpp.llama_decode(self._context, batch)
        if status == _ABORTED:
            raise Cancelled
        if status:
            raise Setback(
                f"The model {self._path} failed to run (llama.cpp status {status}). "
                "It may have run out of memory."
            )
        for (text, _), end in zip(additions, ends, strict=True):
            row: Any = llama_cpp.llama_get_logits_ith(self._context, end)
            text.logits = np.ctypeslib.as_array(row, (self._vocabulary_size,)).copy()
            # Damage inside the weights is not noticed while loading.
            if not np.isfinite(text.logits.max()):
                raise self.unusable("is damaged")
