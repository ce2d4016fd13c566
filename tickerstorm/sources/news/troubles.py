"""Keeps what is wrong with which feed, for the log and for `status`."""

import heapq
import logging

from tickerstorm.sources.news.feed import PolledFeed

log = logging.getLogger(__name__)

MAX_NAMED = 20


class Troubles:
    """Each is logged when it begins."""

    def __init__(self) -> None:
        self.broken: dict[PolledFeed, str] = {}
        self.worrying: dict[PolledFeed, str] = {}

    def set_fault(self, feed: PolledFeed, fault: str) -> None:
        if fault == feed.fault:
            return
        feed.fault = fault
        if fault:
            self.broken[feed] = f"{feed.label}: {fault}"
            self.worrying.pop(feed, None)
            log.warning("Cannot read %s.", self.broken[feed])
        else:
            del self.broken[feed]
            log.info("Reading %s again.", feed.label)

    def set_worry(self, feed: PolledFeed, worry: str) -> None:
        if not worry:
            self.worrying.pop(feed, None)
            return
        if feed not in self.worrying:
            log.warning("The %s %s.", feed.label, worry)
        self.worrying[feed] = f"{feed.label} {worry}"

    def drop(self, feed: PolledFeed) -> None:
        self.broken.pop(feed, None)
        self.worrying.pop(feed, None)

    def __str__(self) -> str:
        broken = f"Cannot read {_named(self.broken)}. Each is tried again. If a fault lasts, check TICKERSTORM_FEEDS."
        return f"{broken * bool(self.broken)} {f'The {_named(self.worrying)}.' * bool(self.worrying)}".strip()


def _named(troubles: dict[PolledFeed, str]) -> str:
    first = heapq.nsmallest(MAX_NAMED, troubles, key=lambda feed: (feed.address.number, feed.address.company))
    more = [f"and {len(troubles) - MAX_NAMED:,} more, which the log names"] * (len(troubles) > MAX_NAMED)
    return "; ".join([*(troubles[feed] for feed in first), *more])
