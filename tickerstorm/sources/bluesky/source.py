"""Reads every post on Bluesky, and keeps the few that name a company."""

import logging
import time
from collections.abc import Iterator
from urllib.parse import urlencode

from cachetools import FIFOCache
from msgspec.structs import replace
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Batch, Post, SourceHealth
from tickerstorm.retries import pause_s
from tickerstorm.settings import Settings
from tickerstorm.sources.bluesky.profiles import Profiles
from tickerstorm.sources.buffer import Buffer
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.formats.items import Deleted, Dropped, Malformed
from tickerstorm.sources.formats.jetstream import POST, REPOST, Jetstream
from tickerstorm.sources.http import tls_context
from tickerstorm.sources.live import STEADY_S, LiveSource, address
from tickerstorm.sources.trial import Trial, duration
from tickerstorm.sources.watchlist import Watchlist
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

HOSTS = tuple(f"wss://jetstream{n}.{coast}.bsky.network" for n in (2, 1) for coast in ("us-east", "us-west"))
"""These resume exactly at a time. The hosts without a number may start up to an hour earlier."""
API = "https://public.api.bsky.app"

HISTORY_H = 24
"""What these hosts keep. They begin there, without a word, when they are asked for more."""
REMEMBERED_POSTS = 20_000
REWIND_S = 5
"""A connection resumes this much early, since frames are not quite in order and hosts' clocks differ."""

FOLLOWERS_WAIT_S = 1.5
"""The longest that a post waits in the buffer for its author's followers, while the stream is read on."""

_US = 10**6
_MAX_FRAME_BYTES = 16 * 2**20
_MIN_PAUSE_S, _MAX_PAUSE_S = 0.25, 30
_CATCHING_UP_S = 60
_GATHER_S = 1.0
_TRIAL_S = 10
_LOSS_SHOWN_S = 3600

# Given a logger of ours, websockets would print a traceback for what `_read` reports in a sentence.
_quiet = logging.Logger("websockets", logging.CRITICAL)


