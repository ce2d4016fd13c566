"""Recorded posts as a source: files, folders of files, and standard input."""

import hashlib
import logging
import os
import queue
import re
import stat
import sys
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Batch, Mode, Post, SourceHealth
from tickerstorm.settings import Settings
from tickerstorm.sources.batching import BatchBuilder
from tickerstorm.sources.formats import plain_post
from tickerstorm.sources.formats.items import Dropped, Item
from tickerstorm.sources.recording import NoInput, RecordingReader

__all__ = ["FileSource", "plain_post"]

log = logging.getLogger(__name__)

CLOCK_SLACK = timedelta(minutes=10)
"""How far ahead of this machine's clock a post may be dated before it counts as `future`."""

_PIPE_AHEAD_ITEMS = 2000
_PIPE_LINGER_S = 0.002
# A poll looks at the clock after this many inputs that give no post.
_IDLE_ITEMS = 5000


class _Input(NamedTuple):
    path: Path | None
    """None for standard input."""
    size: int | None = None
    """None for a pipe, which may block and cannot be read twice."""
    changed_ns: int = 0

    @property
    def name(self) -> str:
        return str(self.path or "standard input")

    def open(self) -> AbstractContextManager[BinaryIO]:
        if self.path:
            return self.path.open("rb", buffering=0)
        # Python aborts at exit if a thread is still waiting inside the buffered standard input.
        return nullcontext(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))


class FileSource:
    """Plays files in the order given. A position is the number of inputs read, and pipes have none."""

    mode: Mode = "replay"

    def __init__(self, paths: Iterable[str | os.PathLike[str]], settings: Settings, keep_future: bool = False) -> None:
        self._inputs = [found for path in paths for found in _inputs_at(path)]
        self._piped = any(found.size is None for found in self._inputs)
        self._settings = settings
        self._keep_future = keep_future
        self._started = datetime.now(UTC)
        self._horizon = self._started + CLOCK_SLACK
        # A file that has changed is another source, so that no position in the old one applies to it.
        identity = repr([(found.path and found.path.resolve(), *found[1:]) for found in self._inputs])
        first = self._inputs[0].path.name if self._inputs and self._inputs[0].path else "-"
        self.name = f"file:{first}:{hashlib.blake2b(identity.encode(), digest_size=4).hexdigest()}"
        self._items = self._read()
        self._pipe: _ReadAhead | None = None
        self._waiting: Item | None = None
        self._first_post: tuple[datetime, float] | None = None
        self._count = self._resume_at = self._bytes_read = 0
        self._fault: TickerstormError | None = None
        self._finished = False

    def start(self, position: str | None) -> None:
        if self._piped:
            self._pipe = _ReadAhead(self._items)
        elif position and position.isdecimal():
            self._resume_at = int(position)

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        builder = BatchBuilder(limit)
        if not self._fault and not self._finished:
            try:
                self._fill(builder, time.monotonic() + wait_s)
            except StopIteration:
                self._finished = True
            except TickerstormError as error:
                self._fault = error
        if builder:
            return builder.batch(None if self._piped else str(self._count))
        if self._fault:
            raise self._fault
        return None

    def committed(self, position: str) -> None:
        """A file needs no acknowledgement."""

    @property
    def finished(self) -> bool:
        return self._finished

    def health(self) -> SourceHealth:
        total = sum(found.size or 0 for found in self._inputs)
        figures = (
            {} if self._piped else {"progress": 1.0 if self._finished else min(1.0, self._bytes_read / (total or 1))}
        )
        if self._fault:
            return SourceHealth(self.name, "failed", str(self._fault), figures)
        return SourceHealth(self.name, "finished" if self._finished else "running", figures=figures)

    def close(self) -> None:
        if self._pipe:
            self._pipe.close()
        else:
            self._items.close()

    def _fill(self, builder: BatchBuilder, deadline: float) -> None:
        idle = 0
        while not builder.full:
            if self._waiting:
                item, self._waiting = self._waiting, None
            elif not self._pipe:
                item = next(self._items)
            elif piped := self._pipe.take(_PIPE_LINGER_S if builder else deadline - time.monotonic()):
                item = piped
            else:
                return
            if self._count >= self._resume_at:
                item = self._timely(item)
                if self._settings.speed and isinstance(item, Post) and not self._wait_for(item, builder, deadline):
                    self._waiting = item
                    return
                builder.add(item)
            self._count += 1
            if self._count <= self._resume_at or not isinstance(item, Post):
                idle += 1
                if idle % _IDLE_ITEMS == 0 and time.monotonic() >= deadline:
                    return

    def _timely(self, item: Item) -> Item:
        at = item.created_at if isinstance(item, Post) else item.at if isinstance(item, Dropped) else None
        if at is None or at <= self._horizon or self._keep_future:
            return item
        self._horizon = datetime.now(UTC) + CLOCK_SLACK
        return item if at <= self._horizon else Dropped("future")

    def _wait_for(self, post: Post, builder: BatchBuilder, deadline: float) -> bool:
        """Whether a paced post's time has come, after waiting for it if there is nothing else to give."""
        self._first_post = first_at, began = self._first_post or (post.created_at, time.monotonic())
        due = began + (post.created_at - first_at).total_seconds() / (self._settings.speed or 1)
        if not builder:
            time.sleep(max(0.0, min(due, deadline) - time.monotonic()))
        return due <= time.monotonic()

    def _read(self) -> Generator[Item, None, None]:
        reader = RecordingReader(self._started, self._settings.date_order)
        bytes_before = empty = 0
        for found in self._inputs:
            try:
                with found.open() as stream:
                    for count, item in enumerate(reader.items(stream, found.name)):
                        if found.size and count % 64 == 0:
                            self._bytes_read = bytes_before + stream.tell()
                        yield item
            except OSError as error:
                raise TickerstormError(f"Cannot read {found.name}: {error.strerror}.") from None
            except NoInput as error:
                # A quiet hour's recording is empty, and should not stop the replay of its folder.
                empty += 1
                if empty == len(self._inputs):
                    raise
                log.warning("%s", error)
            bytes_before += found.size or 0


