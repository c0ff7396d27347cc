"""The one kind of failure that users are meant to see."""


class SimplifyError(Exception):
    """Something the user can put right. The message is one line and says how."""
