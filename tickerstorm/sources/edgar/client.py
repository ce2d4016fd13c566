"""Asks EDGAR for its lists and documents, within the SEC's rules."""

import re
import threading
import time
import unicodedata
from urllib.parse import parse_qsl, urlencode, urlsplit

from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.feeds.download import BrokenFeed, Download, download
from tickerstorm.sources.feeds.entries import FeedEntry, Page
from tickerstorm.sources.feeds.processes import ParserProcesses
from tickerstorm.sources.http import USER_AGENT
from tickerstorm.sources.live import endpoint, host_of
from tickerstorm.sources.poller import Unavailable

URL = "https://www.sec.gov"
PATH = "/cgi-bin/browse-edgar"

GAP_S = 0.2
"""Between two requests. The SEC allows ten a second from one machine, whichever programs make them."""
BLOCK_S = 600
"""How long the SEC shuts out a client that was too fast."""
MAX_DOCUMENT_BYTES = 300_000
"""Only the top of a document is wanted, and the whole may have many megabytes."""

_PAST_THE_END = 503


class EdgarClient:
    """A request that the SEC turns away raises `Unavailable`, and any other that fails twice `BrokenFeed`."""

    def __init__(self, settings: Settings, clock: Clock, timeout_s: float, stopping: threading.Event) -> None:
        self._headers = {"User-Agent": f"{_contact(settings)} {USER_AGENT}"}
        self.url, _, query = endpoint(settings.edgar_url or URL, "TICKERSTORM_EDGAR_URL", PATH).partition("?")
        self.host = host_of(self.url)
        self._query = dict(parse_qsl(query)) | {"action": "getcurrent", "output": "atom", "count": "100"}
        self._clock, self._timeout_s, self._stopping = clock, timeout_s, stopping
        self._parsers = ParserProcesses(timeout_s)
        self._free_at = 0.0

    def latest(self, form: str, start: int) -> list[FeedEntry]:
        """A page of the list of one form, newest first."""
        url = f"{self.url}?{urlencode(self._query | {'type': form, 'start': start})}"
        answer = self._download(url, None, _PAST_THE_END if start else None)
        return self._parsers.feed(answer).entries if answer else []

    def page(self, link: str) -> Page:
        """Whatever host a link names, only the one in the settings is asked."""
        answer = self._download(self.host + urlsplit(link).path, MAX_DOCUMENT_BYTES, 404)
        return self._parsers.page(answer) if answer else Page()

    def close(self) -> None:
        self._parsers.close()

    def _download(self, url: str, only_bytes: int | None, status_for_none: int | None) -> Download | None:
        is_last_try = False
        while not self._stopping.wait(max(self._free_at - time.monotonic(), 0)):
            try:
                return download(url, self._headers | {"Accept": "*/*"}, self._clock(), self._timeout_s, only_bytes)
            except BrokenFeed as fault:
                if fault.status == 403 or fault.asks_for_a_pause:
                    cure = "Check TICKERSTORM_CONTACT, and that this machine asks the SEC less than ten times a second."
                    message = f"Cannot read EDGAR at {self.host}: {fault}. {cure * (fault.status in (403, 429))}"
                    raise Unavailable(message.strip(), fault.retry_after_s or BLOCK_S) from None
                if status_for_none and fault.status == status_for_none:
                    return None
                if is_last_try:
                    raise
                is_last_try = True
            finally:
                self._free_at = time.monotonic() + GAP_S
        raise BrokenFeed("the source is closed")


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
