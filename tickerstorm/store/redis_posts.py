"""Claims and texts in Redis, each in the shard of its id."""

import heapq
from collections.abc import Mapping, Sequence
from itertools import chain, islice, takewhile
from typing import Any

import msgspec

from tickerstorm.errors import StoreDamaged
from tickerstorm.state.keys import SHARDS, TIME_BYTES, key_of
from tickerstorm.state.records import Claim, ClaimRequest, KeptText
from tickerstorm.store import base
from tickerstorm.store.base import claim_in
from tickerstorm.store.interfaces import PAGE, PostStore
from tickerstorm.store.redis_client import Command, RedisClient, step
from tickerstorm.store.redis_keys import Keys, by_shard

_TIME_DIGITS = 16
_NOTHING = "", "", ""

_encode = msgspec.json.Encoder().encode


class RedisPosts(PostStore):
    client: RedisClient
    _keys: Keys

    def _in_each_shard(self, command: str, own: str, *arguments: object) -> list[Any]:
        return self.client.many([(command, self._keys.in_shard(shard, own), *arguments) for shard in range(SHARDS)])

    def _for_each(self, name: str, first: Sequence[object], words: Mapping[str, Command]) -> list[Any]:
        """Runs a step that takes `first`, and then for each id its text's key, the id and the id's own words."""
        return self.client.many(
            [
                step(
                    name,
                    [*self._keys.claims[shard], *self._keys.texts(shard, ids)],
                    *first,
                    *[word for one in ids for word in (one, *words[one])],
                )
                for shard, ids in by_shard(words, str)
            ]
        )

    def claim(
        self, requests: Sequence[ClaimRequest], texts: Sequence[KeptText], counted: bool = True
    ) -> dict[str, str]:
        claims = {claim.post_id: (version, _member(claim), len(claim.companies)) for claim, version in requests}
        kept: dict[str, tuple[str, str, int]] = {}
        for text_id, time_ms, value, ttl_s in texts:
            time, first = f"{time_ms:0{_TIME_DIGITS}d}", kept.get(text_id)
            kept[text_id] = (max(time, first[0]), *first[1:]) if first else (time, value, ttl_s or 0)
        words = {one: (*claims.get(one, _NOTHING), *kept.get(one, _NOTHING)) for one in claims | kept}
        replies = self._for_each("claim", (base.DELETED_TTL_S, int(counted)), words)
        return {post_id.decode(): version.decode(errors="replace") for known in replies for post_id, version in known}

    def texts(self, text_ids: Sequence[str]) -> dict[str, bytes]:
        groups = list(by_shard(text_ids, str))
        found = self.client.many([("MGET", *self._keys.texts(shard, ids)) for shard, ids in groups])
        pairs = zip(chain(*[ids for _, ids in groups]), chain(*found), strict=True)
        return {text_id: value[_TIME_DIGITS:] for text_id, value in pairs if value}

    def keep_texts(self, text_ids: Sequence[str]) -> None:
        self._for_each("keep_texts", [base.KEPT_MS], dict.fromkeys(text_ids, ()))

    def release_texts(self, text_ids: Sequence[str], rows_from_ms: int) -> None:
        self._for_each("release_texts", [base.KEPT_MS, rows_from_ms], dict.fromkeys(text_ids, ()))

    def lift_expiry(self, text_ids: Sequence[str]) -> None:
        self._for_each("lift_expiry", (), dict.fromkeys(text_ids, ()))

    def delete_texts(self, text_ids: Sequence[str]) -> None:
        self._for_each("delete_texts", (base.DELETED_TTL_S, base.DELETED_UNSEEN_TTL_S), dict.fromkeys(text_ids, ()))

    def row_count(self) -> int:
        return sum(map(number, self._in_each_shard("HGET", "counters", "rows")))

    def oldest_claims(self, limit: int) -> list[Claim]:
        each = min(PAGE, limit // SHARDS + 8)
        found = self._in_each_shard("ZRANGEBYLEX", "claims-by-time", "-", "+", "LIMIT", 0, each)
        # Past the end of a full page, that shard may have older claims than the others gave.
        sure = min([members[-1] for members in found if len(members) == each], default=b"\xff")
        members = islice(takewhile(sure.__ge__, heapq.merge(*found)), limit)
        return [claim_in(member[member.find(0, TIME_BYTES) + 1 :]) for member in members]

    def forget(self, claims: Sequence[Claim]) -> None:
        times = {claim.text_id: claim.time_ms for claim in sorted(claims, key=lambda claim: claim.time_ms)}
        members = {claim.post_id: (_member(claim), len(claim.companies)) for claim in claims}
        self._for_each("forget", (), {one: (times.get(one, ""), *members.get(one, ("", 0))) for one in times | members})


def number(stored: bytes | str | None) -> int:
    try:
        return int(stored or 0)
    except ValueError:
        raise StoreDamaged("a count is not a number") from None


def _member(claim: Claim) -> bytes:
    return key_of(claim.time_ms, claim.post_id) + _encode(claim)
