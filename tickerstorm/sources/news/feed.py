"""One feed: what is remembered of it between two requests, when to ask again, and what is wrong with it."""

import hashlib
import math
import time
from datetime import UTC, datetime

from tickerstorm.errors import TickerstormError
from tickerstorm.retries import pause_s
from tickerstorm.sources.feeds.download import BrokenFeed, download
from tickerstorm.sources.feeds.processes import ParserProcesses
from tickerstorm.sources.listings import HOUR_S
from tickerstorm.sources.news.addresses import Address
from tickerstorm.sources.news.posts import NewsItem, items_of
from tickerstorm.sources.poller import MAX_PAUSE_S
from tickerstorm.sources.seen import DAY_S
from tickerstorm.sources.trial import Trial, duration, found

MAX_HASTE = 4
"""A feed that turns over between two requests is asked up to this many times as often."""
GAP_SHOWN_S = HOUR_S

FROZEN_AFTER_PAUSES = 10
MIN_FROZEN_S, MAX_FROZEN_S = 4 * DAY_S, 60 * DAY_S
"""A feed is frozen after ten of its usual pauses between items, within these bounds. A long weekend is no fault."""

Answer = list[NewsItem] | BrokenFeed | None
"""None if the feed has not changed."""


class PolledFeed:
    """`read` runs in a thread of its own, never twice at once. All else is for the source's thread."""

    def __init__(self, address: Address) -> None:
        self.address, self.label = address, address.label
        self.fault = ""
        self.has_answered = False
        """Or has failed twice."""
        self.is_working = False
        self.day = self.posts_today = 0
        self.downloading_since: float | None = None
        self._failures = 0
        self._haste = 1.0
        self._cached_s = self._read_whole_at = 0.0
        self._gap_at: float | None = None
        self._conditions: dict[str, str] = {}
        self._digest = b""
        self._unread_date = ""
        self._frozen_after_s = math.inf

    def read(self, parsers: ParserProcesses, now: float, timeout_s: float) -> Answer:
        try:
            return self._read(parsers, now, timeout_s)
        except BrokenFeed as fault:
            return fault
        except TickerstormError as error:
            return BrokenFeed(str(error).rstrip("."))
        except Exception as error:
            # Without an answer, the feed would never be asked again.
            return BrokenFeed(f"reading it raised {type(error).__name__}")

    def failed(self, fault: BrokenFeed, interval_s: float) -> float:
        """Gives the pause before the next request."""
        self._failures += 1 + (fault.asks_for_a_pause and not self._failures)
        self.is_working = False
        self.has_answered |= self._failures > 1
        return pause_s(self._failures, interval_s, max(interval_s, MAX_PAUSE_S), fault.retry_after_s)

    def answered(self, has_gap: bool, now: float, interval_s: float) -> float:
        """Gives the pause before the next request. A gap shortens it, as far as the feed's own caching allows."""
        self._failures, self.has_answered, self.is_working = 0, True, True
        if has_gap:
            self._gap_at, self._haste = now, min(2 * self._haste, MAX_HASTE)
        elif self._gap_at and abs(now - self._gap_at) > GAP_SHOWN_S:
            self._gap_at, self._haste = None, 1.0
        return min(interval_s, max(interval_s / self._haste, self._cached_s))

    def worry(self, newest: float, now: float) -> str:
        """What is amiss with a feed that answers, as a clause."""
        if now - newest > self._frozen_after_s:
            return f"seems frozen, as its newest item is {duration(now - newest)} old"
        if self._gap_at:
            when = f"{datetime.fromtimestamp(self._gap_at, UTC):%H:%M} UTC"
            return f"had a gap before {when}, as two polls shared no item, so some may have been missed"
        if self._unread_date:
            return f"has dates that cannot be read, such as {self._unread_date!r}, so such items are dated when seen"
        return ""

    def trial(self, answer: Answer, now: float) -> Trial:
        if isinstance(answer, BrokenFeed):
            return Trial(self.label, str(answer), answered=False)
        dates = [item.at for item in answer or () if item.at]
        worry = self.worry(max(dates, default=now), now)
        detail = found(len(answer or ()), dates, now) + f"; it {worry}" * bool(worry)
        return Trial(self.label, detail, is_worrying=bool(worry))

    def forget(self) -> None:
        """Makes the next reading a whole one."""
        self._read_whole_at = 0.0

    def _read(self, parsers: ParserProcesses, now: float, timeout_s: float) -> list[NewsItem] | None:
        url = self.address.url()
        if self._failures or abs(now - self._read_whole_at) >= DAY_S:
            # Showing its items once a day keeps them from being forgotten, and later taken for new ones.
            self._conditions, self._digest = {}, b""
        self.downloading_since = time.monotonic()
        try:
            answer = download(url, self._conditions, now, timeout_s)
        finally:
            self.downloading_since = None
        if answer is None:
            return None
        items = None
        # Many servers ignore the conditions, and parsing costs far more than comparing.
        if (digest := hashlib.blake2b(answer.body).digest()) != self._digest:
            parsed = parsers.feed(answer)
            items = items_of(parsed, self.address, url, now)
            self._read_whole_at, self._cached_s = now, max(answer.max_age_s, parsed.ttl_s)
            self._unread_date = "" if self.address.secrets(url) else parsed.unread_date
            self._frozen_after_s = _frozen_after_s([item.at for item in items if item.at]) if items else math.inf
        self._conditions, self._digest = answer.conditions, digest
        return items


def _frozen_after_s(dates: list[float]) -> float:
    if len(dates) < 2:
        return MAX_FROZEN_S
    usual_pause_s = (max(dates) - min(dates)) / (len(dates) - 1)
    return min(max(FROZEN_AFTER_PAUSES * usual_pause_s, MIN_FROZEN_S), MAX_FROZEN_S)
