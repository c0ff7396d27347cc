"""Keeping a protocol's stream clear of anything that native code prints."""

import os
from typing import BinaryIO


def private_stdout() -> BinaryIO:
    """Gives the real standard output, and sends all other writes to it to standard error."""
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return stream
