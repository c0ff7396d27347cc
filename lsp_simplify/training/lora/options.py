"""What the command line adds to a recipe. Importing this needs no extra."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsp_simplify.errors import SimplifyError
from lsp_simplify.prose.files import read_text


@dataclass(frozen=True)
class Options:
    data: Path | None = None
    """The folder of the public data. Without one, what the recipe needs is fetched."""
    rows: Sequence[Path] = ()
    name: str | None = None
    analysis: bool = False
    start: Path | None = None
    """An adapter to go on from. Only the recipe's last step is then run."""
    processes: int | None = None
    """By default, one for each GPU."""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (OSError, ValueError) as error:
        raise SimplifyError(f"Cannot read the recipe {path}: {error}") from error
