"""Keeping torch out of processes that have no use for it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_torch() -> Iterator[None]:
    """spaCy and CTranslate2 import torch if it is installed, which takes seconds and 200 MB.

    They remember that it was missing, so only our own processes may do this, never the API.
    """
    hidden = [name for name in ("torch", "transformers") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
