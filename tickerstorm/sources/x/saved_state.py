"""What the X source must not forget in a restart: its spending, its back-off, and posts not yet committed."""

import logging
import threading
from collections import deque
from collections.abc import Mapping
from typing import TypeVar

import msgspec

from tickerstorm.errors import StoreUnavailable
from tickerstorm.records import Post
from tickerstorm.sources.notes import NoteWriter
from tickerstorm.sources.x.backoff import Backoff
from tickerstorm.sources.x.budget import Spending
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

BOOK = "x"
_POST, _PAID = "post:", "paid:"

T = TypeVar("T")


class SavedState:
    """Writes in the background, since X cuts off a reader that waits for a slow store."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._writer = NoteWriter(notebook, BOOK)
        self._lock = threading.Lock()
        self._spooled: deque[int] = deque()

    def open(self, committed: int) -> tuple[Spending, Backoff, list[tuple[int, Post]]]:
        """What was saved, with the spooled posts after `committed` in order. May raise `StoreUnavailable`."""
        notes = self._notebook.notes(BOOK)
        numbers = sorted(int(key.removeprefix(_POST)) for key in notes if key.startswith(_POST))
        self._spooled.extend(numbers)
        self.release(committed)
        self._writer.start()
        posts = [(number, _read(notes, f"{_POST}{number}", Post)) for number in numbers if number > committed]
        return (
            _read(notes, "spending", Spending) or Spending(),
            _read(notes, "backoff", Backoff) or Backoff(),
            [(number, post) for number, post in posts if post],
        )

    def spending(self) -> Spending:
        """The spending in the store now, or none while the store is away."""
        try:
            return _read(self._notebook.notes(BOOK), "spending", Spending) or Spending()
        except StoreUnavailable:
            return Spending()

    def paid(self) -> dict[str, int]:
        """The day on which each post and user was paid for. May raise `StoreUnavailable`."""
        notes = self._notebook.notes(BOOK).items()
        return {key.removeprefix(_PAID): int(day) for key, day in notes if key.startswith(_PAID) and day.isdecimal()}

    def save_paid(self, changes: Mapping[str, int | None]) -> None:
        self._writer.change({_PAID + key: None if day is None else str(day) for key, day in changes.items()})

    def save(self, record: Spending | Backoff) -> None:
        self._writer.change({type(record).__name__.lower(): _written(record)})

    def spool(self, number: int, post: Post, spending: Spending) -> None:
        """Saves a post in the same write as its cost, so that a kill never leaves one without the other."""
        with self._lock:
            self._spooled.append(number)
            self._writer.change({"spending": _written(spending), f"{_POST}{number}": _written(post)})

    def release(self, committed: int) -> None:
        """Forgets the spooled posts up to and including this number."""
        with self._lock:
            while self._spooled and self._spooled[0] <= committed:
                self._writer.change({f"{_POST}{self._spooled.popleft()}": None})

    def flush(self, timeout_s: float) -> None:
        self._writer.flush(timeout_s)

    def close(self) -> None:
        if not self._writer.close():
            log.warning("The store did not take the last of X's posts and spending, so they may be lost.")


def _written(record: object) -> str:
    return msgspec.json.encode(record).decode()


def _read(notes: dict[str, str], key: str, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(notes[key], type=kind) if key in notes else None
    except msgspec.DecodeError as error:
        log.warning("Ignoring the store's note %r about X, which is damaged: %s", key, error)
        return None
