"""Trading halts on every US exchange, from Nasdaq Trader's feed, which needs no key."""

from tickerstorm.sources.halts.source import HaltsSource

__all__ = ["HaltsSource"]
