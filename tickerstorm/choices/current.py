"""A running engine's view of the choices."""

import logging
import threading
import time

import msgspec

from tickerstorm.choices import stored
from tickerstorm.choices.merged import Choices, merged
from tickerstorm.errors import StoreDamaged, StoreUnavailable
from tickerstorm.settings import Settings
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

READ_EVERY_S = 1.0


class CurrentChoices:
    """Merges its own settings with the store's choices, and gives an emptied store back those that it knew."""

    def __init__(self, settings: Settings, notebook: Notebook) -> None:
        self._settings, self._notebook = settings, notebook
        self._fixed = stored.fixed_by(settings)
        self._chosen = stored.Chosen()
        self._choices = merged(settings, self._fixed, self._chosen)
        self._note: str | None = None
        self._next_at: float | None = None
        self._announced = False
        self._lock = threading.Lock()

    def get(self) -> Choices:
        """The very same object, while nothing has changed or the store is away."""
        due = self._next_at is None or time.monotonic() >= self._next_at
        # Until the store has been read once there is nothing to go on with, so every call waits for it.
        if due and self._lock.acquire(blocking=self._next_at is None):
            try:
                self._read()
                self._next_at = time.monotonic() + READ_EVERY_S
            except StoreUnavailable:
                self._next_at = self._next_at and time.monotonic() + READ_EVERY_S
            finally:
                self._lock.release()
        return self._choices

    def announce(self) -> None:
        """Notes in the store what this engine's settings fix, so that the page and the commands can show it."""
        if not self._announced or stored.FIXED not in self._notebook.notes(stored.BOOK):
            self._notebook.write_notes(stored.BOOK, {stored.FIXED: msgspec.json.encode(self._fixed).decode()})
            self._announced = True

    def _read(self) -> None:
        note = self._notebook.notes(stored.BOOK).get(stored.CHOSEN)
        if note == self._note:
            return
        try:
            chosen = stored.chosen_in(note)
        except StoreDamaged as error:
            log.error("The stored choices cannot be read, so those from before hold. %s", error)
            chosen = self._chosen
        if self._chosen.id and chosen.id != self._chosen.id:
            chosen = stored.change(self._notebook, lambda now: now.take_back(self._chosen))
            note = msgspec.json.encode(chosen).decode()
        if chosen != self._chosen:
            self._choices = merged(self._settings, self._fixed, chosen)
        self._note, self._chosen = note, chosen
