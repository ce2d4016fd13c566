"""A live sentiment score per listed company. The names in `__all__` are the Python API; the rest is internal."""

from typing import TYPE_CHECKING, Any

from tickerstorm.errors import TickerstormError
from tickerstorm.records import (
    Alert,
    Batch,
    Event,
    Gap,
    Link,
    Mention,
    Opinion,
    Post,
    ScoredPost,
    SourceHealth,
    Update,
    Word,
)
from tickerstorm.settings import Settings

if TYPE_CHECKING:
    from tickerstorm.client import subscribe
    from tickerstorm.pipeline.scoring import score
    from tickerstorm.sources.polled import PolledSource
    from tickerstorm.sources.poller import Unavailable
    from tickerstorm.text.own_model import WholeTextModel

__version__ = "0.1.0"

__all__ = [
    "Alert",
    "Batch",
    "Event",
    "Gap",
    "Link",
    "Mention",
    "Opinion",
    "PolledSource",
    "Post",
    "ScoredPost",
    "Settings",
    "SourceHealth",
    "TickerstormError",
    "Unavailable",
    "Update",
    "WholeTextModel",
    "Word",
    "score",
    "subscribe",
]

_LAZY = {
    "score": "tickerstorm.pipeline.scoring",
    "subscribe": "tickerstorm.client",
    "PolledSource": "tickerstorm.sources.polled",
    "Unavailable": "tickerstorm.sources.poller",
    "WholeTextModel": "tickerstorm.text.own_model",
}


def __getattr__(name: str) -> Any:
    """Imports these on first use, so that a subscriber never loads the steps."""
    from importlib import import_module

    if name not in _LAZY:
        raise AttributeError(f"module 'tickerstorm' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
