"""The two ways in which a model's work ends early and can be taken up again."""

from lsp_simplify.errors import SimplifyError


class Setback(SimplifyError):
    """A failure that may pass, such as a crash or a time-out. It is worth trying again."""


class Cancelled(Exception):
    """Nobody wants the answer any more."""
