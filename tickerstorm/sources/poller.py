"""What every source does that asks a service again and again: give each post once, and say what has been heard."""

import logging
import time
from abc import abstractmethod
from collections.abc import Sequence
from datetime import UTC

import msgspec
from msgspec.structs import replace

from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.records import NEWS, Post
from tickerstorm.retries import pause_s
from tickerstorm.settings import Settings
from tickerstorm.sources.buffer import Buffer
from tickerstorm.sources.catalogue import is_busiest
from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.formats.items import checked
from tickerstorm.sources.listings import HOUR_S, Listings
from tickerstorm.sources.live import LiveSource
from tickerstorm.sources.losses import LossWatch
from tickerstorm.sources.notes import CommittedNotes
from tickerstorm.sources.seen import SeenPosts
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

MAX_PAUSE_S = 15 * 60
"""The pause doubles with each failure in a row, up to this."""


class Unavailable(TickerstormError):
    """The service cannot be read for now. The message is shown in `status`, so it must hold no secret."""

    def __init__(self, message: str, retry_after_s: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class Poller(LiveSource):
    """Its position numbers the posts that it has given."""

    interval_s: float | None = None
    """The pause between two polls, if not the setting `feed_interval_s`."""
    min_interval_s = 0.0
    """What the service allows, whatever the settings say."""
    is_outlet = False
    """Whether its posts are trusted news, each with its headline on the first line, so that one can alert."""

    def __init__(self, settings: Settings, notebook: Notebook, clock: Clock = time.time) -> None:
        super().__init__(Buffer(), clock)
        self.settings = settings
        self._notes = CommittedNotes(notebook, f"seen:{self.name}"), CommittedNotes(notebook, f"lists:{self.name}")
        self._seen, self._listings = SeenPosts(self._notes[0]), Listings(self._notes[1])
        self._losses = LossWatch(notebook, self.name, self._stopping)
        self._hears_the_past = is_busiest(self.name, settings)
        self._restored = False
        self._number = self._given = self._failures = 0

    def start(self, position: str | None) -> None:
        self._number = int(position) if position and position.isdecimal() else 0
        for notes in self._notes:
            notes.start(self._number)
        self._reader.start()

    def committed(self, position: str) -> None:
        self._losses.committed()
        for notes in self._notes:
            notes.committed(int(position))

    def close(self) -> None:
        super().close()
        for notes in self._notes:
            notes.close()

    @abstractmethod
    def _ask(self) -> str:
        """Polls the service and gives its posts. Returns a warning, if part of it could not be read."""

    @property
    def _interval_s(self) -> float:
        return max(self.interval_s or self.settings.feed_interval_s, self.min_interval_s)

    def _interrupt(self) -> None:
        """A request cannot be interrupted, and its thread does not delay an exit."""

    def _figures(self) -> dict[str, float]:
        return {"new_posts": self._given}

    def _read(self) -> None:
        if not self._restored:
            try:
                self._seen.load()
                self._listings.load()
                self._losses.start()
            except StoreUnavailable:
                detail = f"The source {self.name} waits for the store, which knows what was read before."
                self._rest("reconnecting", detail, 1)
                return
            self._restored = True
        if self._losses.noticed.is_set():
            self._losses.noticed.clear()
            log.info("The store has lost data, so %s gives again what its service still lists.", self.name)
            self._begin_anew()
        self._poll_once()

    def _begin_anew(self) -> None:
        self._seen.clear()
        self._listings.clear()
        self._buffer.forget_marks()

    def _poll_once(self) -> None:
        try:
            warning = self._ask()
        except Exception as error:
            self._failures += 1
            interval_s = self._interval_s
            asked_s = error.retry_after_s if isinstance(error, Unavailable) else 0
            wait_s = max(self.min_interval_s, pause_s(self._failures, interval_s, MAX_PAUSE_S, asked_s))
            self._rest("reconnecting", f"{self._cause(error)} Trying again in {wait_s:.0f} s.", wait_s)
        else:
            self._failures = 0
            allowed_at = self._clocks.elapsed_s() + self.min_interval_s
            lost = self._losses.noticed.is_set
            self._rest("running", warning, self._interval_s, lambda: lost() and self._clocks.elapsed_s() >= allowed_at)

    def _cause(self, error: Exception) -> str:
        if isinstance(error, TickerstormError):
            return str(error)
        # Another library's message may hold an address with a key in it, so only the type and the place are told.
        place = error.__traceback__
        while place and place.tb_next and place.tb_frame.f_code.co_name != "fetch":
            place = place.tb_next
        where = f" at {place.tb_frame.f_code.co_filename}, line {place.tb_lineno}" if place else ""
        return f"The source {self.name} raised {type(error).__name__}{where}."

    def _heard(self, past: bool = True) -> None:
        """Marks this hour as quiet and not an outage, and those that the noted lists reach back over."""
        now = self._clock()
        self._buffer.mark([int(now // HOUR_S), *(self._listings.hours(now) if past and self._hears_the_past else ())])
        self._seen.forget_old(self._number, now)

    def _was_given(self, post: Post, traits: Sequence[str] = ()) -> bool:
        return self._seen.has(f"{self.name}:{post.id}", traits)

    def _give(self, post: Post, fresh: bool, traits: Sequence[str] = ()) -> None:
        """Passes a post on, unless it was given before."""
        try:
            post = self._completed(post)
        except (ValueError, TypeError, OverflowError) as error:
            self._refuse(str(getattr(post, "id", "")), str(error))
            return
        # A post that is dated ahead stays unseen, and is taken when its time comes.
        if self._clocks.is_future(post.created_at.timestamp()):
            return
        if post_id := self._seen.add(post.id, traits, self._number, self._clock()):
            self._number += 1
            self._given += 1
            self._buffer.put(replace(post, id=post_id, fresh=fresh), self._number)

    def _refuse(self, item_id: str, reason: str) -> None:
        """Counts an item as malformed, once."""
        if self._seen.add(f"malformed:{item_id}", (), self._number, self._clock()):
            log.warning("The source %s gave a post that cannot be used: %s.", self.name, reason)
            self._number += 1
            self._buffer.drop("malformed", position=self._number)

    def _completed(self, post: Post) -> Post:
        # A record checks its fields' types only when it is decoded, and on Storm that would fail the whole batch.
        post = msgspec.json.decode(msgspec.json.encode(post), type=Post)
        if post.created_at.tzinfo is None:
            raise ValueError("its created_at has no time zone")
        if post.impact is not None and not 0 <= post.impact <= 1:
            raise ValueError("its impact is not from 0 to 1")
        prefix = f"{self.name}:"
        return checked(
            replace(
                post,
                # Two sources that both count from 1 must not pass for each other's duplicates.
                id=post.id and prefix + post.id,
                original_id=post.original_id and prefix + post.original_id,
                created_at=post.created_at.astimezone(UTC),
                author=post.author or (self.name if self.is_outlet else None),
                network=post.network if post.network != "plain" else NEWS if self.is_outlet else self.name,
            )
        )
