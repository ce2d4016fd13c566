"""Writes posts into a pipe at a set pace, and times each until a subscriber hears of it.

It uses only the public channels, so it measures every release alike.
"""

import fcntl
import math
import statistics
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from itertools import islice
from typing import IO, Any, NamedTuple

import msgspec

from benchmarks.inputs import Tweet

TICK_S = 0.005
FLOOD_PER_S = 50_000
"""A pace that no run keeps, so that the pipe is always full."""

_MAX_AT_ONCE = 200


class _Update(msgspec.Struct):
    company: str
    mentions: int
    as_of: datetime


class _Heartbeat(msgspec.Struct):
    posts_in: int
    lag_s: float


class Played(NamedTuple):
    posts: int
    seconds: float
    """From the first post's going in to the last update's coming out."""
    latencies_ms: list[float]

    @property
    def per_s(self) -> float:
        return self.posts / self.seconds

    def latency_ms(self, percentile: int) -> float:
        return statistics.quantiles(self.latencies_ms, n=100)[percentile - 1]


class PacedPipe:
    """Posts are dated from `clock` on, so an update's `as_of` and `mentions` say which of them it brings."""

    def __init__(
        self, pipe: IO[bytes], client: Any, clock: datetime, until: Callable[..., object], companies: Mapping[str, str]
    ) -> None:
        """`companies` gives the first company of each text that is scored. Any other post brings no update to time."""
        self._companies = companies
        self._pipe, self._clock, self._until = pipe, clock.replace(microsecond=0), until
        # A live source has a buffer of thousands of posts, and a pipe's usual one holds a few hundred.
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._sent = 0
        self._due: dict[str, list[tuple[datetime, float]]] = defaultdict(list)
        latest = [msgspec.json.decode(data, type=_Update) for data in client.hvals("tickerstorm:latest")]
        self._mentions = {update.company: update.mentions for update in latest}
        self._beat: _Heartbeat | None = None
        self._heard_at = 0.0
        self._latencies_ms: list[float] = []
        self._channels = client.pubsub()
        self._channels.psubscribe(**{"tickerstorm:scores:*": self._hear, "tickerstorm:heartbeat": self._hear_beat})
        self._listener = self._channels.run_in_thread(sleep_time=0.5, daemon=True)
        until(lambda: self._beat)
        self._posts_before = self._beat.posts_in if self._beat else 0

    def close(self) -> None:
        self._listener.stop()
        self._listener.join()

    def play(self, posts: Iterator[Tweet], per_s: int, number: int) -> Played:
        """A post is timed from when it was due, so a topology that holds back is not flattered."""
        self._latencies_ms = []
        sent, began, encode = 0, time.monotonic(), msgspec.json.Encoder().encode_lines
        while sent < number:
            behind = min(math.ceil((time.monotonic() - began) * per_s), number) - sent
            lines = []
            for post in islice(posts, min(behind, _MAX_AT_ONCE)):
                at = self._clock + timedelta(milliseconds=sent * 1000 // per_s)
                lines.append(post | {"id": f"paced-{self._sent + sent}", "created_at": at})
                if company := self._companies.get(post["text"]):
                    self._due[company].append((at, began + sent / per_s))
                sent += 1
            self._pipe.write(encode(lines))
            self._pipe.flush()
            if behind <= _MAX_AT_ONCE:
                time.sleep(TICK_S)
        self._sent += sent
        self._clock += timedelta(seconds=math.ceil(sent / per_s))
        self._until(self._has_drained)
        self._due.clear()
        return Played(sent, self._heard_at - began, self._latencies_ms)

    def _has_drained(self) -> bool:
        beat = self._beat
        return bool(beat and beat.posts_in >= self._posts_before + self._sent and not beat.lag_s)

    def _hear_beat(self, message: dict[str, bytes]) -> None:
        self._beat = msgspec.json.decode(message["data"], type=_Heartbeat)

    def _hear(self, message: dict[str, bytes]) -> None:
        now, update = time.monotonic(), msgspec.json.decode(message["data"], type=_Update)
        if new := update.mentions - self._mentions.get(update.company, 0):
            due = self._due[update.company]
            end = bisect_right(due, (update.as_of, math.inf))
            brought = slice(max(0, end - new), end)
            self._latencies_ms += [(now - due_at) * 1000 for _, due_at in due[brought]]
            del due[brought]
            self._mentions[update.company], self._heard_at = update.mentions, now
