"""What the X source must not forget in a restart: its spending, its back-off, and posts not yet committed."""

import logging
import threading
from collections import deque
from typing import TypeVar

import msgspec

from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.records import Post
from tickerstorm.sources.base import Notebook
from tickerstorm.sources.x.backoff import Backoff
from tickerstorm.sources.x.budget import Spending

log = logging.getLogger(__name__)

BOOK = "x"
_POST = "post:"
_RETRY_S = 0.5

T = TypeVar("T")


class Ledger:
    """Writes to the notebook from a thread of its own, since X cuts off a reader that waits for a slow store.

    Changes go out as soon as the store takes them, and collect in memory while it is away.
    """

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._changed = threading.Condition()
        self._pending: dict[str, str | None] = {}
        self._writing = self._closed = False
        self._spooled: deque[int] = deque()
        self._writer = threading.Thread(target=self._write, name="x-ledger", daemon=True)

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

    def save(self, record: Spending | Backoff) -> None:
        self._note(type(record).__name__.lower(), record)

    def spool(self, number: int, post: Post, spending: Spending) -> None:
        """Saves a post in the same write as its cost, so that a kill never leaves one without the other."""
        with self._changed:
            self.save(spending)
            self._spooled.append(number)
            self._note(f"{_POST}{number}", post)

    def release(self, committed: int) -> None:
        """Forgets the spooled posts up to and including this number."""
        with self._changed:
            while self._spooled and self._spooled[0] <= committed:
                self._pending[f"{_POST}{self._spooled.popleft()}"] = None
            self._changed.notify_all()

    def flush(self, timeout_s: float) -> bool:
        """Whether everything so far reached the store in time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._pending and not self._writing, timeout_s)

    def close(self) -> None:
        if not self.flush(0.6):
            log.warning("The store did not take the last of X's posts and spending, so they may be lost.")
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _note(self, key: str, record: object) -> None:
        with self._changed:
            self._pending[key] = msgspec.json.encode(record).decode()
            self._changed.notify_all()

    def _write(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending or self._closed)
                if self._closed:
                    return
                changes, self._pending, self._writing = self._pending, {}, True
            notes = {key: text for key, text in changes.items() if text is not None}
            try:
                self._notebook.write_notes(BOOK, notes, drop=changes.keys() - notes.keys())
                changes = {}
            except TickerstormError as error:
                log.debug("X's ledger waits for the store: %s", error)
            with self._changed:
                self._pending, self._writing = changes | self._pending, False
                self._changed.notify_all()
                if changes:
                    self._changed.wait_for(lambda: self._closed, _RETRY_S)


def _read(notes: dict[str, str], key: str, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(notes[key], type=kind) if key in notes else None
    except msgspec.DecodeError as error:
        log.warning("Ignoring the store's note %r about X, which is damaged: %s", key, error)
        return None
