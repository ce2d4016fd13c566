"""Where rows are kept, and which of them moved a score."""

import heapq
from collections.abc import Iterable, Iterator
from math import inf, log2

import msgspec

from tickerstorm.state import CellReader, Key, Row
from tickerstorm.times import DAY_MS

KIND = "rows"

decoder = msgspec.json.Decoder(Row)


def key_of(company: str, row: Row) -> Key:
    return KIND, row.time_ms // DAY_MS, company, row.post_id


def between(store: CellReader, company: str | None, since_ms: int, until_ms: int) -> Iterator[tuple[str, Row]]:
    """The rows of one company or all, each with its company, day by day. Both ends are included."""
    for key, data in store.scan(KIND, since_ms // DAY_MS, until_ms // DAY_MS, company):
        row = decoder.decode(data)
        if since_ms <= row.time_ms <= until_ms:
            yield key[2], row


def weightiest(rows: Iterable[Row], limit: int, direction: int = 0, half_life_s: float | None = None) -> list[Row]:
    """The rows that pull hardest up (1), down (-1) or either way (0), one for each text, the strongest first.

    With a half-life, older rows pull less, as they do on the score.
    """

    def pull(row: Row) -> tuple[float, int, str]:
        force = row.weight * (row.score * direction if direction else abs(row.score))
        recency = row.time_ms / 1000 / half_life_s if half_life_s else 0.0
        return log2(force) + recency if force > 0 else -inf, row.weight, row.post_id

    best: dict[str, Row] = {}
    for row in rows:
        if row.fingerprint not in best or pull(row) > pull(best[row.fingerprint]):
            best[row.fingerprint] = row
            if len(best) > 20 * limit:
                best = {kept.fingerprint: kept for kept in heapq.nlargest(limit, best.values(), key=pull)}
    return heapq.nlargest(limit, best.values(), key=pull)
