"""The languages that can be read, and what each needs."""

import re
from functools import cache
from importlib.util import find_spec

from lsp_simplify.store.catalogue import needs_extra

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
_CODES = {"tl": "fil", "tagalog": "fil"} | {name.lower(): code for code, name in LANGUAGES.items()}


def code_of(tag: str) -> str:
    """`pt-BR`, `pt_PT` and `Portuguese` are all `pt`. The result may be none of ours."""
    first = re.split("[-_]", tag.strip().lower())[0]
    return _CODES.get(first, first)


@cache
def lacking(language: str) -> str:
    """What to tell a user who must install something before this language can be read."""
    if language == "ja" and not (find_spec("sudachipy") and find_spec("sudachidict_core")):
        return needs_extra("Japanese", "ja")
    return ""
