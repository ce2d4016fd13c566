"""A notebook, a clock and a reader for testing a live source alone."""

import time
from collections import Counter

from tests.support import eventually
from tickerstorm.choices import stored
from tickerstorm.errors import StoreUnavailable


class MemoryNotebook:
    def __init__(self):
        self.books = {}
        self.away = False

    def notes(self, book):
        if self.away:
            raise StoreUnavailable("The store is away.")
        return dict(self.books.get(book, {}))

    def write_notes(self, book, notes, drop=()):
        kept = self.notes(book) | dict(notes)
        self.books[book] = {key: text for key, text in kept.items() if key not in drop}

    def swap_note(self, book, name, old, new):
        if swapped := self.notes(book).get(name) == old:
            self.write_notes(book, {name: new})
        return swapped


class Clock:
    """Stands still until it is moved."""

    def __init__(self, now=None):
        self.now = float(now or int(time.time()))

    def __call__(self):
        return self.now


class Reader:
    """Polls a source, and adds up its batches."""

    def __init__(self, source):
        self.source = source
        self.posts, self.deleted, self.dropped, self.hours, self.position = [], [], Counter(), set(), None

    @property
    def texts(self):
        return [post.text for post in self.posts]

    @property
    def figures(self):
        return self.source.health().figures

    def until(self, check):
        eventually(lambda: self._poll() or check())
        return self

    def read(self, count):
        """The posts so far, once there are this many."""
        return self.until(lambda: len(self.posts) >= count).posts

    def state(self, state):
        """Waits for a state, and gives its detail."""
        return eventually(lambda: (health := self.source.health()).state == state and health).detail

    def tick_until(self, clock, check, step_s=60):
        """Moves the clock on, a poll at a time, until something is true."""

        def ticked():
            if not (done := check()):
                clock.now += step_s
                time.sleep(0.1)
            return done

        return self.until(ticked)

    def commit(self):
        self._poll()
        self.source.committed(self.position or "0")
        return self

    def _poll(self):
        while batch := self.source.poll(500, 0):
            self.posts += batch.posts
            self.deleted += batch.deleted
            self.dropped.update(batch.dropped)
            self.hours.update(batch.hours)
            self.position = batch.position or self.position


def stays(check, seconds=0.2):
    """Whether something holds for a while. A slow machine can only make this easier."""
    time.sleep(seconds)
    return check()


def watch(notebook, *ids):
    """Replaces the store's watchlist."""
    stored.change(notebook, lambda chosen: setattr(chosen, "watchlist", {each: each for each in ids}))
