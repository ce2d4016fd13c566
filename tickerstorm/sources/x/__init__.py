"""Live posts from X's filtered stream, through tweepy."""

from tickerstorm.sources.x.rules import planned_rules
from tickerstorm.sources.x.source import XSource

__all__ = ["XSource", "planned_rules"]
