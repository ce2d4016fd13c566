"""Where a thing is in a store: its shard, and its key within a series."""

from zlib import crc32

SHARDS = 16
"""Companies and posts are dealt to this many shards, so a Redis Cluster can use up to this many primaries."""

TIME_BYTES = 7
_BEFORE_YEAR_1 = 1 << 48


def shard_of(name: str) -> int:
    """The shard of a company, or of a post's id."""
    return crc32(name.encode()) % SHARDS


def key_of(time_ms: int, name: str = "") -> bytes:
    """A cell's place in its series. Keys sort by time and then by name, and end at the first zero after the time."""
    return (time_ms + _BEFORE_YEAR_1).to_bytes(TIME_BYTES) + name.encode().replace(b"\0", b"\1") + b"\0"


def time_of(key: bytes) -> int:
    return int.from_bytes(key[:TIME_BYTES]) - _BEFORE_YEAR_1


def name_of(key: bytes) -> str:
    return key[TIME_BYTES:-1].decode()


def just_after(key: bytes) -> bytes:
    """A bound above this key, and below every later one."""
    return key[:-1] + b"\1"


END = b"\xff"
"""A bound above every key."""
