"""Reads EDGAR's list of the latest 8-K filings, page by page, back to what it has read before."""

import re
import time
import unicodedata
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlencode, urlsplit

from tickerstorm.errors import TickerstormError
from tickerstorm.records import FILINGS, Post
from tickerstorm.settings import Settings
from tickerstorm.sources.edgar.filings import post_of
from tickerstorm.sources.feeds.download import TIMEOUT_S, BrokenFeed, download
from tickerstorm.sources.feeds.entries import FeedEntry
from tickerstorm.sources.feeds.parsers import Parsers
from tickerstorm.sources.http import USER_AGENT
from tickerstorm.sources.live import Clock, address
from tickerstorm.sources.polled import PolledSource, Unavailable
from tickerstorm.state.notebook import Notebook

URL = "https://www.sec.gov"
PATH = "/cgi-bin/browse-edgar"

GAP_S = 0.2
"""Between two requests. The SEC allows ten a second from one machine, whichever programs make them."""
BLOCK_S = 600
"""How long the SEC shuts out a client that was too fast."""
MAX_PAGES = 40
SWEEP_S = 3600
"""How often every page is read. The list is in order of acceptance, so a late arrival may lie below known ones."""

_PAST_THE_END = 503


class EdgarSource(PolledSource):
    name = FILINGS

    def __init__(
        self, settings: Settings, notebook: Notebook, clock: Clock = time.time, timeout_s: float = TIMEOUT_S
    ) -> None:
        super().__init__(settings, notebook, clock)
        self._headers = {"User-Agent": f"{_contact(settings)} {USER_AGENT}"}
        given = (settings.edgar_url or URL).strip()
        self._host = address(given, "TICKERSTORM_EDGAR_URL", "http", "https")
        parts = urlsplit(given)
        self._url = self._host + (parts.path if parts.path.strip("/") else PATH)
        self._query = dict(parse_qsl(parts.query)) | {"action": "getcurrent", "type": "8-K", "output": "atom"}
        self._timeout_s = timeout_s
        self._parsers = Parsers(timeout_s)
        self._listed: set[tuple[str, str]] = set()
        self._sweep_at = self._next_request_at = 0.0

    def fetch(self) -> Iterator[Post]:
        now = self._clock()
        if now >= self._sweep_at:
            self._listed, self._sweep_at = set(), now + SWEEP_S
        entries: dict[tuple[str, str], FeedEntry] = {}
        fault = None
        try:
            self._page_back(entries)
            self._listed.update(entries)
        except BrokenFeed as broken:
            fault = broken
        yield from filter(None, (post_of(entry, self._url, self._clock()) for entry in reversed(entries.values())))
        if fault:
            raise self._explained(fault)

    def _page_back(self, entries: dict[tuple[str, str], FeedEntry]) -> None:
        """Fills `entries`, newest first, so that a fault on a later page does not lose the earlier ones."""
        start = 0
        for _ in range(MAX_PAGES):
            try:
                page = self._page(start)
            except BrokenFeed as fault:
                if not start or fault.status != _PAST_THE_END or fault.retry_after_s:
                    raise
                return
            keys = [(entry.id, entry.title) for entry in page]
            nothing_new = entries.keys() >= set(keys)
            entries.update(zip(keys, page, strict=True))
            if nothing_new or keys[-1] in self._listed or self._stopping.is_set():
                return
            start += len(page)

    def _page(self, start: int) -> list[FeedEntry]:
        self._stopping.wait(max(self._next_request_at - time.monotonic(), 0))
        url = f"{self._url}?{urlencode(self._query | {'count': 100, 'start': start})}"
        try:
            answer = download(url, self._headers, self._clock(), self._timeout_s)
        finally:
            self._next_request_at = time.monotonic() + GAP_S
        return self._parsers.parse(answer).entries if answer else []

    def _explained(self, fault: BrokenFeed) -> Unavailable:
        message = f"Cannot read EDGAR at {self._host}: {fault}."
        if fault.status in (403, 429):
            cure = "Check TICKERSTORM_CONTACT, and that this machine asks the SEC less than ten times a second."
            return Unavailable(f"{message} {cure}", fault.retry_after_s or BLOCK_S)
        return Unavailable(message, fault.retry_after_s)

    def _interrupt(self) -> None:
        self._parsers.close()


def _contact(settings: Settings) -> str:
    """In ASCII and on one line, as a header must be."""
    plain = unicodedata.normalize("NFKD", " ".join((settings.contact or "").split()))
    contact = re.sub("[^ -~]", "", plain).strip()
    if not re.search(r"\S@\S+\.\S", contact):
        raise TickerstormError(
            "The SEC asks every program for its user's name and email address. "
            'Give them as in TICKERSTORM_CONTACT="Your Name you@example.com".'
        )
    return contact
