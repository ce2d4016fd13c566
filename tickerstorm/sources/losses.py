"""Notices that the store has lost what a source gave it, as when Redis is emptied or fails over."""

import logging
import threading

from tickerstorm.errors import TickerstormError
from tickerstorm.state.notebook import Notebook

log = logging.getLogger(__name__)

BOOK = "commits"
LOOK_S = 1.0


class LossWatch:
    """Keeps a count in the store that rises after commits. If it is ever found lower, the store has lost some."""

    def __init__(self, notebook: Notebook, source: str, stopping: threading.Event) -> None:
        self._notebook, self._source, self._stopping = notebook, source, stopping
        self._written = 0
        self._has_commits = False
        self.noticed = threading.Event()

    def start(self) -> None:
        """May raise `StoreUnavailable`."""
        self._look()
        threading.Thread(target=self._watch, name=f"{self._source}-losses", daemon=True).start()

    def committed(self) -> None:
        self._has_commits = True

    def _watch(self) -> None:
        while not self._stopping.wait(LOOK_S):
            try:
                self._look()
            except TickerstormError as error:
                log.debug("The watch on the notes of %s waits for the store: %s", self._source, error)

    def _look(self) -> None:
        note = self._notebook.notes(BOOK).get(self._source, "")
        stored = int(note) if note.isdecimal() else 0
        if stored < self._written or not self._written or self._has_commits:
            self._has_commits = False
            self._notebook.write_notes(BOOK, {self._source: str(stored + 1)})
            if stored < self._written:
                self.noticed.set()
            self._written = stored + 1
