"""Which posts a polled source has already given, through restarts."""

import hashlib
from collections.abc import Sequence

from tickerstorm.sources.notes import CommittedNotes

REMEMBERED_DAYS = 14
"""How long a post is remembered after the source last showed it."""

MAX_TRAITS = 16
DAY_S = 24 * 3600

_SETTLE_S = 3600


class SeenPosts:
    """Knows a post by its id or, where ids change or are shared, by its traits: any one in common makes it the same.

    A note is named by the id's digest, and holds the day on which the post was last shown and then its traits.
    """

    def __init__(self, notes: CommittedNotes) -> None:
        self._notes = notes
        self._posts: dict[str, tuple[int, tuple[str, ...]]] = {}
        self._by_trait: dict[str, str] = {}
        self._looked_at = self._forget_at = 0.0

    def load(self) -> None:
        """May raise `StoreUnavailable`."""
        for key, note in self._notes.read().items():
            day, *traits = note.split(" ")
            self._remember(key, int(day) if day.isdecimal() else 0, tuple(traits))

    def clear(self) -> None:
        self._posts, self._by_trait = {}, {}

    def has(self, post_id: str, traits: Sequence[str] = ()) -> bool:
        return self._find(post_id, traits) is not None

    def add(self, post_id: str, traits: Sequence[str], last_number: int, now: float) -> str | None:
        """The id to give a new post, which must then get the next number. None for a known post."""
        known = self._find(post_id, traits)
        if known is None and digest(post_id) in self._posts:
            post_id = f"{post_id}-{digest(' '.join(traits))}"
        key, day = known or digest(post_id), int(now // DAY_S)
        day_before, before = self._posts.get(key, (None, ()))
        if day != day_before or not set(traits) <= set(before):
            self._drop(key)
            self._remember(key, day, kept := tuple(dict.fromkeys((*traits, *before)))[:MAX_TRAITS])
            self._notes.change({key: " ".join((str(day), *kept))}, last_number + (known is None))
        return None if known else post_id

    def forget_old(self, last_number: int, now: float) -> None:
        # After a stop, a sleep or a leap of the clock every post looks old, so the source first shows what it has.
        if abs(now - self._looked_at) > _SETTLE_S:
            self._forget_at = now + _SETTLE_S
        self._looked_at = now
        if now >= self._forget_at:
            self._forget_at = now + DAY_S
            old = [key for key, (day, _) in self._posts.items() if day < now // DAY_S - REMEMBERED_DAYS]
            for key in old:
                self._drop(key)
            self._notes.change(dict.fromkeys(old), last_number)

    def _find(self, post_id: str, traits: Sequence[str]) -> str | None:
        if key := next(filter(None, map(self._by_trait.get, traits)), None):
            return key
        # A note of format 2 has no traits, and its id is all there is to go by.
        key = digest(post_id)
        return key if key in self._posts and not (traits and self._posts[key][1]) else None

    def _remember(self, key: str, day: int, traits: tuple[str, ...]) -> None:
        self._posts[key] = day, traits
        self._by_trait.update(dict.fromkeys(traits, key))

    def _drop(self, key: str) -> None:
        for trait in self._posts.pop(key, (0, ()))[1]:
            if self._by_trait.get(trait) == key:
                del self._by_trait[trait]


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=9).hexdigest()
