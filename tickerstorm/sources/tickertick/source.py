"""Asks TickerTick about the watched companies, many at a time and within its rate."""

import itertools
import logging
import time
from collections.abc import Iterator, Sequence
from urllib.parse import quote, urlencode

from tickerstorm.companies import Company
from tickerstorm.records import TICKERTICK
from tickerstorm.retries import pause_s
from tickerstorm.settings import Settings
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.feeds.download import TIMEOUT_S, BrokenFeed, download
from tickerstorm.sources.listings import Reach
from tickerstorm.sources.live import endpoint, host_of
from tickerstorm.sources.poller import MAX_PAUSE_S, Poller, Unavailable
from tickerstorm.sources.tickertick.stories import Story, post_of, query, stories_in, us_ticker
from tickerstorm.sources.trial import Trial, found
from tickerstorm.sources.watchlist import Watchlist
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

URL = "https://api.tickertick.com"
PATH = "/feed"

GAP_S = 8.0
"""Between two requests. The service allows ten a minute, and blocks an address that makes over five in 30 s."""
BLOCK_S = 60.0
MAX_TICKERS = 50
"""In one request. The service states no limit."""
PAGE_STORIES = 200
MAX_PAGES = 5

_IDLE_S = 0.2


class TickerTickSource(Poller):
    """Each ticker is a list of its own, so one that is newly watched has a backlog while the others have news."""

    name = TICKERTICK

    def __init__(
        self, settings: Settings, notebook: Notebook, clock: Clock = time.time, timeout_s: float = TIMEOUT_S
    ) -> None:
        super().__init__(settings, notebook, clock)
        self._url = endpoint(settings.tickertick_url or URL, "TICKERSTORM_TICKERTICK_URL", PATH)
        self._timeout_s = timeout_s
        self._watchlist = Watchlist(settings, notebook)
        self._companies: dict[str, Company] | None = None
        self._due: dict[str, float] = {}
        """When each ticker is next to be asked about."""
        self._free_at = 0.0
        self._uncovered = self._requests = 0

    def try_once(self) -> Iterator[Trial]:
        self._follow_watchlist()
        tickers = list(self._due)[:MAX_TICKERS] or ["AAPL"]
        try:
            stories, _ = self._page(tickers, None)
        except BrokenFeed as fault:
            raise self._explained(fault) from None
        about = tickers[0] if len(tickers) == 1 else f"{len(tickers)} tickers"
        yield Trial(self.name, f"about {about}, {found(len(stories), [story.at for story in stories], self._clock())}")

    def _poll_once(self) -> None:
        try:
            self._ask()
        except BrokenFeed as fault:
            self._failures += 1
            asked_s = fault.retry_after_s or BLOCK_S * (fault.status in (403, 429))
            wait_s = max(pause_s(self._failures, self._interval_s, MAX_PAUSE_S, asked_s), GAP_S)
            self._rest("reconnecting", f"{self._explained(fault)} Trying again in {wait_s:.0f} s.", wait_s)
        else:
            if self._due:
                self._report("running")
            else:
                self._state = ("running", "")
            self._stopping.wait(_IDLE_S)

    def _ask(self) -> str:
        self._follow_watchlist()
        if self._clocks.elapsed_s() < self._free_at or not (tickers := self._whose_turn()):
            return ""
        known = list(filter(None, map(self._listings.get, tickers)))
        stories: list[Story] = []
        is_whole = False
        for _ in range(MAX_PAGES if known else 1):
            page, unread = self._page(tickers, stories[-1].id if stories else None)
            for text in unread:
                self._refuse(text, "a story lacks its id, title or time")
            stories += page
            is_whole = len(page) + len(unread) < PAGE_STORIES
            if is_whole or not page or not known or page[-1].at <= min(listing.until for listing in known):
                break
        if not self._stopping.is_set():
            self._failures = 0
            self._take(tickers, stories, is_whole)
        return ""

    def _whose_turn(self) -> list[str]:
        """The ticker that has waited longest, and as many of its kind as fit, since they cost no further request."""
        waiting = sorted(self._due, key=self._due.__getitem__)
        if not waiting or self._due[waiting[0]] > self._clocks.elapsed_s():
            return []
        is_new = self._listings.get(waiting[0]) is None
        alike = (ticker for ticker in waiting if (self._listings.get(ticker) is None) == is_new)
        return list(itertools.islice(alike, MAX_TICKERS))

    def _take(self, tickers: list[str], stories: list[Story], is_whole: bool) -> None:
        now, asked = self._clock(), set(tickers)
        reach = Reach.of([story.at for story in stories], now)
        reach = reach._replace(since=0.0 if is_whole else reach.since, per_hour=reach.per_hour / len(tickers))
        fresh = [self._is_fresh(story, asked.intersection(story.symbols) or asked, now) for story in stories]
        # Busy tickers fill a first page, so those that it leaves out are asked about again without them.
        named = asked.intersection(symbol for story in stories for symbol in story.symbols)
        has_more = named and not is_whole and not self._listings.get(tickers[0])
        for ticker in tickers:
            self._due[ticker] = self._clocks.elapsed_s()
            if ticker in named or not has_more:
                self._due[ticker] += self._interval_s
                self._listings.note(ticker, reach, now)
        self._heard(past=all(map(self._listings.get, self._due)))
        for story, is_fresh in reversed(list(zip(stories, fresh, strict=True))):
            self._give(post_of(story, now), is_fresh)
        self._listings.save(self._number)

    def _is_fresh(self, story: Story, tickers: set[str], now: float) -> bool:
        """A ticker's older stories come into view when it is asked about beside quieter ones, and are no news."""
        return any(
            self._listings.is_fresh(ticker, story.at, now)
            and not ((listing := self._listings.get(ticker)) and story.at < listing.since)
            for ticker in tickers
        )

    def _page(self, tickers: Sequence[str], after: str | int | None) -> tuple[list[Story], list[str]]:
        while self._clocks.elapsed_s() < self._free_at:
            if self._stopping.wait(_IDLE_S):
                return [], []
        options = {"q": query(tickers), "n": PAGE_STORIES} | ({} if after is None else {"last": after})
        url = f"{self._url}{'&' if '?' in self._url else '?'}{urlencode(options, quote_via=quote, safe=':()')}"
        self._requests += 1
        try:
            answer = download(url, {"Accept": "application/json"}, self._clock(), self._timeout_s)
        finally:
            self._free_at = self._clocks.elapsed_s() + GAP_S
        return stories_in(answer.body if answer else b"")

    def _follow_watchlist(self) -> None:
        companies = self._watchlist.companies()
        if companies is self._companies:
            return
        tickers = {company: us_ticker(companies[company]) for company in companies}
        if uncovered := [company for company, ticker in tickers.items() if not ticker]:
            log.info("TickerTick covers US listings only, so it has no news of %s.", ", ".join(uncovered))
        elif not tickers:
            log.info("TickerTick is asked nothing until there is a watchlist.")
        self._companies, self._uncovered = companies, len(uncovered)
        self._due = {ticker: self._due.get(ticker, 0.0) for ticker in tickers.values() if ticker}
        self._listings.keep_only(self._due)

    def _begin_anew(self) -> None:
        super()._begin_anew()
        self._due = dict.fromkeys(self._due, 0.0)

    def _explained(self, fault: BrokenFeed) -> Unavailable:
        return Unavailable(f"Cannot read TickerTick at {host_of(self._url)}: {fault}.")

    def _figures(self) -> dict[str, float]:
        own = {"tickers": len(self._due), "companies_not_covered": self._uncovered, "requests": self._requests}
        return {**own, **super()._figures()}
