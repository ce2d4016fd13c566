"""The bounded queue between a live source's reading thread and whoever polls it."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from tickerstorm.records import Batch, Post
from tickerstorm.sources.base import MAX_BATCH_CHARS

MAX_DELETIONS = 1000
"""Deletions in one stretch of the stream. A batch takes no further stretch once it holds this many."""

LINGER_S = 0.5
"""How long counts and deletions wait for a post to travel with, since each batch costs a commit."""

_RECHECK_S = 0.02


@dataclass(slots=True)
class _Stretch:
    """A run of inputs that were left out, and the post that ends it."""

    post: Post | None = None
    dropped: Counter[str] = field(default_factory=Counter)
    hours: set[int] = field(default_factory=set)
    deleted: list[str] = field(default_factory=list)
    position: int | None = None
    since: float = field(default_factory=time.monotonic)

    @property
    def chars(self) -> int:
        return len(self.post.text) if self.post else 0


class Buffer:
    """Keeps inputs in order, so that a batch's position never passes a post that is still waiting.

    The writer blocks while it is full. `ready` is asked about the next post and its seconds in the buffer, and may
    hold it back.
    """

    def __init__(
        self,
        capacity: int = 10_000,
        max_chars: int = 10 * MAX_BATCH_CHARS,
        ready: Callable[[Post, float], bool] = lambda post, waited_s: True,
    ) -> None:
        self._capacity, self._max_chars, self._ready = capacity, max_chars, ready
        self._changed = threading.Condition()
        self._waiting: deque[_Stretch] = deque()
        self._open: _Stretch | None = None
        self._chars = 0
        self._marked: set[int] = set()
        self._closed = False

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, post: Post, position: int | None) -> None:
        with self._changed:
            stretch = self._extend(position)
            stretch.post, stretch.since = post, time.monotonic()
            self._seal(stretch)

    def delete(self, post_id: str, position: int | None = None) -> None:
        with self._changed:
            stretch = self._extend(position)
            stretch.deleted.append(post_id)
            if len(stretch.deleted) >= MAX_DELETIONS:
                self._seal(stretch)

    def drop(self, reason: str, hour: int | None = None, position: int | None = None) -> None:
        with self._changed:
            stretch = self._extend(position)
            stretch.dropped[reason] += 1
            if hour is not None:
                stretch.hours.add(hour)

    def mark(self, hours: Iterable[int]) -> None:
        """Says, once for each hour, that the source has heard what there was. It travels with the next post."""
        with self._changed:
            if new := set(hours) - self._marked:
                self._marked |= new
                self._extend(None).hours.update(new)

    def forget_marks(self) -> None:
        with self._changed:
            self._marked.clear()

    @property
    def is_drained(self) -> bool:
        with self._changed:
            return not self._waiting and self._open is None

    def take(self, limit: int, wait_s: float) -> Batch | None:
        deadline = time.monotonic() + wait_s
        with self._changed:
            while not (taken := self._take_ready(limit)):
                left_s = deadline - time.monotonic()
                if left_s <= 0 or self._closed:
                    return None
                self._changed.wait(min(left_s, _RECHECK_S if self._waiting else LINGER_S / 5))
            self._changed.notify_all()
        return _joined(taken)

    def close(self) -> None:
        """Frees a blocked writer or reader."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _extend(self, position: int | None) -> _Stretch:
        if self._open is None:
            self._open = _Stretch()
        if position is not None:
            self._open.position = position
        return self._open

    def _seal(self, stretch: _Stretch) -> None:
        self._waiting.append(stretch)
        self._open = None
        self._chars += stretch.chars
        self._changed.notify_all()
        while not self._closed and (len(self._waiting) >= self._capacity or self._chars >= self._max_chars):
            self._changed.wait()

    def _take_ready(self, limit: int) -> list[_Stretch]:
        taken: list[_Stretch] = []
        chars = deletions = 0
        now = time.monotonic()
        while self._waiting and len(taken) < limit and deletions < MAX_DELETIONS:
            head = self._waiting[0]
            if taken and chars + head.chars > MAX_BATCH_CHARS:
                break
            if head.post and not self._ready(head.post, now - head.since):
                break
            taken.append(self._waiting.popleft())
            chars += head.chars
            deletions += len(head.deleted)
        self._chars -= chars
        if self._open and not self._waiting and (taken or now - self._open.since >= LINGER_S):
            taken.append(self._open)
            self._open = None
        return taken


def _joined(stretches: list[_Stretch]) -> Batch:
    dropped: Counter[str] = Counter()
    for stretch in stretches:
        dropped.update(stretch.dropped)
    return Batch(
        posts=[stretch.post for stretch in stretches if stretch.post],
        deleted=[post_id for stretch in stretches for post_id in stretch.deleted],
        dropped=dict(dropped),
        hours=sorted({hour for stretch in stretches for hour in stretch.hours}),
        position=next((str(stretch.position) for stretch in reversed(stretches) if stretch.position is not None), None),
    )