class _ReadAhead:
    """Reads a pipe in a thread, so that a poll can give up on it."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._queue: queue.Queue[Item | Exception] = queue.Queue(_PIPE_AHEAD_ITEMS)
        self._closed = False
        threading.Thread(target=self._run, args=(items,), name="pipe", daemon=True).start()

    def take(self, wait_s: float) -> Item | None:
        try:
            taken = self._queue.get(timeout=max(0.0, wait_s))
        except queue.Empty:
            return None
        if isinstance(taken, Exception):
            raise taken
        return taken

    def close(self) -> None:
        self._closed = True
        # Frees the thread if it is waiting for room.
        with suppress(queue.Empty):
            self._queue.get_nowait()

    def _run(self, items: Iterable[Item]) -> None:
        end: Exception = StopIteration()
        try:
            for item in items:
                self._queue.put(item)
                if self._closed:
                    return
        except Exception as error:
            end = error
        self._queue.put(end)


def _inputs_at(given: str | os.PathLike[str]) -> list[_Input]:
    if str(given) == "-":
        return [_Input(None)]
    path = Path(given).expanduser()
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            files = sorted(
                file
                for file in path.iterdir()
                if re.fullmatch(r"[^.].*\.(jsonl?|ndjson|csv|tsv)(\.gz)?", file.name, re.I)
            )
            if not files:
                raise TickerstormError(f"The folder {given} holds no .jsonl or .csv files.")
            return [found for file in files for found in _inputs_at(file)]
        if not stat.S_ISREG(status.st_mode):
            return [_Input(path)]
        path.open("rb").close()
    except OSError as error:
        raise TickerstormError(f"Cannot read {given}: {error.strerror}.") from None
    return [_Input(path, status.st_size, status.st_mtime_ns)]
