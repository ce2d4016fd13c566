"""Gathers a source's items into a batch."""

from collections import Counter

from tickerstorm.records import Batch, Post
from tickerstorm.sources.base import MAX_BATCH_CHARS
from tickerstorm.sources.formats.items import Alive, Deleted, Item


class BatchBuilder:
    """One batch in the making."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._posts: list[Post] = []
        self._deleted: list[str] = []
        self._dropped: Counter[str] = Counter()
        self._hours: set[int] = set()
        self._chars = 0

    def __bool__(self) -> bool:
        return bool(self._posts or self._deleted or self._dropped or self._hours)

    @property
    def full(self) -> bool:
        return len(self._posts) >= self._limit or len(self._deleted) >= self._limit or self._chars >= MAX_BATCH_CHARS

    def add(self, item: Item) -> None:
        if isinstance(item, Post):
            self._posts.append(item)
            self._chars += len(item.text)
        elif isinstance(item, Deleted):
            self._deleted.append(item.id)
        elif isinstance(item, Alive):
            self._hours.update(item.hours)
        else:
            self._dropped[item.reason] += 1
            if item.at:
                self._hours.add(int(item.at.timestamp()) // 3600)

    def batch(self, position: str | None) -> Batch:
        return Batch(self._posts, self._deleted, dict(self._dropped), sorted(self._hours), position)
