"""What a user can choose, and the checks on those choices."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields

from lsp_simplify import paths
from lsp_simplify.errors import SimplifyError

# The languages of MLSP 2024, by the names that its files use.
LANGUAGES = {
    "ca": "Catalan",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fil": "Filipino",
    "fr": "French",
    "it": "Italian",
    "ja": "Japanese",
    "pt": "Portuguese",
    "si": "Sinhala",
}
LEVELS = ("learner", "general", "expert")
STAGES = ("lexicon", "context", "llm")


def packed_languages() -> list[str]:
    return sorted(pack.parent.name for pack in paths.PACKS.glob("*/pack.json"))


@dataclass(frozen=True)
class Settings:
    """Every setting, checked when it is made. docs/settings.md describes them."""

    language: str = "auto"
    level: str = "general"
    stage: str | None = None
    model: str | None = None
    mark_all: bool = False
    quotes: bool = False

    def __post_init__(self) -> None:
        _one_of("language", self.language, ("auto", *LANGUAGES))
        _one_of("level", self.level, LEVELS)
        if self.stage is not None:
            _one_of("stage", self.stage, STAGES)
        if not isinstance(self.model, str | None):
            raise SimplifyError(f"model must be a name or a path, not {self.model!r}")
        for name in ("mark_all", "quotes"):
            if not isinstance(value := getattr(self, name), bool):
                raise SimplifyError(f"{name} must be true or false, not {value!r}")
        if self.language not in ("auto", *packed_languages()):
            raise SimplifyError(
                f"there is no {LANGUAGES[self.language]} pack; "
                f"this release reads: {', '.join(packed_languages())}"
            )

    @classmethod
    def from_mapping(cls, values: Mapping[str, object]) -> "Settings":
        """Settings from an editor's JSON, where null and "" both mean the default."""
        for key in values:
            _one_of("setting", key, [field.name for field in fields(cls)])
        return cls(**{k: v for k, v in values.items() if v not in (None, "")})  # type: ignore[arg-type]

    @property
    def batch_stage(self) -> str:
        """The last stage outside the editor, where an LLM is used only if it is asked for."""
        return self.stage or ("llm" if self.model else "context")

    @property
    def pack(self) -> str:
        """The pack to read the text with. English is the only one that `auto` can choose."""
        return "en" if self.language == "auto" else self.language


def _one_of(what: str, value: object, choices: Iterable[str]) -> None:
    choices = list(choices)
    if value not in choices:
        near = difflib.get_close_matches(str(value), choices, n=1, cutoff=0.7)
        hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(choices)}"
        raise SimplifyError(f"unknown {what} {value!r}; {hint}")
