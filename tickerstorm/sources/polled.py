"""The base of a source that asks a service what it has, again and again."""

import logging
import time
from abc import abstractmethod
from collections.abc import Iterable
from datetime import UTC

import msgspec
from msgspec.structs import replace

from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.records import Post
from tickerstorm.settings import Settings
from tickerstorm.sources.buffer import Buffer
from tickerstorm.sources.formats.items import checked
from tickerstorm.sources.live import FUTURE_S, Clock, LiveSource
from tickerstorm.sources.seen import SeenPosts
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

MAX_PAUSE_S = 15 * 60
"""The pause doubles with each failure in a row, up to this."""

MAX_WAIT_S = 24 * 3600
"""The most of a service's `Retry-After` that is honoured, so that one odd answer cannot end a source for good."""


class Unavailable(TickerstormError):
    """The service cannot be read for now. The message is shown in `status`, so it must hold no secret."""

    def __init__(self, message: str, retry_after_s: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


def pause_s(interval_s: float, failures: int, retry_after_s: float = 0.0) -> float:
    """How long to leave a service alone after this many failures in a row."""
    doubled = min(interval_s * 2 ** min(failures - 1, 20), MAX_PAUSE_S)
    return max(interval_s, doubled, min(retry_after_s, MAX_WAIT_S))


class PolledSource(LiveSource):
    """A subclass sets `name` and writes `fetch`. Its position numbers the posts that it has given."""

    interval_s: float | None = None
    """The pause between two calls of `fetch`, if not the setting `feed_interval_s`."""

    def __init__(self, settings: Settings, notebook: Notebook, clock: Clock = time.time) -> None:
        super().__init__(Buffer(), clock)
        self.settings = settings
        self._seen = SeenPosts(notebook, self.name)
        self._restored = False
        self._number = self._given = self._failures = 0

    @abstractmethod
    def fetch(self) -> Iterable[Post]:
        """What the service has now. A post whose id was given before is skipped, also after a restart.

        It runs in the source's own thread, so it may block. After an exception it is called again later.
        """

    def start(self, position: str | None) -> None:
        self._number = int(position) if position and position.isdecimal() else 0
        self._reader.start()

    def committed(self, position: str) -> None:
        self._seen.committed(int(position))

    def close(self) -> None:
        super().close()
        self._seen.close()

    def _interrupt(self) -> None:
        """A `fetch` cannot be interrupted, and its thread does not delay an exit."""

    def _figures(self) -> dict[str, float]:
        return {"new_posts": self._given}

    def _read(self) -> None:
        if not self._restored:
            try:
                self._seen.open(self._clock())
            except StoreUnavailable:
                detail = f"The source {self.name} waits for the store, which knows what was read before."
                self._rest("reconnecting", detail, self._clock() + 1)
                return
            self._restored = True
        self._poll_once()

    def _poll_once(self) -> None:
        interval_s = self.interval_s or self.settings.feed_interval_s
        try:
            for post in self.fetch():
                if self._stopping.is_set():
                    return
                self._give(post)
        except Exception as error:
            self._failures += 1
            wait_s = pause_s(interval_s, self._failures, error.retry_after_s if isinstance(error, Unavailable) else 0)
            self._rest("reconnecting", f"{self._cause(error)} Trying again in {wait_s:.0f} s.", self._clock() + wait_s)
        else:
            self._failures = 0
            self._heard()
            self._rest("running", "", self._clock() + interval_s)

    def _cause(self, error: Exception) -> str:
        if isinstance(error, TickerstormError):
            return str(error)
        # Another library's message may hold an address with a key in it, so only the type and the place are told.
        place = error.__traceback__
        while place and place.tb_next and place.tb_frame.f_code.co_name != "fetch":
            place = place.tb_next
        where = f" at {place.tb_frame.f_code.co_filename}, line {place.tb_lineno}" if place else ""
        return f"The source {self.name} raised {type(error).__name__}{where}."

    def _heard(self) -> None:
        """Notes that the service answers, so that an hour without posts is quiet and not an outage."""
        now = self._clock()
        self._buffer.mark(int(now // 3600))
        self._seen.forget_old(now)

    def _give(self, post: Post) -> None:
        now = self._clock()
        try:
            post = self._completed(post)
        except (ValueError, TypeError, OverflowError) as error:
            if self._seen.add(f"malformed:{getattr(post, 'id', '')}", self._number + 1, now):
                log.warning("The source %s gave a post that cannot be used: %s.", self.name, error)
                self._number += 1
                self._buffer.drop("malformed", position=self._number)
            return
        # A post that is dated ahead stays unseen, and is taken when its time comes.
        if post.created_at.timestamp() <= now + FUTURE_S and self._seen.add(post.id, self._number + 1, now):
            self._number += 1
            self._given += 1
            self._buffer.put(post, self._number)

    def _completed(self, post: Post) -> Post:
        # A record checks its fields' types only when it is decoded, and on Storm that would fail the whole batch.
        post = msgspec.json.decode(msgspec.json.encode(post), type=Post)
        if post.created_at.tzinfo is None:
            raise ValueError("its created_at has no time zone")
        prefix = f"{self.name}:"
        return checked(
            replace(
                post,
                # Two sources that both count from 1 must not pass for each other's duplicates.
                id=post.id and prefix + post.id,
                original_id=post.original_id and prefix + post.original_id,
                created_at=post.created_at.astimezone(UTC),
                network=self.name if post.network == "plain" else post.network,
            )
        )

    def _was_given(self, post: Post) -> bool:
        return f"{self.name}:{post.id}" in self._seen
