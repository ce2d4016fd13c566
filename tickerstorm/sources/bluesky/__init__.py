"""Live posts from Bluesky's Jetstream, which needs no key."""

from tickerstorm.sources.bluesky.source import BlueskySource

__all__ = ["BlueskySource"]
