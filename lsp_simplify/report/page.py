"""Fills in the page. A document's text reaches it only through the template's escaping."""

import base64
import hashlib
import os
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from lsp_simplify import __version__
from lsp_simplify.findings.wording import READERS, readers
from lsp_simplify.levels import LEVELS
from lsp_simplify.report import SIGNATURE
from lsp_simplify.report.heat import Heat, hardest_words, percent, ranked
from lsp_simplify.report.passages import parts

_MOST_HARD_WORDS = 500


def render(heats: Sequence[Heat], incomplete: bool = False) -> str:
    """With `incomplete`, the page warns that some files could not be read."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "digest": _digest}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    heats = ranked(heats)
    cards = dict.fromkeys(word.card for heat in heats for word in heat.hot)
    hardest = hardest_words(heats)
    levels = {heat.settings.level for heat in heats}
    # Not `commonpath`, which refuses a mix of absolute and relative paths.
    shared = os.path.commonprefix([heat.name for heat in heats])  # noqa: RUF071
    page = SIGNATURE + environment.from_string(_asset("page.html")).render(
        heats=heats,
        folder=shared[: shared.rfind("/") + 1],
        parts=parts,
        percent=percent,
        incomplete=incomplete,
        hardest=hardest[:_MOST_HARD_WORDS],
        hard_words=len(hardest),
        cards=list(cards),
        card_numbers={card: number for number, card in enumerate(cards)},
        readers=READERS | {level: readers(level) for level in levels},
        levels=[level for level in dict.fromkeys([*LEVELS, *sorted(levels)]) if level in levels],
        style=_asset("page.css"),
        script=_asset("page.js"),
        version=__version__,
    )
    return page.encode(errors="replace").decode()  # A file's name need not be valid Unicode.


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _digest(source: str) -> str:
    """How a Content-Security-Policy names the one style sheet or script that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
