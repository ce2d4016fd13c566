"""A live sentiment score per listed company. The names in `__all__` are the Python API; the rest is internal."""

from typing import TYPE_CHECKING, Any

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Alert, Event, Gap, Mention, Post, ScoredPost, Update, Word
from tickerstorm.settings import Settings

if TYPE_CHECKING:
    from tickerstorm.client import subscribe
    from tickerstorm.engine.scoring import score

__version__ = "0.1.0"

__all__ = [
    "Alert",
    "Event",
    "Gap",
    "Mention",
    "Post",
    "ScoredPost",
    "Settings",
    "TickerstormError",
    "Update",
    "Word",
    "score",
    "subscribe",
]

_LAZY = {"score": "tickerstorm.engine.scoring", "subscribe": "tickerstorm.client"}


def __getattr__(name: str) -> Any:
    """Imports the two functions on first use, so that a subscriber never loads the steps."""
    from importlib import import_module

    if name not in _LAZY:
        raise AttributeError(f"module 'tickerstorm' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
