"""News about the watchlist from TickerTick, which needs no key."""

from tickerstorm.sources.tickertick.source import TickerTickSource

__all__ = ["TickerTickSource"]
