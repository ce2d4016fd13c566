"""Errors that a user can act on. Their message is shown as it is, with no traceback."""


class TickerstormError(Exception):
    """Says what happened, where, and what to do next."""


class StoreUnavailable(TickerstormError):
    """The store cannot be used for now. The same call may succeed later, and the input is not at fault."""
