"""What a user can choose, and the checks on those choices."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from lsp_simplify.errors import SimplifyError
from lsp_simplify.levels import find_level, level_names
from lsp_simplify.llm.address import check_url
from lsp_simplify.words.languages import LANGUAGES

STAGES = ("lexicon", "context", "llm")
ENDPOINT_FORMATS = ("chat", "tagged")
ENDPOINT_KEYS = ("endpoint", "endpoint_key_env", "endpoint_format")
LLM_KEYS = ("model", *ENDPOINT_KEYS)
"""These choose the LLM. They go together, and only the user's own settings may give them."""
# A swap is written into documents of any format, so it may hold nothing that could be markup.
_PLAIN_WORDS = re.compile(r"[^\W_]+(?:[ '’-][^\W_]+)*")
_VARIABLE = re.compile("[A-Z_][A-Z0-9_]*")


@dataclass(frozen=True)
class Settings:
    """Every setting, checked when it is made. docs/settings.md describes them."""

    language: str = "auto"
    level: str = "general"
    stage: str | None = None
    model: str | None = None
    endpoint: str | None = None
    endpoint_key_env: str | None = None
    endpoint_format: str | None = None
    mark_all: bool = False
    quotes: bool = False
    comments: bool = False
    allow: Collection[str] = frozenset()
    hard: Collection[str] = frozenset()
    prefer: Mapping[str, str | Sequence[str]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        one_of("language", self.language, ("auto", *LANGUAGES))
        if not find_level(self.level):
            one_of("level", self.level, level_names())
        if self.stage is not None:
            one_of("stage", self.stage, STAGES)
        if not isinstance(self.model, str | None):
            raise SimplifyError(f"model must be a name or a path, not {self.model!r}")
        if self.endpoint is not None:
            check_url(self.endpoint)
        if (name := self.endpoint_key_env) is not None and not _VARIABLE.fullmatch(str(name)):
            raise SimplifyError(
                "endpoint_key_env must name an environment variable, not hold a key"
            )
        if self.endpoint_format is not None:
            one_of("endpoint_format", self.endpoint_format, ENDPOINT_FORMATS)
        for name in ("mark_all", "quotes", "comments"):
            if not isinstance(value := getattr(self, name), bool):
                raise SimplifyError(f"{name} must be true or false, not {value!r}")
        for name in ("allow", "hard"):
            object.__setattr__(self, name, frozenset(strings(name, getattr(self, name))))
        object.__setattr__(self, "prefer", _swaps(self.prefer))

    @classmethod
    def from_mapping(cls, values: Mapping[str, object]) -> "Settings":
        return cls().updated(values)

    def updated(self, values: Mapping[str, object]) -> "Settings":
        """With these on top. Words add up; null and "", as editors send them, change nothing."""
        for key in values:
            one_of("setting", key, KEYS)
        given: dict[str, Any] = {k: v for k, v in values.items() if v not in (None, "")}
        if not given:
            return self
        new = replace(self, **llm_afresh(given))
        return replace(
            new,
            allow={*self.allow, *new.allow},
            hard={*self.hard, *new.hard},
            prefer={**self.prefer, **new.prefer},
        )

    @property
    def batch_stage(self) -> str:
        """The last stage outside the editor, where an LLM is used only if it is asked for."""
        return self.stage or ("llm" if self.model or self.endpoint else "context")

    @property
    def batch_stages(self) -> tuple[str, ...]:
        """The model stages, up to that one."""
        return STAGES[1 : STAGES.index(self.batch_stage) + 1]


KEYS = tuple(each.name for each in fields(Settings))


def llm_afresh(values: Mapping[str, Any]) -> dict[str, Any]:
    """Values that name an LLM unset what was said of the one before.

    So a key never follows a change of host, and naming a local model turns the endpoint off.
    """
    names_one = values.get("model") or values.get("endpoint")
    return dict.fromkeys(LLM_KEYS if names_one else ()) | dict(values)


def one_of(what: str, value: object, choices: Iterable[str]) -> None:
    choices = list(choices)
    if value not in choices:
        near = difflib.get_close_matches(str(value).lower(), choices, n=1, cutoff=0.7)
        hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(choices)}"
        raise SimplifyError(f"unknown {what} {value!r}; {hint}")


def strings(name: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple | set | frozenset) or not all(
        isinstance(each, str) and each.strip() for each in value
    ):
        raise SimplifyError(f'{name} must be a list, as in ["one", "two"], not {value!r}')
    return tuple(value)


def _swaps(table: object) -> dict[str, tuple[str, ...]]:
    if table == []:  # How Lua sends an empty table.
        return {}
    if not isinstance(table, Mapping):
        raise SimplifyError(f'prefer must be a table, as in {{ utilize = "use" }}, not {table!r}')
    swaps = {}
    for word, value in table.items():
        swaps[word] = strings(f"prefer.{word}", [value] if isinstance(value, str) else value)
        for text in swaps[word]:
            if not _PLAIN_WORDS.fullmatch(text):
                raise SimplifyError(f"prefer.{word} must be plain words, not {text!r}")
    return swaps
