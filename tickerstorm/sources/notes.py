"""Writes a source's notes to the store in the background."""

import logging
import threading
from collections import deque
from collections.abc import Mapping

from tickerstorm.errors import TickerstormError
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

_RETRY_S = 0.5


class NoteWriter:
    """Changes go out as soon as the store takes them, and collect in memory while it is away."""

    def __init__(self, notebook: Notebook, book: str) -> None:
        self._notebook, self._book = notebook, book
        self._changed = threading.Condition()
        self._pending: dict[str, str | None] = {}
        self._writing = self._closed = False

    def start(self) -> None:
        threading.Thread(target=self._write, name=f"{self._book}-notes", daemon=True).start()

    def change(self, notes: Mapping[str, str | None]) -> None:
        """Sets these notes, and removes those that are None, in one write."""
        with self._changed:
            self._pending.update(notes)
            self._changed.notify_all()

    def flush(self, timeout_s: float) -> bool:
        """Whether everything so far reached the store in time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._pending and not self._writing, timeout_s)

    def close(self) -> bool:
        """Whether the last changes reached the store."""
        flushed = self.flush(0.6)
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        return flushed

    def _write(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._pending or self._closed)
                if self._closed:
                    return
                changes, self._pending, self._writing = self._pending, {}, True
            notes = {key: text for key, text in changes.items() if text is not None}
            try:
                self._notebook.write_notes(self._book, notes, drop=changes.keys() - notes.keys())
                changes = {}
            except TickerstormError as error:
                log.debug("The notes about %s wait for the store: %s", self._book, error)
            with self._changed:
                self._pending, self._writing = changes | self._pending, False
                self._changed.notify_all()
                if changes:
                    self._changed.wait_for(lambda: self._closed, _RETRY_S)


class CommittedNotes:
    """Notes that reach the store only after the posts before them, so that what a kill loses is fetched again."""

    def __init__(self, notebook: Notebook, book: str) -> None:
        self._notebook, self._book = notebook, book
        self._writer = NoteWriter(notebook, book)
        self._lock = threading.Lock()
        self._held: deque[tuple[int, Mapping[str, str | None]]] = deque()
        self._committed = 0

    def read(self) -> dict[str, str]:
        """May raise `StoreUnavailable`."""
        return self._notebook.notes(self._book)

    def start(self, committed: int) -> None:
        self._committed = committed
        self._writer.start()

    def change(self, notes: Mapping[str, str | None], number: int) -> None:
        """Makes these changes once the post with this number is committed."""
        with self._lock:
            if number <= self._committed:
                self._writer.change(notes)
            else:
                self._held.append((number, notes))

    def committed(self, number: int) -> None:
        with self._lock:
            self._committed = number
            notes: dict[str, str | None] = {}
            while self._held and self._held[0][0] <= number:
                notes.update(self._held.popleft()[1])
            self._writer.change(notes)

    def close(self) -> None:
        self._writer.close()
