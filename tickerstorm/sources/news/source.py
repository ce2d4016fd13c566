"""Polls many feeds side by side, so that a slow or broken one holds up no other."""

import heapq
import logging
import queue
import threading
import time
from collections.abc import Iterator

from tickerstorm.errors import TickerstormError
from tickerstorm.records import NEWS, Post
from tickerstorm.settings import Settings
from tickerstorm.sources.feeds.download import TIMEOUT_S, BrokenFeed, too_slow
from tickerstorm.sources.feeds.parsers import Parsers
from tickerstorm.sources.live import Clock, State
from tickerstorm.sources.news.addresses import read_addresses
from tickerstorm.sources.news.feed import PolledFeed
from tickerstorm.sources.polled import PolledSource, pause_s
from tickerstorm.sources.seen import DAY_S
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

AT_ONCE = 8
"""Feeds being read at one time, not counting those whose server is slow."""
SLOW_AFTER_S = 1.0

MAX_POSTS_PER_DAY = 10_000
"""From one feed, so that one that makes up items without end fills neither the memory nor the store."""

_NAMED = 20
_TICK_S = 0.1


class NewsSource(PolledSource):
    """Each feed has its own time, so `fetch` gives what the feeds that were due have answered since the last call."""

    name = NEWS

    def __init__(
        self, settings: Settings, notebook: Notebook, clock: Clock = time.time, timeout_s: float = TIMEOUT_S
    ) -> None:
        super().__init__(settings, notebook, clock)
        self._timeout_s = timeout_s
        self._feeds = [PolledFeed(address) for address in read_addresses(settings)]
        self._parsers = Parsers(timeout_s)
        self._due = [(0.0, index) for index in range(len(self._feeds))]
        self._busy: set[int] = set()
        self._answers: queue.SimpleQueue[tuple[int, list[Post] | BrokenFeed]] = queue.SimpleQueue()
        self._broken: dict[int, str] = {}
        self._requests = 0

    def fetch(self) -> Iterator[Post]:
        self._ask_due_feeds()
        try:
            index, answer = self._answers.get(timeout=_TICK_S)
        except queue.Empty:
            return
        self._busy.remove(index)
        feed, wait_s = self._feeds[index], self.settings.feed_interval_s
        try:
            if isinstance(answer, BrokenFeed):
                raise answer
            yield from self._within_limit(feed, answer)
        except BrokenFeed as fault:
            feed.failures += 1
            wait_s = pause_s(wait_s, feed.failures, fault.retry_after_s)
            self._set_fault(index, str(fault))
        else:
            feed.failures = 0
            self._set_fault(index, "")
            self._heard()
        finally:
            heapq.heappush(self._due, (self._clock() + wait_s, index))

    def _poll_once(self) -> None:
        for post in self.fetch():
            self._give(post)
        if self._requests > len(self._busy) or self._broken:
            self._report("reconnecting" if len(self._broken) == len(self._feeds) else "running", self._faults())

    def _report(self, state: State, detail: str = "") -> None:
        """Each feed's fault is logged when it begins, so the list of them all is not."""
        self._state = (state, detail)

    def _interrupt(self) -> None:
        self._parsers.close()

    def _figures(self) -> dict[str, float]:
        own = {"feeds": len(self._feeds), "broken_feeds": len(self._broken), "requests": self._requests}
        return {**own, **super()._figures()}

    def _ask_due_feeds(self) -> None:
        room = AT_ONCE
        for index in self._busy:
            since = self._feeds[index].downloading_since
            waited_s = time.monotonic() - since if since else 0.0
            room -= waited_s < SLOW_AFTER_S
            # A server that drips its headers escapes every time-out. It keeps its thread, and gets no other.
            if waited_s > self._timeout_s:
                self._set_fault(index, too_slow(self._timeout_s))
        now = self._clock()
        while room > 0 and self._due and self._due[0][0] <= now:
            _, index = heapq.heappop(self._due)
            room -= 1
            self._requests += 1
            self._busy.add(index)
            threading.Thread(target=self._ask, args=(index, now), name="news-feed", daemon=True).start()

    def _ask(self, index: int, now: float) -> None:
        answer: list[Post] | BrokenFeed
        try:
            answer = self._feeds[index].read(self._parsers, now, self._timeout_s)
        except BrokenFeed as fault:
            answer = fault
        except TickerstormError as error:
            answer = BrokenFeed(str(error).rstrip("."))
        except Exception as error:
            # Without an answer, the feed would never be asked again.
            answer = BrokenFeed(f"reading it raised {type(error).__name__}")
        self._answers.put((index, answer))

    def _within_limit(self, feed: PolledFeed, posts: list[Post]) -> Iterator[Post]:
        if feed.day != (today := int(self._clock() // DAY_S)):
            feed.day, feed.posts_today = today, 0
        for post in posts:
            if not self._was_given(post):
                if feed.posts_today >= MAX_POSTS_PER_DAY:
                    reason = f"it has given {MAX_POSTS_PER_DAY:,} items today, and rests until midnight UTC"
                    raise BrokenFeed(reason, retry_after_s=DAY_S - self._clock() % DAY_S)
                feed.posts_today += 1
            yield post

    def _set_fault(self, index: int, fault: str) -> None:
        feed = self._feeds[index]
        if fault == feed.fault or self._stopping.is_set():
            return
        feed.fault = fault
        if fault:
            self._broken[index] = f"{feed.label}: {fault}"
            log.warning("Cannot read %s.", self._broken[index])
        else:
            del self._broken[index]
            log.info("Reading %s again.", feed.label)

    def _faults(self) -> str:
        if not self._broken:
            return ""
        named = "; ".join(self._broken[index] for index in heapq.nsmallest(_NAMED, self._broken))
        more = f"; and {len(self._broken) - _NAMED:,} more, which the log names" if len(self._broken) > _NAMED else ""
        return f"Cannot read {named}{more}. Each is tried again. If a fault lasts, check TICKERSTORM_FEEDS."
