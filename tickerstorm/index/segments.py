"""How the index is written: each commit adds one cell to its shard's series, whatever the number of its rows.

A cell is a *segment*: a header, a record of fixed size for each row, and then all their word hashes. Its key is the
time of its newest row, so that a period is a range of keys and segments age out with their rows. A small commit's
segment is *loose* instead: it waits after all the others until a later commit merges the loose ones into one.

A record never changes. When a late post moves a row to another story, a second record says so.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from zlib import crc32

from tickerstorm.errors import StoreDamaged
from tickerstorm.records import OUTLETS
from tickerstorm.state.keys import SHARDS, key_of, shard_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Commit, Span, Write
from tickerstorm.state.rows import Entry, Row
from tickerstorm.times import DAY_MS, LAST_DAY

SERIES = "index"

OWNERS = [next(name for n in count() if shard_of(name := f"#{n}") == shard) for shard in range(SHARDS)]
"""A series belongs to a company, so each shard's index belongs to a made-up one in that shard."""

FIELDS = {
    "time_ms": "q",
    "story": "I",
    "company": "I",
    "key": "I",
    "author": "I",
    "revised_at": "I",
    "impact": "H",
    "event": "H",
    "network": "H",
    "words": "H",
    "label": "H",
    "is_news": "?",
    "is_outlet": "?",
}
"""A record. Names are held as their `code` or `short_code`. A second record has its commit's offset as `revised_at`."""

ONLY_WORDS = 0xFFFFFFFF
"""The `revised_at` of a second record that only adds words, for a text that was restored."""

IMPACT_UNIT = 10_000

MIN_SEGMENT_ROWS = 32
MERGED_EVERY = 128
"""Of a shard's commits, one in this many merges its loose segments."""

_LOOSE_MS = 2 * LAST_DAY * DAY_MS
_RECORD = struct.Struct("<" + "".join(FIELDS.values()))
_HEADER = struct.Struct("<qI")


Segment = tuple[int, bytes | memoryview, bytes | memoryview]
"""The time of its newest row, its records and its word hashes."""


def code(name: str) -> int:
    return crc32(name.encode())


@lru_cache(maxsize=256)
def short_code(name: str | None) -> int:
    return code(name or "") & 0xFFFF


def of_row(company: str, key: bytes, row: Row, word_hashes: bytes, revised_at: int = 0) -> Segment:
    record = _RECORD.pack(
        row.time_ms,
        crc32(row.story.encode()),
        crc32(company.encode()),
        crc32(key),
        crc32((row.author or row.post_id).encode()),
        revised_at,
        round((row.impact or 0) * IMPACT_UNIT),
        short_code(row.event),
        short_code(row.network),
        len(word_hashes) // 2,
        short_code(row.label),
        row.is_news,
        row.network in OUTLETS,
    )
    return row.time_ms, record, word_hashes


def add_row(commit: Commit, company: str, key: bytes, before: Row | None, row: Row, word_hashes: bytes) -> None:
    """Notes a row that a commit writes. `before` is what it was, if it is not new."""
    if before is None:
        commit.indexed.append(of_row(company, key, row, word_hashes))
    elif before.story != row.story:
        commit.indexed.append(of_row(company, key, row, b"", commit.entry.fence.offset % ONLY_WORDS))


def of_words(name: str, entries: Iterable[tuple[str, Entry]]) -> list[Write]:
    """Segments that give stored rows, each named with its company, the words that their records lack."""
    shards: dict[int, list[Segment]] = defaultdict(list)
    for company, entry in entries:
        key = key_of(entry.row.time_ms, entry.row.post_id)
        shards[shard_of(company)].append(of_row(company, key, entry.row, entry.word_hashes, ONLY_WORDS))
    return [joined(shard, name, parts) for shard, parts in shards.items()]


def finish(store: CellReader, commit: Commit) -> None:
    """Adds to a commit what it writes of the index. Call it once for every commit, just before that is sent."""
    fence, parts = commit.entry.fence, commit.indexed
    if fence.offset % MERGED_EVERY == 0:
        loose = Span(SERIES, OWNERS[commit.shard], key_of(_LOOSE_MS))
        parts = [*[segment_in(cell.value) for cell in store.walk(loose)], *parts]
        commit.drops.append(loose)
    if parts:
        is_loose = len(commit.indexed) < MIN_SEGMENT_ROWS and fence.offset % MERGED_EVERY != 0
        commit.writes.append(joined(commit.shard, f"{fence.offset} {fence.token}", parts, is_loose))


def joined(shard: int, name: str, parts: Sequence[Segment], is_loose: bool = False) -> Write:
    """One segment of several, or of single rows. `name` tells it from the shard's others."""
    times, records, hashes = zip(*parts, strict=True)
    newest_ms, whole = max(times), b"".join(records)
    value = b"".join([_HEADER.pack(newest_ms, len(whole)), whole, *hashes])
    return Write(SERIES, OWNERS[shard], key_of(_LOOSE_MS if is_loose else newest_ms, name), value, may_exist=False)


def segment_in(value: bytes) -> Segment:
    newest_ms, size = _HEADER.unpack_from(value) if len(value) >= _HEADER.size else (0, 1)
    end, view = _HEADER.size + size, memoryview(value)
    if size % _RECORD.size or end > len(value) or len(value) % 2:
        raise StoreDamaged("a segment of the index is cut short")
    return newest_ms, view[_HEADER.size : end], view[end:]


def aged_out(rows_from_ms: int) -> list[Span]:
    """The segments that have only rows from before this time."""
    return [Span(SERIES, owner, high=key_of(rows_from_ms)) for owner in OWNERS]
