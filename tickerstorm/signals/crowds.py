"""Weighs floods down, in a way that does not depend on the order of their posts.

Within a company and day, rows are grouped by author and by fingerprint. A row keeps the smallest share that one of its
groups allows. A share follows the group's size rounded down to a power of two, so members are reweighed only when it
doubles, and a group of any size weighs about as much as one or two posts.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil

import msgspec

from tickerstorm.signals import rows
from tickerstorm.signals.cells import Cells
from tickerstorm.state import Key, Row
from tickerstorm.times import DAY_MS

KIND = "crowds"

LARGEST = 1024
"""A group stops listing its members at this size, and its share stops changing."""

RETWEET_DAMPING = 0.7
"""Passing a post on is a person's choice, so n retweets weigh about n ** 0.3 posts where n copies weigh one."""

_members = msgspec.json.Decoder(list[str])


def group(company: str, new: Iterable[Row]) -> dict[Key, list[Row]]:
    """The groups that the rows join."""
    groups: dict[Key, list[Row]] = defaultdict(list)
    for row in new:
        day = row.time_ms // DAY_MS
        groups[KIND, day, company, ("r:" if row.original_id else "t:") + row.fingerprint].append(row)
        if row.author:
            groups[KIND, day, company, "a:" + row.author].append(row)
    return groups


def weigh(cells: Cells, company: str, new: Iterable[Row]) -> list[tuple[Row, int]]:
    """Sets the weights of new rows. Gives each stored row that is reweighed, with the change in its weight."""
    demoted: dict[Key, float] = {}
    for key, joining in group(company, new).items():
        members = cells.get(key, _members) or []
        size = len(members) + len(joining)
        if len(members) < LARGEST:
            cells.put(key, (members + [row.post_id for row in joining])[:LARGEST])
        if size == 1:
            continue
        share = _share(key, size)
        for row in joining:
            row.weight = min(row.weight, _part(row, share))
        if members and share < _share(key, len(members)):
            for post_id in members:
                row_key = (rows.KIND, key[1], company, post_id)
                demoted[row_key] = min(share, demoted.get(row_key, 1.0))

    cells.fetch(demoted)
    changes = []
    for row_key, share in demoted.items():
        # The row is missing only if its day was folded just now, and then the commit is retried.
        stored = cells.get(row_key, rows.decoder)
        if stored is not None and (change := _part(stored, share) - stored.weight) < 0:
            stored.weight += change
            cells.put(row_key, stored)
            changes.append((stored, change))
    return changes


def _share(key: Key, size: int) -> float:
    level: int = 1 << (min(size, LARGEST).bit_length() - 1)
    if key[3].startswith("r:"):
        return float(level**-RETWEET_DAMPING)
    return 1 / level if level < LARGEST else 0.0


def _part(row: Row, share: float) -> int:
    return max(1, ceil(row.base_weight * share))
