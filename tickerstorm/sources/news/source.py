"""Polls many feeds side by side, so that a slow or broken one holds up no other."""

import itertools
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from tickerstorm.companies import Company
from tickerstorm.records import NEWS
from tickerstorm.settings import Settings
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.feeds.download import TIMEOUT_S, BrokenFeed, too_slow
from tickerstorm.sources.feeds.processes import ParserProcesses
from tickerstorm.sources.listings import HOUR_S, Reach
from tickerstorm.sources.live import State
from tickerstorm.sources.news.addresses import MAX_FEEDS, read_addresses
from tickerstorm.sources.news.feed import Answer, PolledFeed
from tickerstorm.sources.news.posts import NewsItem
from tickerstorm.sources.news.schedule import Schedule
from tickerstorm.sources.news.troubles import Troubles
from tickerstorm.sources.poller import Poller
from tickerstorm.sources.seen import DAY_S
from tickerstorm.sources.trial import Trial
from tickerstorm.sources.watchlist import Watchlist
from tickerstorm.state.notebook import Notebook

AT_ONCE = 8
"""Feeds being read at one time, not counting those whose server is slow."""
SLOW_AFTER_S = 1.0

MAX_POSTS_PER_DAY = 10_000
"""From one feed, so that one that makes up items without end fills neither the memory nor the store."""

MAX_GATHER_S = 2.5
"""After an absence, backlogs wait this long for each other, so that the hours that they cover can go first."""

_TICK_S, _BUSY_TICK_S = 0.1, 0.01

_Found = list[tuple[NewsItem, bool]]
"""Items, each with whether it is fresh."""


