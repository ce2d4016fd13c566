"""Scores single posts for a program, with no store."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

from tickerstorm.engine.steps import Steps
from tickerstorm.records import Post, ScoredPost
from tickerstorm.settings import Settings
from tickerstorm.sources.formats import plain_post

_steps_for = lru_cache(maxsize=4)(Steps)
_usual_settings = cache(Settings.load)


def score(post: str | Mapping[str, Any] | Post, settings: Settings | None = None) -> ScoredPost:
    """Scores a text, a plain post such as `{"text": ..., "followers": 1200}` or a `Post`, as `tickerstorm score` does.

    The first call with given settings loads their model. A post that is not valid raises `TickerstormError`.
    """
    settings = settings or _usual_settings()
    if not isinstance(post, Post):
        post = plain_post({"text": post} if isinstance(post, str) else post, datetime.now(UTC), settings.date_order)
    return _steps_for(settings).score(post)
