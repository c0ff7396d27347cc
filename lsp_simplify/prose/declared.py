"""The language that a document says it is in."""

import re

from lsp_simplify.prose.syntax import FRONT_MATTER
from lsp_simplify.words.languages import LANGUAGES

_HEAD = 4000  # Characters searched.
_TAG = r"[\"']?([A-Za-z]{2,3})(?:[-_][A-Za-z0-9]+)*\b"
# `language: go` is about code, so under that key only our own languages count.
_KEY = rf"^(?:lang|language(?=\W*(?:{'|'.join(LANGUAGES)})\b))"
_IN_FRONT_MATTER = re.compile(rf"{_KEY}[ \t]*[:=][ \t]*{_TAG}[\"']?[ \t]*(?:#.*)?\r?$", re.M)
_BY_FORMAT = {
    "html": re.compile(rf"<(?:html|body)\b[^<>]*?\s(?:xml:)?lang\s*=\s*{_TAG}", re.I),
    "asciidoc": re.compile(rf"^:lang:[ \t]+{_TAG}", re.M),
    "org": re.compile(rf"^#\+language:[ \t]+{_TAG}", re.M | re.I),
    "typst": re.compile(rf"^#set text\([^()]*?\blang:\s*{_TAG}", re.M),
}


def declared_language(text: str, format: str) -> str:
    """A language code, or nothing."""
    header = FRONT_MATTER.match(text, int(text.startswith("\ufeff")), _HEAD)
    match = header and _IN_FRONT_MATTER.search(header[0])
    if not match and format in _BY_FORMAT:
        match = _BY_FORMAT[format].search(text[:_HEAD].removeprefix("\ufeff"))
    return match[1] if match else ""
