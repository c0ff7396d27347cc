"""A GGUF model in llama.cpp, with a prompt cache and many continuations of one prompt.

llama-cpp-python's own `Llama` holds a single sequence, so this uses the C interface.
"""

import ctypes
import functools
import logging
import os
import weakref
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from lsp_simplify.errors import SimplifyError

Logits = NDArray[np.float32]

CONTEXT_TOKENS = 1024
_PROMPT = 0
"""The prompt's sequence. Branch i is sequence i + 1."""


@functools.cache
def start_backend() -> None:
    # Failures are reported as SimplifyError; llama.cpp's own log is hundreds of lines.
    logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
    llama_cpp.llama_backend_init()


class Runtime:
    """Not for use by two threads at once."""

    def __init__(self, path: Path, threads: int, branches: int) -> None:
        start_backend()
        self._path = path
        resources = ExitStack()
        weakref.finalize(self, resources.close)
        if not path.is_file():
            raise self.unusable("does not exist")

        model_options = llama_cpp.llama_model_default_params()
        model_options.n_gpu_layers = -1  # All of them, if there is a GPU.
        model = llama_cpp.llama_model_load_from_file(os.fsencode(path), model_options)
        if not model:
            raise self.unusable("is damaged, is not a GGUF model, or does not fit in memory")
        resources.callback(llama_cpp.llama_model_free, model)

        options = llama_cpp.llama_context_default_params()
        options.n_ctx = options.n_batch = CONTEXT_TOKENS
        options.n_threads = options.n_threads_batch = max(1, threads)
        options.n_seq_max = branches + 1
        options.kv_unified = True  # Branches then share the prompt's cells and copy nothing.
        self._context: Any = llama_cpp.llama_init_from_model(model, options)
        if not self._context:
            raise self.unusable("does not fit in memory")
        resources.callback(llama_cpp.llama_free, self._context)

        self._memory: Any = llama_cpp.llama_get_memory(self._context)
        if not self._memory:
            raise self.unusable("is not a model that writes text")
        self._vocabulary: Any = llama_cpp.llama_model_get_vocab(model)
        self._vocabulary_size = llama_cpp.llama_vocab_n_tokens(self._vocabulary)
        self._batch: Any = llama_cpp.llama_batch_init(CONTEXT_TOKENS, 0, branches + 1)
        resources.callback(llama_cpp.llama_batch_free, self._batch)
        self._branches = branches
        self._parts: list[tuple[list[int], Logits]] = []

    def unusable(self, reason: str) -> SimplifyError:
        return SimplifyError(
            f"The model {self._path} {reason}. Set `model` to another GGUF file, or reinstall "
            "it with `lsp-simplify models remove` and `lsp-simplify models pull`."
        )

    def tokenize(self, text: str) -> list[int]:
        """The text's tokens. The names of special tokens in it stay plain text."""
        data = text.encode()
        tokens = (llama_cpp.llama_token * (3 * len(data) + 8))()
        count = llama_cpp.llama_tokenize(
            self._vocabulary, data, len(data), tokens, len(tokens), True, False
        )
        return list(tokens[:count])

    def piece(self, token: int) -> bytes:
        """A token's text. It is empty for a special token, such as the end of a reply."""
        buffer = ctypes.create_string_buffer(256)
        size = llama_cpp.llama_token_to_piece(
            self._vocabulary, token, buffer, len(buffer), 0, False
        )
        return buffer.raw[: max(size, 0)]

    def read(self, parts: list[list[int]]) -> Logits:
        """The logits after a prompt. Leading parts that the last prompt had are not run again.

        Rounding depends on which tokens are computed together. Reusing only whole parts keeps
        the answer the same to the last bit, whatever was asked before.
        """
        parts = [part for part in parts if part]
        same = 0
        while same < min(len(parts), len(self._parts)) and parts[same] == self._parts[same][0]:
            same += 1
        del self._parts[same:]
        for branch in range(self._branches):
            llama_cpp.llama_memory_seq_rm(self._memory, branch + 1, -1, -1)
        # A recurrent model cannot step back, and has to start again.
        if not llama_cpp.llama_memory_seq_rm(self._memory, _PROMPT, self._length(), -1):
            llama_cpp.llama_memory_clear(self._memory, True)
            self._parts.clear()
        for part in parts[len(self._parts) :]:
            start = self._length()
            entries = [(token, start + i, [_PROMPT]) for i, token in enumerate(part)]
            self._parts.append((part, self._decode(entries, outputs=1)[0]))
        return self._parts[-1][1]

    def extend(self, step: int, choices: list[tuple[int, list[int]]]) -> list[Logits]:
        """Adds each token to its branches in one pass, and gives the logits after each.

        At step 0 the branches start from the prompt that was read last.
        """
        if step == 0:
            for branch in range(self._branches):
                llama_cpp.llama_memory_seq_cp(self._memory, _PROMPT, branch + 1, -1, -1)
        position = self._length() + step
        entries = [(token, position, [b + 1 for b in branches]) for token, branches in choices]
        return self._decode(entries, outputs=len(entries))

    def _length(self) -> int:
        return sum(len(tokens) for tokens, _ in self._parts)

    def _decode(self, entries: list[tuple[int, int, list[int]]], outputs: int) -> list[Logits]:
        """Runs (token, position, sequences) entries, and gives logits for the last `outputs`."""
        batch = self._batch
        batch.n_tokens = len(entries)
        wanted = range(len(entries) - outputs, len(entries))
        for i, (token, position, sequences) in enumerate(entries):
            batch.token[i], batch.pos[i], batch.logits[i] = token, position, i in wanted
            batch.n_seq_id[i] = len(sequences)
            for j, sequence in enumerate(sequences):
                batch.seq_id[i][j] = sequence
        if status := llama_cpp.llama_decode(self._context, batch):
            raise self.unusable(f"failed to run (llama.cpp status {status})")
        rows: list[Any] = [llama_cpp.llama_get_logits_ith(self._context, i) for i in wanted]
        logits = [np.ctypeslib.as_array(row, (self._vocabulary_size,)).copy() for row in rows]
        # Damage inside the weights is not noticed while loading.
        if not all(np.isfinite(row.max()) for row in logits):
            raise self.unusable("is damaged")
        return logits
