"""How far each of a source's lists has been read: a feed, a ticker's news, or a form's filings.

This tells a first reading's backlog from news, and which past hours count as heard.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tickerstorm.sources.notes import CommittedNotes
from tickerstorm.sources.seen import DAY_S, digest

HOUR_S = 3600

MAX_FIRST_AGE_S = 120
"""At a list's first reading, an item that is dated longer ago is backlog."""
MAX_LATE_S = 3 * DAY_S
"""Feeds list items hours after their date. One that is dated this long before the last reading was dug up."""

MIN_HEARD_SHARE = 0.75
"""A past hour is heard if the lists that reach back over it bring this share of the source's items."""
MAX_HEARD_S = 28 * DAY_S
"""A baseline goes back no further."""

_SAVE_S = 300
_MAX_PINNED, _MIN_UNPINNED = 3, 8


class Reach(NamedTuple):
    """What one reply covers."""

    since: float
    newest: float | None
    per_hour: float
    items: int

    @classmethod
    def of(cls, dates: Sequence[float | None], now: float) -> "Reach":
        """A few items that are far older than the rest are pinned, and say nothing of the time between."""
        past = sorted(min(date, now) for date in dates if date)
        if not past:
            return cls(now, None, len(dates) / 24, len(dates))
        for _ in range(_MAX_PINNED):
            if len(past) > _MIN_UNPINNED and past[1] - past[0] > now - past[1]:
                del past[0]
        return cls(past[0], past[-1], len(past) * HOUR_S / max(now - past[0], HOUR_S), len(dates))


class Listing(Struct, frozen=True, array_like=True):
    since: float
    until: float
    """With `since`, the time over which no item was missed."""
    newest: float
    """The date of the newest item, or of the first reading."""
    per_hour: float
    items: int
    """In the last reply."""


class Listings:
    def __init__(self, notes: CommittedNotes) -> None:
        self._notes = notes
        self._known: dict[str, Listing] = {}
        self._unsaved: dict[str, str | None] = {}
        self._away_since = 0.0

    def load(self) -> None:
        """May raise `StoreUnavailable`."""
        for key, note in self._notes.read().items():
            with suppress(msgspec.DecodeError):
                self._known[key] = msgspec.json.decode(note, type=Listing)

    def clear(self) -> None:
        self._known, self._unsaved = {}, {}

    def get(self, name: str) -> Listing | None:
        return self._known.get(digest(name))

    def is_fresh(self, name: str, at: float | None, now: float) -> bool:
        """Whether an unseen item with this date is news. Ask before `note`."""
        if before := self.get(name):
            return at is None or at >= min(before.until, now) - MAX_LATE_S
        return at is not None and abs(now - at) <= MAX_FIRST_AGE_S

    def note(self, name: str, reach: Reach | None, now: float) -> Listing:
        """Takes in a reply, or with None the word that the list has not changed."""
        key, before = digest(name), self.get(name)
        unchanged = Reach(before.since, None, before.per_hour, before.items) if before else Reach.of((), now)
        since, newest, per_hour, items = reach or unchanged
        if before and (since <= before.until or now - before.until < HOUR_S):
            since = before.since
        if before and now - before.until >= HOUR_S:
            self._away_since = before.until
        newest = newest or (before.newest if before else now)
        after = self._known[key] = Listing(since, now, newest, per_hour, items)
        if not before or bool(items) != bool(before.items) or now // _SAVE_S != before.until // _SAVE_S:
            self._unsaved[key] = msgspec.json.encode(after).decode()
        return after

    def keep_only(self, names: Collection[str]) -> None:
        """A list that is taken up again later begins anew, with a backlog."""
        for key in self._known.keys() - set(map(digest, names)):
            del self._known[key]
            self._unsaved[key] = None

    def save(self, last_number: int) -> None:
        """Call it once the items of every noted reply have been given."""
        if self._unsaved:
            self._notes.change(self._unsaved, last_number)
            self._unsaved = {}

    def hours(self, now: float) -> range:
        """The hours since 1970 of which most is covered. A slow list's long reach cannot hide a busy one's gap."""
        # A list that had broken down before the source went away is not waited for.
        lists = [listing for listing in self._known.values() if listing.until > self._away_since - HOUR_S]
        lacking = MIN_HEARD_SHARE * sum(listing.per_hour for listing in lists)
        for listing in sorted(lists, key=lambda listing: listing.since):
            if listing.per_hour and now - listing.until < HOUR_S and (lacking := lacking - listing.per_hour) <= 0:
                # Only an item's date shows that time has passed: the clock may have leapt, or the feeds frozen.
                newest = min(max(listing.newest for listing in lists if listing.per_hour), now)
                return range(round(max(listing.since, now - MAX_HEARD_S) / HOUR_S), int(newest // HOUR_S) + 1)
        return range(0)
