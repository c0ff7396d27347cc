"""A client for any OpenAI-compatible server."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from typing import Any, NamedTuple

from lsp_simplify.errors import SimplifyError
from lsp_simplify.llm import address
from lsp_simplify.llm.chat import Messages
from lsp_simplify.stages.faults import Setback
from lsp_simplify.store import catalogue

TIMEOUT_SECONDS = 120.0
_RETRIES = 2
_TOP_TOKENS = 10
# Whether to use `n`, and whether to ask for log-probabilities. Servers refuse either, or both.
_ABILITIES = ((True, True), (False, True), (True, False), (False, False))
_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
_ADVICE = {
    401: "Check the key, and endpoint_key_env.",
    403: "Check the key, and endpoint_key_env.",
    404: "Check the model's name, and the URL, which most often ends in /v1.",
}


class Reply(NamedTuple):
    text: str
    complete: bool
    """False if it was cut short."""
    tokens: list[tuple[str, list[tuple[str, float]]]]
    """Each token, and the likeliest at its place with their log-probabilities. It may be empty."""


class Refused(SimplifyError):
    """The server did not like the request: its options, or its text."""


class Endpoint:
    """Several threads may use it. With no `model`, it asks for the only one that is served.

    A server reads the names of special tokens in a message, so pass users' text through
    `chat.inert`. A failure that may pass is a `Setback`, and any other a `SimplifyError`.
    """

    def __init__(
        self,
        url: str,
        model: str | None = None,
        key_env: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        address.check_url(url)
        if not find_spec("openai"):
            raise SimplifyError(catalogue.needs_extra("An endpoint", "endpoint"))
        import openai

        self.host, self._model = address.host_of(url), model
        self._key = address.key_for(url, key_env)
        self._abilities = list(_ABILITIES)
        http = openai.DefaultHttpxClient(
            # A redirect or a proxy would take the text to a place that the user was not told of.
            follow_redirects=False,
            trust_env=not address.is_loopback(url),
            event_hooks={"request": [self._set_headers]},
        )
        self._client: Any = openai.OpenAI(
            base_url=url, api_key="unused", timeout=timeout, max_retries=_RETRIES, http_client=http
        )

    @cached_property
    def model(self) -> str:
        if self._model:
            return self._model
        with self._explained():
            names = [str(each.id) for each in self._client.models.list().data]
        if len(names) != 1:
            some = ", ".join(map(repr, names[:5]))
            raise SimplifyError(f"{self.host} has {len(names)} models. Set `model` to one: {some}")
        return names[0]

    def chat(
        self, messages: Messages, *, n: int = 1, temperature: float = 0.7, max_tokens: int = 256
    ) -> list[str]:
        """Exactly `n` replies, of which any may be empty."""
        replies: list[Reply] = []
        while len(replies) < n:
            replies += self.sample(messages, n - len(replies), temperature, max_tokens)
        return [reply.text for reply in replies]

    def sample(
        self,
        prompt: Messages | str,
        n: int,
        temperature: float,
        max_tokens: int,
        logprobs: bool = False,
        stop: str | None = None,
    ) -> list[Reply]:
        """From one to `n` replies, as the server allows. A string is continued, as it stands."""
        request: dict[str, object] = {
            "model": self.model,
            "temperature": temperature,
            "max_tokens": max_tokens,
        }
        request |= {"stop": [stop]} if stop else {}
        if isinstance(prompt, str):
            path, request["prompt"] = "/completions", prompt
            probabilities = {"logprobs": _TOP_TOKENS}
        else:
            path, request["messages"] = "/chat/completions", list(map(dict, prompt))
            probabilities = {"logprobs": True, "top_logprobs": _TOP_TOKENS}
        abilities = self._abilities
        while True:
            (many, detailed), *others = abilities
            options = ({"n": n} if many and n > 1 else {}) | (
                probabilities if detailed and logprobs else {}
            )
            try:
                with self._explained():
                    body = self._client.post(path, body=request | options, cast_to=object)
                    replies = [_reply(choice) for choice in body["choices"][:n]]
                    if not replies:
                        raise ValueError("no choices")
            except Refused:
                if not options:
                    raise
                abilities = others
            else:
                self._abilities = abilities
                return replies

    def _set_headers(self, request: Any) -> None:
        """The client adds whatever the OPENAI_ variables hold, whichever host it talks to."""
        for name in [name for name in request.headers if name not in _HEADERS]:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """A server's own message is never shown: it may quote the text, or the key."""
        import openai

        name = f"The endpoint {self.host}"
        try:
            yield
        except openai.APITimeoutError as error:
            raise Setback(f"{name} did not answer in time.") from error
        except openai.APIConnectionError as error:
            raise Setback(f"{name} cannot be reached.") from error
        except openai.RateLimitError as error:
            raise Setback(f"{name} says that its rate limit or quota is used up.") from error
        except openai.APIStatusError as error:
            status = error.status_code
            if status >= 500 or status in (408, 409):
                raise Setback(f"{name} failed (HTTP {status}).") from error
            advice = _ADVICE.get(status, "Check the URL, and the model's name.")
            kind = Refused if status in (400, 422) else SimplifyError
            raise kind(f"{name} refused the request (HTTP {status}). {advice}") from error
        # The client does not check a reply's shape, so a wrong one fails only when it is read.
        except (openai.APIError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise Setback(f"{name} sent a reply that is not in OpenAI's format.") from error


def _reply(choice: dict[str, Any]) -> Reply:
    text = (choice["message"].get("content") if "message" in choice else choice["text"]) or ""
    if not isinstance(text, str):
        raise TypeError("the text is not a string")
    given = choice.get("logprobs") or {}
    if given.get("content"):
        places = [
            (each["token"], [(top["token"], top["logprob"]) for top in each["top_logprobs"]])
            for each in given["content"]
        ]
    else:  # The older layout, of plain completions.
        tops = (list((each or {}).items()) for each in given.get("top_logprobs") or ())
        places = list(zip(given.get("tokens") or (), tops, strict=False))
    tokens = [
        (str(token), [(str(other), float(value)) for other, value in top if value is not None])
        for token, top in places
    ]
    return Reply(text, choice.get("finish_reason") != "length", tokens)
