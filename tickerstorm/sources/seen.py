"""Which posts a polled source has already given, through restarts."""

import hashlib
import threading
from collections import deque

from tickerstorm.sources.notes import NoteWriter
from tickerstorm.state.notebook import Notebook

REMEMBERED_DAYS = 14
"""How long an id is kept after the source last showed it."""

DAY_S = 24 * 3600


class SeenPosts:
    """An id reaches the notebook only once its post is committed, so a post that a kill loses is fetched again."""

    def __init__(self, notebook: Notebook, source: str) -> None:
        self._notebook, self._book = notebook, f"seen:{source}"
        self._writer = NoteWriter(notebook, self._book)
        self._lock = threading.Lock()
        self._last_shown: dict[str, int] = {}
        """The day, by the id's digest."""
        self._uncommitted: deque[tuple[int, str, int]] = deque()
        self._forget_at = 0.0

    def open(self, now: float) -> None:
        """May raise `StoreUnavailable`."""
        notes = self._notebook.notes(self._book)
        self._last_shown = {key: int(day) if day.isdecimal() else 0 for key, day in notes.items()}
        # After a long stop every id is old, so the source first gets an hour to show which are still current.
        self._forget_at = now + 3600
        self._writer.start()

    def __contains__(self, post_id: str) -> bool:
        return _digest(post_id) in self._last_shown

    def add(self, post_id: str, number: int, now: float) -> bool:
        """Whether the id is new. If so, `number` is the position at which its post will be committed."""
        key, day = _digest(post_id), int(now // DAY_S)
        with self._lock:
            before = self._last_shown.get(key)
            self._last_shown[key] = day
            if before is None:
                self._uncommitted.append((number, key, day))
            elif before != day and self._uncommitted:
                self._uncommitted.append((self._uncommitted[-1][0], key, day))
            elif before != day:
                self._writer.change({key: str(day)})
        return before is None

    def committed(self, number: int) -> None:
        with self._lock:
            notes = {}
            while self._uncommitted and self._uncommitted[0][0] <= number:
                _, key, day = self._uncommitted.popleft()
                notes[key] = str(day)
            self._writer.change(notes)

    def forget_old(self, now: float) -> None:
        if now < self._forget_at:
            return
        self._forget_at = now + DAY_S
        with self._lock:
            old = [key for key, day in self._last_shown.items() if day < now // DAY_S - REMEMBERED_DAYS]
            for key in old:
                del self._last_shown[key]
            self._writer.change(dict.fromkeys(old))

    def close(self) -> None:
        self._writer.close()


def _digest(post_id: str) -> str:
    return hashlib.blake2b(post_id.encode(errors="replace"), digest_size=9).hexdigest()
