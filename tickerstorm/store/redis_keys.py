"""The names of Redis's keys. The part in braces decides a key's slot on a Cluster."""

from collections.abc import Iterable
from functools import lru_cache

from tickerstorm.state.keys import SHARDS, shard_of


class Keys:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._shards = [f"{prefix}:{{{prefix}:{shard}}}:" for shard in range(SHARDS)]
        self.header = self.public("header")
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