class NewsSource(Poller):
    """Each feed has its own time, so a poll takes in what the feeds that were due have answered since the last."""

    name = NEWS

    def __init__(
        self, settings: Settings, notebook: Notebook, clock: Clock = time.time, timeout_s: float = TIMEOUT_S
    ) -> None:
        super().__init__(settings, notebook, clock)
        self._timeout_s = timeout_s
        self._addresses = read_addresses(settings)
        follows = any(address.follows_watchlist for address in self._addresses)
        self._watchlist = Watchlist(settings, notebook) if follows else None
        self._companies: dict[str, Company] | None = None
        self._feeds: dict[str, PolledFeed] = {}
        self._schedule = Schedule(settings.feed_interval_s)
        self._parsers = ParserProcesses(timeout_s)
        self._busy: set[PolledFeed] = set()
        self._answers: queue.SimpleQueue[tuple[PolledFeed, Answer]] = queue.SimpleQueue()
        self._troubles = Troubles()
        self._requests = 0

    def try_once(self) -> Iterator[Trial]:
        self._follow_watchlist()
        waiting = set(self._feeds.values())
        while waiting:
            answers = self._next_answers() + [(feed, BrokenFeed(feed.fault)) for feed in waiting if feed.fault]
            for feed, answer in answers:
                if feed in waiting:
                    waiting.remove(feed)
                    yield feed.trial(answer, self._clock())

    def _poll_once(self) -> None:
        warning = self._ask()
        if self._requests > len(self._busy) or warning:
            is_down = self._feeds and len(self._troubles.broken) == len(self._feeds)
            self._report("reconnecting" if is_down else "running", warning)

    def _ask(self) -> str:
        self._follow_watchlist()
        answers = self._next_answers()
        if self._hears_the_past and any(self._ends_absence(feed, answer) for feed, answer in answers):
            until = time.monotonic() + MAX_GATHER_S
            while (self._busy or self._schedule.has_due) and time.monotonic() < until and not self._stopping.is_set():
                answers += self._next_answers()
        if answers and not self._stopping.is_set():
            self._take(answers)
        if not self._feeds:
            return "Every feed follows the watchlist, which is empty."
        full = f" Only {MAX_FEEDS:,} feeds are read." * (len(self._feeds) == MAX_FEEDS and bool(self._watchlist))
        return f"{self._troubles}{full}".strip()

    def _take(self, answers: list[tuple[PolledFeed, Answer]]) -> None:
        now = self._clock()
        has_first = any(not feed.has_answered or self._ends_absence(feed, answer) for feed, answer in answers)
        items = [pair for feed, answer in answers if self._is_listed(feed) for pair in self._noted(feed, answer, now)]
        if any(feed.is_working for feed in self._feeds.values()):
            # Until a feed has answered, nobody knows how much of the news is its own.
            self._heard(past=(has_first or bool(items)) and all(feed.has_answered for feed in self._feeds.values()))
        for item, fresh in sorted(items, key=lambda pair: pair[0].post.created_at):
            self._give(item.post, fresh, item.traits)
        self._listings.save(self._number)

    def _noted(self, feed: PolledFeed, answer: Answer, now: float) -> _Found:
        """Takes note of an answer, and sets the feed's next turn."""
        name, interval_s = feed.address.written, self.settings.feed_interval_s
        before = self._listings.get(name)
        fault, items = (answer, []) if isinstance(answer, BrokenFeed) else (None, answer or [])
        new = [item for item in items if not self._was_given(item.post, item.traits)]
        if feed.day != now // DAY_S:
            feed.day, feed.posts_today = int(now // DAY_S), 0
        if len(new) > (room := MAX_POSTS_PER_DAY - feed.posts_today):
            reason = f"it has given {MAX_POSTS_PER_DAY:,} items today, and rests until midnight UTC"
            fault, items = BrokenFeed(reason, retry_after_s=DAY_S - now % DAY_S), new[:room]
        feed.posts_today += min(len(new), room)
        taken = [(item, self._listings.is_fresh(name, item.at, now)) for item in items]
        if fault:
            wait_s = feed.failed(fault, interval_s)
            # One failure that the next request cures is no news.
            self._troubles.set_fault(feed, str(fault) if wait_s else feed.fault)
        elif answer is None and not before:
            # The store lost its notes while this request was under way.
            wait_s = 0
        else:
            has_gap = bool(before and before.items and items and len(new) == len(items))
            reach = Reach.of([item.at for item in items], now)
            if before and items and not reach.newest:
                # Without dates, only the items themselves tell what the reply covers.
                reach = reach._replace(since=now if has_gap else before.since, newest=now if new else None)
            listing = self._listings.note(name, None if answer is None else reach, now)
            wait_s = feed.answered(has_gap, now, interval_s)
            self._troubles.set_fault(feed, "")
            self._troubles.set_worry(feed, feed.worry(listing.newest, now))
        self._schedule.add(feed, self._clocks.elapsed_s() + wait_s)
        return taken

    def _ends_absence(self, feed: PolledFeed, answer: Answer) -> bool:
        before = self._listings.get(feed.address.written)
        return not isinstance(answer, BrokenFeed) and (not before or self._clock() - before.until >= HOUR_S)

    def _is_listed(self, feed: PolledFeed) -> bool:
        return self._feeds.get(feed.address.written) is feed

    def _follow_watchlist(self) -> None:
        companies = self._watchlist.companies() if self._watchlist else self._companies or {}
        if self._companies is not None and companies.keys() == self._companies.keys():
            return
        fixed = (address for address in self._addresses if not address.follows_watchlist)
        filled = (
            each.of(company) for company in companies.values() for each in self._addresses if each.follows_watchlist
        )
        addresses = itertools.islice(itertools.chain(fixed, filled), MAX_FEEDS)
        feeds = {address.written: self._feeds.get(address.written) or PolledFeed(address) for address in addresses}
        for gone in self._feeds.keys() - feeds.keys():
            self._troubles.drop(self._feeds[gone])
        self._companies, self._feeds = companies, feeds
        self._schedule.follow(feeds.values())
        self._listings.keep_only(feeds)

    def _next_answers(self) -> list[tuple[PolledFeed, Answer]]:
        """Asks the feeds whose turn it is, and waits a moment for answers."""
        room = AT_ONCE
        for feed in self._busy:
            waited_s = time.monotonic() - since if (since := feed.downloading_since) else 0.0
            room -= waited_s < SLOW_AFTER_S
            # A server that drips its headers escapes every time-out. It keeps its thread, and gets no other.
            if waited_s > self._timeout_s and self._is_listed(feed):
                feed.has_answered = True
                self._troubles.set_fault(feed, too_slow(self._timeout_s))
        for feed in itertools.islice(self._schedule.take(self._clocks.elapsed_s()), max(room, 0)):
            self._requests += 1
            self._busy.add(feed)
            threading.Thread(target=self._request, args=(feed,), name="news-feed", daemon=True).start()
        answers = []
        with suppress(queue.Empty):
            answers.append(self._answers.get(timeout=_BUSY_TICK_S if self._schedule.has_due else _TICK_S))
            while True:
                answers.append(self._answers.get_nowait())
        self._busy.difference_update(feed for feed, _ in answers)
        return answers

    def _request(self, feed: PolledFeed) -> None:
        self._answers.put((feed, feed.read(self._parsers, self._clock(), self._timeout_s)))

    def _begin_anew(self) -> None:
        super()._begin_anew()
        for feed in self._feeds.values():
            feed.forget()
        self._schedule.hasten()

    def _report(self, state: State, detail: str = "") -> None:
        """Each feed's trouble is logged when it begins, so the list of them all is not."""
        self._state = (state, detail)

    def _interrupt(self) -> None:
        self._parsers.close()

    def _figures(self) -> dict[str, float]:
        own = {"feeds": len(self._feeds), "broken_feeds": len(self._troubles.broken), "requests": self._requests}
        return {**own, **super()._figures()}
