"""Whose turn it is: feeds by the time at which they are due, with a gap between two requests to one host."""

import heapq
import itertools
import time
from collections import Counter, deque
from collections.abc import Collection, Iterator
from urllib.parse import urlsplit

from tickerstorm.sources.news.feed import PolledFeed

MIN_GAP_S, MAX_GAP_S = 0.1, 0.5
"""Within these bounds, the gap spreads a host's feeds over the interval."""


class Schedule:
    def __init__(self, interval_s: float) -> None:
        self._interval_s = interval_s
        self._hosts: dict[PolledFeed, str] = {}
        self._feeds_of: Counter[str] = Counter()
        self._later: list[tuple[float, int, PolledFeed]] = []
        self._order = itertools.count()
        self._due: dict[str, deque[PolledFeed]] = {}
        self._free_at: dict[str, float] = {}

    @property
    def has_due(self) -> bool:
        return bool(self._due)

    def follow(self, feeds: Collection[PolledFeed]) -> None:
        """From here on there are these feeds, and the new ones go first."""
        before = self._hosts
        self._hosts = {feed: urlsplit(feed.address.written).netloc.rpartition("@")[2].lower() for feed in feeds}
        self._feeds_of = Counter(self._hosts.values())
        for feed in reversed(self._hosts):
            if feed not in before:
                self._due.setdefault(self._hosts[feed], deque()).appendleft(feed)

    def add(self, feed: PolledFeed, elapsed_s: float) -> None:
        heapq.heappush(self._later, (elapsed_s, next(self._order), feed))

    def hasten(self) -> None:
        """Makes every feed due, but for the broken ones, which may have asked for their pause."""
        self._later = sorted((at if feed.fault else 0.0, order, feed) for at, order, feed in self._later)

    def take(self, elapsed_s: float) -> Iterator[PolledFeed]:
        """The feeds that may be asked now. Each must be added again once it has answered."""
        while self._later and self._later[0][0] <= elapsed_s:
            if (feed := heapq.heappop(self._later)[2]) in self._hosts:
                self._due.setdefault(self._hosts[feed], deque()).append(feed)
        now = time.monotonic()
        for host in [host for host in self._due if self._free_at.get(host, 0.0) <= now]:
            waiting = self._due.pop(host)
            feed = waiting.popleft()
            if waiting:
                self._due[host] = waiting
            if feed in self._hosts:
                self._free_at[host] = now + min(max(self._interval_s / self._feeds_of[host], MIN_GAP_S), MAX_GAP_S)
                yield feed
