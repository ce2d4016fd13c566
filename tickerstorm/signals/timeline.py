"""A stretch of one company's rows in memory, from which each row gets its story and its weight.

Both depend only on the rows of the day before it, ties going by id. So a later post changes nothing, and a post that
arrives late changes only rows that follow it.
"""

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from heapq import merge
from typing import NamedTuple
from zlib import crc32

from tickerstorm.records import OUTLETS
from tickerstorm.signals import happenings, rows
from tickerstorm.signals.groups import Groups
from tickerstorm.signals.happenings import OPPOSITE
from tickerstorm.signals.weights import POSTS_BY_AN_AUTHOR, among_opinions, beyond, weights
from tickerstorm.state.keys import END, key_of, time_of
from tickerstorm.state.records import Cell
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.text.likeness import ALIKE, bands, likenesses
from tickerstorm.times import DAY_MS

MEMORY_MS = DAY_MS
"""How far back a post's story and its author's other posts are looked for."""

_TRIED = 2
"""How many of the newest rows with a band or fingerprint are tried, so that a match costs the same on a busy day."""

_REPORTS_TRIED = 40

_REPORTS, _OPINIONS = b"reports", b"opinions"
"""The groups of the outlets' items that tell a new fact, and of their others."""

_ROWS_LOOKED_AT = 30
"""A timeline is never cut to fewer rows than this."""


class Unsettled(NamedTuple):
    """Stored rows that a late post may have changed, and that are yet to be weighed again."""

    from_ms: int
    from_id: str
    until_ms: int

    @property
    def key(self) -> bytes:
        return key_of(self.from_ms, self.from_id)


