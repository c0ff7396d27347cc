"""A GGUF's own chat template, and plain chat through it."""

from pathlib import Path
from typing import Any

import llama_cpp
import numpy as np
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm.chat import Messages, inert
from lsp_simplify.llm.runtime import Runtime
from lsp_simplify.llm.sampling import Sampling, generate

TEMPLATE_KEY = "tokenizer.chat_template"
_CHAT_TOKENS = 4096
_CHAT_SAMPLES = 10
_PART_TOKENS = 128  # Prompts that start alike share that start in steps of this size.


class Template:
    """It is a program from the model's file, and runs in Jinja's sandbox."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._source = runtime.metadata(TEMPLATE_KEY).get(TEMPLATE_KEY, "")
        if not self._source:
            raise runtime.unusable("has no chat template, so it is not an instruction model")
        self._first = llama_cpp.llama_vocab_bos(runtime.vocabulary)
        self._last = llama_cpp.llama_vocab_eos(runtime.vocabulary)

    def render(self, messages: Messages, reply: bool = True) -> str:
        """With `reply`, it goes on to where the model's next reply starts."""
        first, last = (
            self._runtime.piece(token, special=True).decode(errors="replace") if token >= 0 else ""
            for token in (self._first, self._last)
        )
        listed: Any = [dict(message) for message in messages]
        try:
            return Jinja2ChatFormatter(self._source, last, first, reply)(messages=listed).prompt
        except Exception as error:
            reason = inert(str(error))[:200]
            raise self._runtime.unusable(f"has a chat template that fails ({reason})") from error

    def tokenize(self, text: str) -> list[int]:
        tokens = self._runtime.tokenize(text, special=True)
        # The template and the tokenizer may each put in the token that starts a text.
        return tokens[1:] if tokens[:2] == [self._first] * 2 else tokens


class LocalChat:
    """An instruction-tuned GGUF, asked as an `Endpoint` is. Not for two threads at once."""

    def __init__(self, path: Path, threads: int, seed: int | None = None) -> None:
        branches = _CHAT_SAMPLES + _CHAT_TOKENS // _PART_TOKENS
        self._runtime = Runtime(path, threads, branches, _CHAT_TOKENS)
        self._template = Template(self._runtime)
        self._rng = np.random.default_rng(seed)

    def chat(
        self, messages: Messages, *, n: int = 1, temperature: float = 0.7, max_tokens: int = 256
    ) -> list[str]:
        """Exactly `n` replies, of which any may be empty."""
        plain = [{**each, "content": self._plain(each["content"])} for each in messages]
        tokens = self._template.tokenize(self._template.render(plain))
        room = min((_CHAT_TOKENS - len(tokens)) // max(max_tokens, 1), _CHAT_SAMPLES)
        if room < 1:
            raise SimplifyError(f"The prompt and its reply must fit in {_CHAT_TOKENS} tokens.")
        parts = [tokens[at : at + _PART_TOKENS] for at in range(0, len(tokens), _PART_TOKENS)]
        replies: list[str] = []
        while len(replies) < n:
            how = Sampling(min(n - len(replies), room), temperature, max_tokens)
            prompts = self._runtime.read_all([parts])
            replies += generate(self._runtime, prompts, [self._rng], how)[0]
        return [reply.strip() for reply in replies]

    def _plain(self, content: str) -> str:
        is_plain = self._runtime.tokenize(content) == self._runtime.tokenize(content, special=True)
        return content if is_plain else "\n".join(map(inert, content.splitlines()))
