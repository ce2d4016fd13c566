"""Writes to the shards of a store for as long as one stage of its migration lasts."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tickerstorm.errors import StoreUnavailable
from tickerstorm.state.keys import shard_of
from tickerstorm.state.records import Commit, Fence, JournalEntry, Write
from tickerstorm.store.interfaces import RawStore

MAX_WRITES = 100_000
MAX_ATTEMPTS = 1000


class Overtaken(Exception):
    """Another process has ended the stage."""


class Stage:
    def __init__(self, store: RawStore, field: tuple[str, str]) -> None:
        """The stage lasts while the header has this field with this value."""
        self._store = store
        self._field = field
        self._epoch = store.header_fields().get("epoch", "")

    def is_on(self) -> bool:
        return self._field in self._store.header_fields().items()

    def write(self, writes: Sequence[Write]) -> None:
        shards: dict[int, list[Write]] = defaultdict(list)
        for write in writes:
            shards[shard_of(write.company)].append(write)
        size = min(self._store.writes_per_commit, MAX_WRITES)
        for shard, own in shards.items():
            for start in range(0, len(own), size):
                self.commit(shard, writes=own[start : start + size])

    def commit(self, shard: int, **parts: Any) -> None:
        """The fence is read before the header, so nothing is written once a writer may have begun."""
        for _ in range(MAX_ATTEMPTS):
            after = self._store.fences([shard], self._epoch)[shard]
            if not self.is_on():
                raise Overtaken
            fence = Fence(after.offset + 1, secrets.token_hex(4), after.epoch or self._epoch, after.revision)
            if not self._store.commit(
                [Commit(shard, self._epoch, after, JournalEntry(fence, {}), announced=False, **parts)]
            ):
                return
        raise StoreUnavailable(
            f"Another process is migrating the store at {self._store.address}: try again when it is done."
        )