class Timeline:
    def __init__(self, weighs_spam: bool) -> None:
        self._weighs_spam = weighs_spam
        self._keys: list[bytes] = []
        self._rows: dict[bytes, Row] = {}
        self._groups = Groups()
        """The rows of each author, fingerprint and band."""
        self._authors = Groups()
        """The rows that brought each story a new author."""
        self._start = b""
        """Rows from this key on have their past here."""
        self._next: Row | None = None
        """The first stored row after this stretch."""
        self._trim_at = 0
        self.unsettled: Unsettled | None = None

    @classmethod
    def of(cls, cells: Sequence[Cell], start: bytes, following: Cell | None, weighs_spam: bool) -> "Timeline":
        """From stored rows, which hold the past of those from `start` on. `following` is the next one, if any."""
        timeline = cls(weighs_spam)
        for cell in cells:
            timeline._add(cell.key, rows.row_in(cell))
        timeline._start, timeline._next = start, rows.row_in(following) if following else None
        return timeline

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: bytes) -> bool:
        return key in self._rows

    @property
    def end(self) -> bytes:
        return key_of(self._next.time_ms, self._next.post_id) if self._next else END

    def covers(self, key: bytes) -> bool:
        return self._start <= key < self.end

    def may_hold(self, volume: float, since_ms: int) -> bool:
        """Whether the rows that count may reach this volume, from a look at the newest few."""
        left = volume * FULL_WEIGHT
        for key in self._keys[: -_ROWS_LOOKED_AT - 1 : -1]:
            row = self._rows[key]
            if left <= 0 or row.time_ms < since_ms:
                return left <= 0
            if row.kind_weight:
                left -= row.volume
        return left <= 0 or len(self._keys) >= _ROWS_LOOKED_AT

    def get(self, key: bytes) -> Row | None:
        return self._rows.get(key)

    def between(self, first_ms: int, last_ms: int) -> list[Row]:
        start, end = bisect_left(self._keys, key_of(first_ms)), bisect_left(self._keys, key_of(last_ms + 1))
        return [self._rows[key] for key in self._keys[start:end]]

    def take(self, new: dict[bytes, Row], most: int) -> Iterator[tuple[bytes, Row | None, Row]]:
        """Weighs new rows, given in order, and again those that they change. Gives each as it was and as it is.

        It stops after `most`, or at the end of its stretch. `unsettled` then says what is left to weigh again.
        """
        resumed, self.unsettled = self.unsettled, None
        first = min(next(iter(new), END), resumed.key if resumed else END)
        following = self._keys[bisect_left(self._keys, first) :]
        disturbed: set[Hashable] = set()
        """The groups and stories that have gained or lost a row."""
        unsure_ms = until_ms = resumed.until_ms if resumed else time_of(first) - 1
        last_new = next(reversed(new), b"")
        stopped_at = self._next
        for key in merge(new, following) if following else new:
            before = self._rows.get(key)
            row = before or new[key]
            if key > last_new and row.time_ms > until_ms:
                return
            if most <= 0:
                stopped_at = row
                break
            if not _is_weighed(row):
                if before is None:
                    self._add(key, row)
                    row.spam_weight, most = row.base_weight, most - 1
                    yield key, None, row
                continue
            if before is None:
                shared = self._add(key, row)
            elif row.time_ms > unsure_ms and row.story not in disturbed and disturbed.isdisjoint(_groups_of(row)):
                continue
            else:
                row = self._rows[key] = copy(row)
                shared = _groups_of(row)
                self._leave_story(key, row)
            self._weigh(key, row, shared)
            if row == before:
                continue
            if before is None or (before.story, bool(before.volume)) != (row.story, bool(row.volume)):
                until_ms = max(until_ms, row.time_ms + MEMORY_MS)
                if following:
                    disturbed.update(_groups_of(row), (row.story, (before or row).story))
            most -= 1
            yield key, before, row
        if stopped_at and stopped_at.time_ms <= until_ms and (following or self._next):
            self.unsettled = Unsettled(stopped_at.time_ms, stopped_at.post_id, until_ms)

    def reaches_end_from(self, low: bytes) -> bool:
        """Whether it has the past of this key, and every stored row after it."""
        return self.covers(low) and not self._next

    def replace_from(self, low: bytes, cells: Sequence[Cell]) -> None:
        """Takes in the rows from this key on, as another writer has left them."""
        while self._keys and self._keys[-1] >= low:
            key = self._keys.pop()
            row = self._rows.pop(key)
            self._leave_story(key, row)
            for group in _groups_of(row):
                self._groups.remove(group, key)
        for cell in cells:
            self._add(cell.key, rows.row_in(cell))

    def trim(self, limit: int) -> None:
        """Forgets old rows, and the oldest past `limit`, once enough have gathered to be worth it."""
        keys = self._keys
        if len(keys) <= min(self._trim_at, limit * 3 // 2):
            return
        newest_ms = time_of(keys[-1])
        kept = keys[bisect_left(keys, key_of(newest_ms - 2 * MEMORY_MS)) :]
        self._start = max(self._start, key_of(newest_ms - MEMORY_MS))
        if len(kept) > limit * 3 // 2:
            kept = kept[-limit:]
            self._start = max(self._start, kept[limit // 2])
        self._trim_at = 2 * len(kept) + 16
        if len(kept) < len(keys):
            held, self._keys, self._rows, self._groups, self._authors = self._rows, [], {}, Groups(), Groups()
            for key in kept:
                self._add(key, held[key])

    def _add(self, key: bytes, row: Row) -> Sequence[Hashable]:
        """Gives the groups that the row shares with others."""
        self._rows[key] = row
        insort(self._keys, key)
        if row.volume:
            self._authors.add((_copies_of(row),), key)
        return self._groups.add(_groups_of(row), key)

    def _leave_story(self, key: bytes, row: Row) -> None:
        if row.volume:
            self._authors.remove(_copies_of(row), key)

    def _weigh(self, key: bytes, row: Row, shared: Sequence[Hashable]) -> None:
        floor = key_of(row.time_ms - MEMORY_MS)
        reports = self._earlier(_REPORTS, key, floor, _REPORTS_TRIED) if _REPORTS in shared else []
        joined = self._story(key, row, floor, shared, reports) if shared and not row.is_bare else None
        row.story = joined or new_story(row)
        copies = _copies_of(row)
        own = self._earlier(author, key, floor, POSTS_BY_AN_AUTHOR) if (author := _author_of(row)) in shared else ()
        # A wire carries the news of many, so an outlet is held only to telling each story once.
        posted = 0 if row.network in OUTLETS else len(own)
        if not self._weighs_spam:
            row.spam_weight = row.volume = row.base_weight
        elif posted >= POSTS_BY_AN_AUTHOR or (own and any(_copies_of(one) == copies for one in own)):
            row.spam_weight = row.volume = 0
        else:
            row.spam_weight, row.volume = weights(row, self._authors.count_before(copies, key, floor), posted)
        if row.volume:
            self._authors.add((copies,), key)
        if self._weighs_spam and row.details:
            if happenings.is_report(row):
                told = [one.impact_weight for one in reports if one.story == row.story and one.kind_weight]
                row.spam_weight = max(row.spam_weight, beyond(row, max(told, default=FULL_WEIGHT)))
            else:
                row.spam_weight = among_opinions(row.spam_weight, self._groups.count_before(_OPINIONS, key, floor))

    def _earlier(self, group: Hashable, key: bytes, floor: bytes, most: int) -> list[Row]:
        return [self._rows[one] for one in self._groups.before(group, key, floor, most)]

    def _story(
        self, key: bytes, row: Row, floor: bytes, shared: Sequence[Hashable], reports: Sequence[Row]
    ) -> str | None:
        """That of the earlier row most like this one, unless that takes the opposite view or is of other news."""
        opposite, tries = OPPOSITE[row.label], _REPORTS_TRIED if row.details else _TRIED

        def may_join(other: Row) -> bool:
            if other.label == opposite or other.is_bare or other.is_news != row.is_news:
                return False
            return not row.details or not happenings.contradict(row, other)

        for other in self._earlier(row.fingerprint, key, floor, tries)[::-1] if shared[0] == row.fingerprint else ():
            if may_join(other):
                return other.story
        tried = {one for band in shared if type(band) is int for one in self._groups.before(band, key, floor, _TRIED)}
        if tried and (others := [o for one in sorted(tried, reverse=True) if may_join(o := self._rows[one])]):
            alike = likenesses(row.sketch, [other.sketch for other in others])
            if max(alike) >= ALIKE:
                return others[alike.index(max(alike))].story
        return happenings.story_among(row, reports)


def new_story(row: Row) -> str:
    """A story is named after its first text and day, so that a copy which proves earlier seldom renames it."""
    if row.impact is None:
        return row.fingerprint + row.label[2]
    particulars = row.text_id if row.is_bare else f"{row.time_ms // DAY_MS} {row.details or ''}"
    return f"{row.fingerprint}{row.label[2]}{crc32(particulars.encode()):08x}"


def _copies_of(row: Row) -> str:
    """Names the rows that weigh each other down."""
    return row.fingerprint + row.label[2] if row.is_bare else row.story


def _author_of(row: Row) -> Hashable:
    """Talk of a product does not use up what an author may say of the share."""
    return row.author, not row.kind_weight


def _is_weighed(row: Row) -> bool:
    return row.is_news or row.kind == "consumer"


def _groups_of(row: Row) -> tuple[Hashable, ...]:
    if not _is_weighed(row):
        return ()
    groups = row.fingerprint, *bands(row.sketch)
    if row.details:
        groups = *groups, _REPORTS if happenings.is_report(row) else _OPINIONS
    return (*groups, _author_of(row)) if row.author else groups
