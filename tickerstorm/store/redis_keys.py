"""The names of Redis's keys. The part in braces decides a key's slot on a Cluster."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from tickerstorm.state.keys import SHARDS, shard_of

T = TypeVar("T")

MAX_ITEMS_IN_A_STEP = 200
"""Redis serves nobody else during a step, so each is kept to a few milliseconds."""


class Keys:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._shards = [f"{prefix}:{{{prefix}:{shard}}}:" for shard in range(SHARDS)]
        self.header = self.public("header")
        self.claims = [[start + own for own in ("claims", "claims-by-time", "counters")] for start in self._shards]
        self.series = lru_cache(maxsize=1 << 15)(self._series)

    def public(self, name: str) -> str:
        """A key or channel that has the same name in every release."""
        return f"{self._prefix}:{name}"

    def beside(self, name: str, own: str) -> str:
        """A key of our own in the same slot as a public one."""
        return f"{self._prefix}:{{{self._prefix}:{name}}}:{own}"

    def in_shard(self, shard: int, own: str) -> str:
        return self._shards[shard] + own

    def _series(self, series: str, company: str) -> str:
        return f"{self._shards[shard_of(company)]}{series}:{company}"

    def texts(self, shard: int, text_ids: Iterable[str]) -> list[str]:
        return list(map(self.in_shard(shard, "text:").__add__, text_ids))


def chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def by_shard(items: Iterable[T], name_of: Callable[[T], str]) -> Iterator[tuple[int, Sequence[T]]]:
    """The items of each shard, as many at a time as one step may take."""
    shards: dict[int, list[T]] = defaultdict(list)
    for item in items:
        shards[shard_of(name_of(item))].append(item)
    return ((shard, some) for shard, own in shards.items() for some in chunks(own, MAX_ITEMS_IN_A_STEP))