class BlueskySource(LiveSource):
    """Its position is the newest frame's time in microseconds, which every host understands.

    It writes nothing in the notebook: the stream's own history holds whatever was read and not committed.
    """

    name = "bluesky"

    def __init__(self, settings: Settings, notebook: Notebook, clock: Clock = time.time, stall_s: float = 30) -> None:
        super().__init__(Buffer(ready=self._has_waited), clock)
        self._hosts, api = addresses(settings)
        self._backfill_h, self._stall_s = min(settings.bluesky_backfill_h, HISTORY_H), stall_s
        self._watchlist = Watchlist(settings, notebook)
        self._is_linked = True
        """Whether the text that was last asked about names a known company, and not just an unknown cashtag."""

        self._jetstream = Jetstream(self._is_wanted, REMEMBERED_POSTS)
        self._profiles = Profiles(api, self._clocks.elapsed_s)
        self._recent: FIFOCache[str, None] = FIFOCache(10_000)
        self._earliest_us = self._newest_us = self._counted_until_us = 0
        self._gather_until = self._loss_shown_until = 0.0
        self._frames = self._kept = self._connects = self._failures = 0

    def start(self, position: str | None) -> None:
        if position and position.isdecimal():
            self._newest_us = int(position)
        elif self._backfill_h:
            self._earliest_us = int((self._clock() - self._backfill_h * 3600) * _US)
            log.info("Filling in the last %g hours from Bluesky's history.", self._backfill_h)
        self._profiles.start()
        self._reader.start()

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        if len(self._buffer) < limit and (left_s := self._gather_until - time.monotonic()) > 0:
            self._stopping.wait(min(wait_s, left_s))
            return None
        batch = super().poll(limit, wait_s)
        if batch is None:
            return None
        if self._clock() - self._newest_us / _US > _CATCHING_UP_S:
            # Nobody waits for old posts, and fuller batches make fewer commits.
            self._gather_until = time.monotonic() + _GATHER_S
        posts = [replace(post, followers=self._profiles.take(post.author or "")) for post in batch.posts]
        return replace(batch, posts=posts)

    def health(self) -> SourceHealth:
        health = super().health()
        is_past = health.state == "running" and self._clocks.elapsed_s() > self._loss_shown_until
        return replace(health, detail="") if is_past else health

    def try_once(self) -> Iterator[Trial]:
        host = self._hosts[0]
        try:
            with _connect(host, 0) as socket:
                time_us = self._jetstream.decode(socket.recv(timeout=_TRIAL_S, decode=False)).time_us
        except (OSError, WebSocketException, Malformed) as error:
            raise TickerstormError(f"{_cause(host, error)}.") from None
        yield Trial(self.name, f"{host} sent a frame that is {duration(self._clock() - time_us / _US)} old")

    def committed(self, position: str) -> None:
        """Nothing is held for a replay."""

    def _is_wanted(self, text: str) -> bool:
        unknown: set[str] = set()
        links = self._watchlist.linker().link(text, unknown=unknown)
        self._is_linked = bool(links)
        if (links or unknown) and (watched := self._watchlist.companies()):
            return any(link.company in watched for link in links)
        # The steps count unknown cashtags, so that `status` can show what the registry lacks.
        return bool(links or unknown)

    def _has_waited(self, post: Post, waited_s: float) -> bool:
        return waited_s >= FOLLOWERS_WAIT_S or not self._profiles.pending(post.author or "")

    def _figures(self) -> dict[str, float]:
        figures: dict[str, float] = {"frames": self._frames, "kept": self._kept, "connects": self._connects}
        figures["profile_failures"] = self._profiles.failures
        if self._newest_us:
            figures["behind_s"] = round(max(self._clock() - self._newest_us / _US, 0), 1)
        return figures

    def _interrupt(self) -> None:
        self._profiles.close()

    def _read(self) -> None:
        host, began_s = self._hosts[0], self._clocks.elapsed_s()
        frames_before = self._frames
        try:
            self._listen(host)
            return
        except (OSError, WebSocketException) as error:
            cause = _cause(host, error)
            if isinstance(error, ConnectionClosed) and error.sent and error.sent.code == CloseCode.MESSAGE_TOO_BIG:
                # The same cursor would bring the same frame for ever.
                self._earliest_us = max(self._earliest_us, self._newest_us) + _US
                self._buffer.drop("malformed")
                cause = f"{host} sent a frame over {_MAX_FRAME_BYTES // 2**20} MB, so a second of posts is skipped"
        steady = self._frames > frames_before and self._clocks.elapsed_s() - began_s >= STEADY_S
        self._failures = 0 if steady else self._failures + 1
        self._hosts = (*self._hosts[1:], host)
        # Each round of the hosts counts as one try.
        wait_s = max(pause_s(1 + self._failures // len(self._hosts), 2 * _MIN_PAUSE_S, _MAX_PAUSE_S), _MIN_PAUSE_S)
        self._rest("reconnecting", f"{cause}. Trying {self._hosts[0]} in {wait_s:g} s.", wait_s)

    def _listen(self, host: str) -> None:
        self._counted_until_us = self._newest_us
        self._connects += 1
        with _connect(host, max(self._newest_us - REWIND_S * _US, self._earliest_us)) as socket:
            lost_h = (self._clock() - self._newest_us / _US) / 3600 - HISTORY_H if self._newest_us else 0
            loss = f"Bluesky keeps {HISTORY_H} hours, so {lost_h:.1f} hours since it was last read are lost."
            self._loss_shown_until = self._clocks.elapsed_s() + _LOSS_SHOWN_S
            self._report("running", loss if lost_h > 0 else "")
            heard = time.monotonic()
            while not self._stopping.is_set():
                try:
                    frame = socket.recv(timeout=0.2, decode=False)
                except TimeoutError:
                    if time.monotonic() - heard >= self._stall_s:
                        raise
                else:
                    self._take(frame)
                    heard = time.monotonic()

    def _take(self, frame: bytes) -> None:
        self._frames += 1
        self._is_linked = True
        try:
            item, time_us, _ = self._jetstream.decode(frame)
        except Malformed:
            self._buffer.drop("malformed")
            return
        if self._clocks.is_future(time_us / _US):
            # As a position, its time would skip everything up to then.
            self._buffer.drop("future")
            return
        self._newest_us = max(self._newest_us, time_us)
        if isinstance(item, Post) and item.id in self._recent:
            item = Dropped("duplicate")
        if isinstance(item, Post):
            self._keep(item)
        elif isinstance(item, Deleted):
            self._buffer.delete(item.id, self._newest_us)
        elif isinstance(item, Dropped) and time_us > self._counted_until_us:
            self._buffer.drop(item.reason, time_us // (3600 * _US), self._newest_us)

    def _keep(self, post: Post) -> None:
        self._recent[post.id] = None
        self._kept += 1
        if self._is_linked:
            self._profiles.want(post.author or "")
        self._buffer.put(post, self._newest_us)


def _connect(host: str, cursor: int) -> ClientConnection:
    query = {"wantedCollections": (POST, REPOST)} | ({"cursor": (str(cursor),)} if cursor else {})
    # No pings: an answer would wait behind unread frames, and a full buffer would pass for a dead host.
    return connect(
        f"{host}/subscribe?{urlencode(query, doseq=True)}",
        ssl=tls_context() if host.startswith("wss:") else None,
        compression=None,
        ping_interval=None,
        close_timeout=0.2,
        max_size=_MAX_FRAME_BYTES,
        max_queue=64,
        logger=_quiet,
    )


def _cause(host: str, error: Exception) -> str:
    if isinstance(error, InvalidStatus):
        return f"{host} answered with HTTP status {error.response.status_code}"
    if isinstance(error, ConnectionClosed):
        return f"{host} closed the stream"
    if isinstance(error, TimeoutError):
        return f"{host} went silent"
    if isinstance(error, Malformed):
        return f"{host} sent something that is no frame of Jetstream"
    return f"Cannot reach {host} ({getattr(error, 'strerror', None) or type(error).__name__})"


def addresses(settings: Settings) -> tuple[tuple[str, ...], str | None]:
    """The stream's hosts and the profile service. Someone who names their own stream gets no default service."""
    named = [url for url in (settings.bluesky_url or "").split(",") if url.strip()]
    hosts = tuple(address(url, "TICKERSTORM_BLUESKY_URL", "ws", "wss") for url in named)
    if settings.bluesky_api_url:
        return hosts or HOSTS, address(settings.bluesky_api_url, "TICKERSTORM_BLUESKY_API_URL", "http", "https")
    return (hosts, None) if hosts else (HOSTS, API)
