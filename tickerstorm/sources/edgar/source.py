"""Reads EDGAR's lists of the latest filings back to what it has read before, and then what the new ones say."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from tickerstorm.records import FILINGS, Post
from tickerstorm.settings import Settings
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.edgar.client import EdgarClient
from tickerstorm.sources.edgar.documents import document_path, told_by
from tickerstorm.sources.edgar.filings import FORMS, Filing, filings_of
from tickerstorm.sources.feeds.download import TIMEOUT_S, BrokenFeed
from tickerstorm.sources.feeds.entries import FeedEntry
from tickerstorm.sources.listings import Reach
from tickerstorm.sources.poller import Poller, Unavailable
from tickerstorm.sources.trial import Trial, found
from tickerstorm.sources.watchlist import Watchlist
from tickerstorm.state.notebook import Notebook

MAX_PAGES = 40
SWEEP_S = 3600
"""How often every page is read. A list is in order of acceptance, so a late arrival may lie below known ones."""
MAX_DOCUMENT_POLLS = 3
"""A filing whose documents fail in this many polls is given as the list tells it."""
MIN_READING_S = 10.0
"""Documents are read for one interval, and at least this long, before the lists are looked at again."""

_Entries = dict[tuple[str, str], FeedEntry]


@dataclass(slots=True)
class _Unread:
    filing: Filing
    company: str
    fresh: bool
    failures: int = 0


class EdgarSource(Poller):
    name = FILINGS

    def __init__(
        self, settings: Settings, notebook: Notebook, clock: Clock = time.time, timeout_s: float = TIMEOUT_S
    ) -> None:
        super().__init__(settings, notebook, clock)
        self._client = EdgarClient(settings, clock, timeout_s, self._stopping)
        self._watchlist = Watchlist(settings, notebook)
        self._listed: dict[str, set[tuple[str, str]]] = {}
        self._unread: dict[str, _Unread] = {}
        """The filings whose documents are still to be read, by id."""
        self._sweep_at = 0.0
        self._has_more = False

    def try_once(self) -> Iterator[Trial]:
        try:
            entries = self._client.latest(FORMS[0], 0)
        except BrokenFeed as fault:
            raise Unavailable(f"Cannot read EDGAR at {self._client.host}: {fault}.") from None
        yield Trial(self.name, found(len(entries), [entry.at for entry in entries if entry.at], self._clock()))

    @property
    def _interval_s(self) -> float:
        return 0.0 if self._has_more else super()._interval_s

    def _ask(self) -> str:
        self._has_more = False
        if self._clocks.elapsed_s() >= self._sweep_at:
            self._listed, self._sweep_at = {}, self._clocks.elapsed_s() + SWEEP_S
        faults = {}
        for form in FORMS:
            entries: _Entries = {}
            try:
                self._page_back(form, entries)
            except BrokenFeed as fault:
                faults[form] = str(fault)
            finally:
                self._take(form, list(reversed(entries.values())))
            if form not in faults:
                self._listed.setdefault(form, set()).update(entries)
                self._listings.note(
                    form, Reach.of([entry.at for entry in entries.values()], self._clock()), self._clock()
                )
        if len(faults) == len(FORMS):
            raise Unavailable(f"Cannot read EDGAR at {self._client.host}: {faults[FORMS[0]]}.")
        self._heard()
        warnings = [f"Cannot read EDGAR's list of {form}: {fault}." for form, fault in faults.items()]
        warnings += self._read_documents()[:3]
        if not self._unread:
            self._listings.save(self._number)
        return " ".join(warnings)

    def _page_back(self, form: str, entries: _Entries) -> None:
        """Fills `entries`, newest first, so that a fault on a later page does not lose the earlier ones."""
        start = 0
        for _ in range(MAX_PAGES):
            page = self._client.latest(form, start)
            keys = [(entry.id, entry.title) for entry in page]
            nothing_new = entries.keys() >= set(keys)
            entries.update(zip(keys, page, strict=True))
            if nothing_new or keys[-1] in self._listed.get(form, ()):
                return
            start += len(page)

    def _take(self, form: str, entries: list[FeedEntry]) -> None:
        """Gives the filings that have no more to tell, and keeps the others until their documents are read."""
        now = self._clock()
        for filing in filings_of(entries, self._client.url, now):
            notice = filing.notice
            fresh = self._listings.is_fresh(form, notice.created_at.timestamp(), now)
            company = self._watchlist.registry().by_code(notice.companies[0])
            if company and filing.document and notice.url and not self._was_given(notice):
                self._unread.setdefault(notice.id, _Unread(filing, company, fresh))
            else:
                self._give(notice, fresh)

    def _read_documents(self) -> list[str]:
        """The watchlist's filings go first, then the news, and then the backlog. Gives what went wrong."""
        watched = self._watchlist.companies()
        until = self._clocks.elapsed_s() + max(self._interval_s, MIN_READING_S)
        warnings = []
        turns = sorted(self._unread.values(), key=lambda unread: (unread.company not in watched, not unread.fresh))
        for unread in turns:
            if self._clocks.elapsed_s() > until or self._stopping.is_set():
                self._has_more = True
                break
            post = unread.filing.notice
            try:
                post = self._told(unread.filing)
            except Unavailable:
                # If only this document is refused, it must not shut out the others for good.
                unread.failures += 1
                if unread.failures >= MAX_DOCUMENT_POLLS:
                    self._give(self._unread.pop(post.id).filing.notice, unread.fresh)
                raise
            except BrokenFeed as fault:
                unread.failures += not self._stopping.is_set()
                warnings.append(f"Cannot read the documents of the filing {post.id}: {fault}.")
                if unread.failures < MAX_DOCUMENT_POLLS:
                    continue
            self._give(post, unread.fresh)
            del self._unread[post.id]
        return warnings

    def _told(self, filing: Filing) -> Post:
        index = self._client.page(filing.notice.url or "")
        try:
            path = document_path(filing, index)
        except ValueError:
            raise BrokenFeed("it has a link that cannot be read") from None
        return told_by(filing, self._client.page(path)) if path else filing.notice

    def _begin_anew(self) -> None:
        super()._begin_anew()
        self._listed = {}

    def _interrupt(self) -> None:
        self._client.close()

    def _figures(self) -> dict[str, float]:
        return {"filings_to_read": len(self._unread), **super()._figures()}
