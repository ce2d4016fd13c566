"""Reads the feed of current halts."""

import time
from collections.abc import Iterator

from tickerstorm.records import HALTS, Post
from tickerstorm.settings import Settings
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.feeds.download import TIMEOUT_S, BrokenFeed, download
from tickerstorm.sources.feeds.processes import ParserProcesses
from tickerstorm.sources.halts.notices import notices_of
from tickerstorm.sources.live import endpoint, host_of
from tickerstorm.sources.polled import PolledSource
from tickerstorm.sources.poller import Unavailable
from tickerstorm.state.notebook import Notebook

URL = "https://www.nasdaqtrader.com"
PATH = "/rss.aspx?feed=tradehalts"


class HaltsSource(PolledSource):
    name = HALTS
    min_interval_s = 60.0
    """The feed changes once a minute, and Nasdaq asks not to be polled more often."""

    def __init__(
        self, settings: Settings, notebook: Notebook, clock: Clock = time.time, timeout_s: float = TIMEOUT_S
    ) -> None:
        super().__init__(settings, notebook, clock)
        self._url = endpoint(settings.halts_url or URL, "TICKERSTORM_HALTS_URL", PATH)
        self._timeout_s = timeout_s
        self._parsers = ParserProcesses(timeout_s)

    def fetch(self) -> Iterator[Post]:
        try:
            answer = download(self._url, {}, self._clock(), self._timeout_s)
            entries = self._parsers.feed(answer).entries if answer else []
            if entries and not any("issuesymbol" in entry.extras for entry in entries):
                raise BrokenFeed("it is a feed, but not one of halts")
        except BrokenFeed as fault:
            message = f"Cannot read the halts at {host_of(self._url)}: {fault}."
            raise Unavailable(message, fault.retry_after_s) from None
        for entry in reversed(entries):
            try:
                yield from notices_of(entry, self._clock())
            except ValueError as error:
                self._refuse(repr((entry.title, entry.extras)), str(error))

    def _interrupt(self) -> None:
        self._parsers.close()
