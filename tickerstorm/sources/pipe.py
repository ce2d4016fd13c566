"""Posts from standard input, scored as live ones, so that any program can be a source."""

import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO

from msgspec.structs import replace

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Post, SourceHealth
from tickerstorm.settings import Settings
from tickerstorm.sources.buffer import Buffer
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.formats.items import Alive, Deleted, Dropped, Item, Malformed
from tickerstorm.sources.formats.jetstream import Change, Jetstream
from tickerstorm.sources.live import LiveSource
from tickerstorm.sources.recording import RecordingReader
from tickerstorm.sources.trial import Trial
from tickerstorm.state.notebook import Notebook


class PipeSource(LiveSource):
    """It reads what `replay` reads, as it comes. A pipe cannot be read again, so it has no position."""

    name = "pipe"

    def __init__(
        self, settings: Settings, notebook: Notebook, clock: Clock = time.time, stream: IO[bytes] | None = None
    ) -> None:
        super().__init__(Buffer(), clock)
        self._settings, self._stream = settings, stream
        self._jetstream = Jetstream()
        self._undated = datetime.fromtimestamp(clock(), UTC)
        """What the reader gives a post that has no date."""
        self._count = 0
        self._fault: TickerstormError | None = None
        self._has_ended = False

    def start(self, position: str | None) -> None:
        self._reader.start()

    def committed(self, position: str) -> None:
        """Nothing is held for a replay."""

    def try_once(self) -> Iterator[Trial]:
        yield Trial(self.name, "standard input is read only by `run`")

    @property
    def finished(self) -> bool:  # type: ignore[override]
        return self._has_ended and self._buffer.is_drained and not self._fault

    def health(self) -> SourceHealth:
        health = super().health()
        if self._fault and self._buffer.is_drained:
            return replace(health, state="failed", detail=str(self._fault))
        return replace(health, state="finished") if self.finished else health

    def _supervise(self) -> None:
        self._state = ("running", "")
        try:
            self._read()
        except TickerstormError as error:
            self._fault = error
        except Exception as error:
            self._fault = TickerstormError(f"Cannot read standard input ({type(error).__name__}: {error}).")
        self._has_ended = True

    def _read(self) -> None:
        # Python aborts at exit if a thread is still waiting inside the buffered standard input.
        stream = self._stream or getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        for item in RecordingReader(self._undated, self._settings).items(stream, "standard input"):
            if self._stopping.is_set():
                return
            try:
                self._take(self._jetstream.complete(item) if isinstance(item, Change) else item)
            except Malformed:
                self._buffer.drop("malformed")

    def _take(self, item: Item) -> None:
        self._count += 1
        if isinstance(item, Post) and self._clocks.is_future(item.created_at.timestamp()):
            item = Dropped("future")
        if isinstance(item, Post):
            at = datetime.fromtimestamp(self._clock(), UTC) if item.created_at == self._undated else item.created_at
            self._buffer.put(replace(item, created_at=at, fresh=None), None)
        elif isinstance(item, Deleted):
            self._buffer.delete(item.id)
        elif isinstance(item, Alive):
            self._buffer.mark(item.hours)
        else:
            self._buffer.drop(item.reason)

    def _figures(self) -> dict[str, float]:
        return {"inputs": self._count}

    def _interrupt(self) -> None:
        """A read cannot be interrupted, and its thread does not delay an exit."""
