"""Reads every post on Bluesky, and keeps the few that name a company."""

import logging
import time
from urllib.parse import urlencode

from cachetools import FIFOCache
from msgspec.structs import replace
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import connect

from tickerstorm.companies import Linker, load_watchlist
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings
from tickerstorm.sources.bluesky.profiles import Profiles
from tickerstorm.sources.buffer import Buffer
from tickerstorm.sources.formats.items import Deleted, Dropped, Malformed
from tickerstorm.sources.formats.jetstream import POST, REPOST, Jetstream
from tickerstorm.sources.http import tls_context
from tickerstorm.sources.live import FUTURE_S, STEADY_S, Clock, LiveSource, address
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

HOSTS = tuple(f"wss://jetstream{n}.{coast}.bsky.network" for n in (2, 1) for coast in ("us-east", "us-west"))
"""These resume exactly at a time. The hosts without a number may start up to an hour earlier."""
API = "https://public.api.bsky.app"

HISTORY_H = 36
REMEMBERED_POSTS = 20_000
REWIND_S = 5
"""A connection resumes this much early, since frames are not quite in order and hosts' clocks differ."""

FOLLOWERS_WAIT_S = 1.5
"""The longest that a post waits in the buffer for its author's followers, while the stream is read on."""

_US = 10**6
_MAX_FRAME_BYTES = 16 * 2**20
_MAX_PAUSE_S = 30
_CATCHING_UP_S = 60
_GATHER_S = 1.0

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
        self._backfill_h, self._stall_s = settings.bluesky_backfill_h, stall_s
        self._linker = Linker(settings)
        self._watched = {company.id for company in load_watchlist(settings).values()}
        self._jetstream = Jetstream(self._is_wanted, REMEMBERED_POSTS)
        self._profiles = Profiles(api, clock)
        self._recent: FIFOCache[str, None] = FIFOCache(10_000)
        self._earliest_us = self._newest_us = self._counted_until_us = 0
        self._gather_until = 0.0
        self._frames = self._kept = self._connects = self._failures = 0

    def start(self, position: str | None) -> None:
        if position and position.isdecimal():
            self._newest_us = int(position)
            if (gap_h := (self._clock() - self._newest_us / _US) / 3600 - HISTORY_H) > 0:
                log.warning("Bluesky keeps %d hours, so %.1f hours since the last run are lost.", HISTORY_H, gap_h)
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

    def committed(self, position: str) -> None:
        """Nothing is held for a replay."""

    def _is_wanted(self, text: str) -> bool:
        if self._watched:
            return any(link.company in self._watched for link in self._linker.link(text))
        # The steps count unknown cashtags, so that `status` can show what the registry lacks.
        return bool(self._linker.link(text) or self._linker.unknown_cashtags(text))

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
        host, began = self._hosts[0], self._clock()
        frames_before = self._frames
        try:
            self._listen(host)
            return
        except InvalidStatus as error:
            cause = f"{host} answered with HTTP status {error.response.status_code}"
        except ConnectionClosed as error:
            cause = f"{host} closed the stream"
            if error.sent and error.sent.code == CloseCode.MESSAGE_TOO_BIG:
                # The same cursor would bring the same frame for ever.
                self._earliest_us = max(self._earliest_us, self._newest_us) + _US
                self._buffer.drop("malformed")
                cause = f"{host} sent a frame over {_MAX_FRAME_BYTES // 2**20} MB, so a second of posts is skipped"
        except TimeoutError:
            cause = f"{host} went silent"
        except (OSError, WebSocketException) as error:
            cause = f"Cannot reach {host} ({getattr(error, 'strerror', None) or type(error).__name__})"
        steady = self._frames > frames_before and self._clock() - began >= STEADY_S
        self._failures = 0 if steady else self._failures + 1
        self._hosts = (*self._hosts[1:], host)
        pause_s = min(0.25 * 2 ** min(self._failures // len(self._hosts), 10), _MAX_PAUSE_S)
        self._rest("reconnecting", f"{cause}. Trying {self._hosts[0]} in {pause_s:g} s.", self._clock() + pause_s)

    def _listen(self, host: str) -> None:
        cursor = max(self._newest_us - REWIND_S * _US, self._earliest_us)
        query = {"wantedCollections": (POST, REPOST)} | ({"cursor": (str(cursor),)} if cursor else {})
        self._counted_until_us = self._newest_us
        self._connects += 1
        # No pings: an answer would wait behind unread frames, and a full buffer would pass for a dead host.
        with connect(
            f"{host}/subscribe?{urlencode(query, doseq=True)}",
            ssl=tls_context() if host.startswith("wss:") else None,
            compression=None,
            ping_interval=None,
            close_timeout=0.2,
            max_size=_MAX_FRAME_BYTES,
            max_queue=64,
            logger=_quiet,
        ) as socket:
            self._report("running")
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
        try:
            item, time_us, _ = self._jetstream.decode(frame)
        except Malformed:
            self._buffer.drop("malformed")
            return
        if time_us > (self._clock() + FUTURE_S) * _US:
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
        if not self._linker.unknown_cashtags(post.text) or self._linker.link(post.text):
            self._profiles.want(post.author or "")
        self._buffer.put(post, self._newest_us)


def addresses(settings: Settings) -> tuple[tuple[str, ...], str | None]:
    """The stream's hosts and the profile service. Someone who names their own stream gets no default service."""
    named = [url for url in (settings.bluesky_url or "").split(",") if url.strip()]
    hosts = tuple(address(url, "TICKERSTORM_BLUESKY_URL", "ws", "wss") for url in named)
    if settings.bluesky_api_url:
        return hosts or HOSTS, address(settings.bluesky_api_url, "TICKERSTORM_BLUESKY_API_URL", "http", "https")
    return (hosts, None) if hosts else (HOSTS, API)
