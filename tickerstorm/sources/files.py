"""Recorded posts as a source: files, folders of files, and standard input."""

import hashlib
import logging
import os
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from tickerstorm.errors import TickerstormError
from tickerstorm.records import OUTLETS, Batch, Mode, Post, SourceHealth
from tickerstorm.settings import Settings
from tickerstorm.sources.batching import BatchBuilder
from tickerstorm.sources.clocks import MAX_AHEAD_S
from tickerstorm.sources.formats.items import Alive, Dropped, Item, Malformed
from tickerstorm.sources.formats.jetstream import Change, Jetstream
from tickerstorm.sources.intake import Intake, files_at
from tickerstorm.sources.ordering import Sorter
from tickerstorm.sources.recording import RecordingReader
from tickerstorm.times import HOUR_MS, to_ms

log = logging.getLogger(__name__)

MAX_QUIET_H = 4 * 24
"""A gap in saved news that is longer than a long weekend is taken for an outage."""

_MAX_AHEAD = timedelta(seconds=MAX_AHEAD_S)
_OUT_OF_ORDER = timedelta(hours=1)
_PIPE_LINGER_S = 0.002
# A poll looks at the clock after this many inputs that give no post.
_IDLE_ITEMS = 5000
# Positions without this mark count inputs in the order of the files, and cannot be resumed from.
_POSITION = "sorted:"


class FileSource:
    """Plays the posts of all its files in the order of their dates and ids.

    A position is the number of inputs given, and pipes have none. With `as_given`, posts come at once, in the files'
    own order, and with those that are dated in the future. Posts outside `period_ms` are dropped.
    """

    mode: Mode = "replay"

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        settings: Settings,
        as_given: bool = False,
        period_ms: tuple[int, int] | None = None,
    ) -> None:
        self._files = [found for path in paths for found in files_at(path)]
        self._piped = any(found.size is None for found in self._files)
        self._settings = settings
        self._as_given, self._period_ms = as_given, period_ms
        self._started = datetime.now(UTC)
        self._horizon = self._started + _MAX_AHEAD
        self._reader = RecordingReader(self._started, settings)
        self._jetstream = Jetstream()
        # A file that has changed, or is read in another way, is another source, so that no old position applies to it.
        identity = [(found.path and found.path.resolve(), *found[1:]) for found in self._files]
        reading = [*settings.columns, settings.date_order]
        first = self._files[0].path.name if self._files and self._files[0].path else "-"
        self.name = f"file:{first}:{hashlib.blake2b(repr((identity, reading)).encode(), digest_size=4).hexdigest()}"
        self._intake: Intake | None = None
        self._waiting: Item | None = None
        self._first_post: tuple[datetime, float] | None = None
        self._newest: datetime | None = None
        self._count = self._resume_at = self._news_hour = 0
        self._has_hours = False
        self._fault: TickerstormError | None = None
        self._finished = False
        self._watching_order = self._piped and not as_given

    def start(self, position: str | None) -> None:
        if position and not self._piped and position.startswith(_POSITION):
            self._resume_at = int(position.removeprefix(_POSITION))
        self._intake = Intake(self._files, self._reader, None if self._as_given else Sorter(self._started))

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        builder = BatchBuilder(limit)
        if self._intake and not self._fault and not self._finished:
            try:
                self._fill(self._intake, builder, time.monotonic() + wait_s)
            except StopIteration:
                self._finished = True
            except TickerstormError as error:
                self._fault = error
        if builder:
            return builder.batch(None if self._piped else f"{_POSITION}{self._count}")
        if self._fault:
            raise self._fault
        return None

    def committed(self, position: str) -> None:
        """A file needs no acknowledgement."""

    @property
    def finished(self) -> bool:
        return self._finished

    def health(self) -> SourceHealth:
        progress = 1.0 if self._finished else self._intake.progress if self._intake else 0.0
        figures = {} if self._piped else {"progress": progress}
        if self._fault:
            return SourceHealth(self.name, "failed", str(self._fault), figures)
        return SourceHealth(self.name, "finished" if self._finished else "running", figures=figures)

    def close(self) -> None:
        if self._intake:
            self._intake.close()

    def _fill(self, intake: Intake, builder: BatchBuilder, deadline: float) -> None:
        idle = 0
        while not builder.full:
            if self._waiting:
                item, self._waiting = self._waiting, None
            elif taken := intake.take(_PIPE_LINGER_S if self._piped and builder else deadline - time.monotonic()):
                item = self._completed(taken) if isinstance(taken, Change) else taken
            else:
                return
            if self._watching_order and isinstance(item, Post):
                self._watch_order(item, intake.streaming)
            item = self._timely(item)
            if self._count >= self._resume_at:
                if self._settings.speed and isinstance(item, Post) and not self._wait_for(item, builder, deadline):
                    self._waiting = item
                    return
                builder.add(item)
            if (quiet := self._quiet_hours(item)) and self._count >= self._resume_at:
                builder.add(Alive(list(quiet)))
            self._count += 1
            if self._count <= self._resume_at or not isinstance(item, Post):
                idle += 1
                if idle % _IDLE_ITEMS == 0 and time.monotonic() >= deadline:
                    return

    def _quiet_hours(self, item: Item) -> range | None:
        """Saved news has no `hours` lines, and lists all that came out, so the hours between its items were heard."""
        if isinstance(item, Alive):
            self._has_hours = True
        elif isinstance(item, Post) and item.network in OUTLETS and item.fresh is None and not self._has_hours:
            last, hour = self._news_hour, to_ms(item.created_at) // HOUR_MS
            self._news_hour = hour
            return range(last + 1, hour) if hour - last <= MAX_QUIET_H else None
        return None

    def _completed(self, change: Change) -> Item:
        """Comes after sorting, so that a repost finds its original wherever that was in the files."""
        try:
            return self._jetstream.complete(change)
        except Malformed as error:
            return Dropped("malformed", detail=str(error))

    def _watch_order(self, post: Post, streaming: bool) -> None:
        if streaming and self._newest and post.created_at < self._newest - _OUT_OF_ORDER:
            log.warning(
                "The pipe is too slow or too long to sort, and its posts are not in order of time, "
                "so some may be too late to count: save them to a file, and replay that."
            )
            self._watching_order = False
        self._newest = max(self._newest or post.created_at, post.created_at)

    def _timely(self, item: Item) -> Item:
        at = item.created_at if isinstance(item, Post) else item.at if isinstance(item, Dropped) else None
        if at and self._period_ms and not self._period_ms[0] <= to_ms(at) <= self._period_ms[1]:
            return Dropped("outside-period")
        if at is None or at <= self._horizon or self._as_given:
            return item
        self._horizon = datetime.now(UTC) + _MAX_AHEAD
        return item if at <= self._horizon else Dropped("future")

    def _wait_for(self, post: Post, builder: BatchBuilder, deadline: float) -> bool:
        """Whether a paced post's time has come, after waiting for it if there is nothing else to give."""
        self._first_post = first_at, began = self._first_post or (post.created_at, time.monotonic())
        due = began + (post.created_at - first_at).total_seconds() / (self._settings.speed or 1)
        if not builder:
            time.sleep(max(0.0, min(due, deadline) - time.monotonic()))
        return due <= time.monotonic()
