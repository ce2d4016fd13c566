"""Weighs floods down, in a way that does not depend on the order of their posts.

Within a company and day, rows are grouped by author and by fingerprint. A row keeps the smallest share that one of its
groups allows. A share follows the group's size rounded down to a power of two, so members are reweighed only when it
doubles, and a group of any size weighs about as much as one or two posts.

Most company-days are quiet, and keep all their groups in one cell. A busy one has a cell for each group, so that a
commit costs the same however many posts the day has had.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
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

_QUIET_MEMBERS = 400
_WHOLE_DAY = ""
"""The name of a quiet day's cell, which is left empty once the day is busy."""

_members = msgspec.json.Decoder(list[str])
_whole_day = msgspec.json.Decoder(dict[str, list[str]])


def wanted(company: str, new: Iterable[Row]) -> Iterator[Key]:
    """The cells that `weigh` reads first, whether the day turns out to be quiet or busy."""
    return ((KIND, day, company, name) for day, groups in _grouped(new).items() for name in (_WHOLE_DAY, *groups))


def weigh(cells: Cells, company: str, new: Iterable[Row]) -> list[tuple[Row, int]]:
    """Sets the weights of new rows. Gives each stored row that is reweighed, with the change in its weight."""
    demoted: dict[Key, float] = {}
    for day, groups in _grouped(new).items():
        before = _enrol(cells, company, day, groups)
        for name, joining in groups.items():
            members = before.get(name, ())
            if len(joining) == 1 and not members:
                continue
            share = _share(name, len(members) + len(joining))
            for row in joining:
                row.weight = min(row.weight, _part(row, share))
            if members and share < _share(name, len(members)):
                for post_id in members:
                    key = (rows.KIND, day, company, post_id)
                    demoted[key] = min(share, demoted.get(key, 1.0))

    cells.fetch(demoted)
    changes = []
    for key, share in demoted.items():
        # The row is missing only if its day was folded just now, and then the commit is retried.
        stored = cells.get(key, rows.decoder)
        if stored is not None and (change := _part(stored, share) - stored.weight) < 0:
            stored.weight += change
            cells.put(key, stored)
            changes.append((stored, change))
    return changes


def _grouped(new: Iterable[Row]) -> dict[int, dict[str, list[Row]]]:
    days: dict[int, dict[str, list[Row]]] = defaultdict(dict)
    for row in new:
        groups = days[row.time_ms // DAY_MS]
        groups.setdefault(("r:" if row.original_id else "t:") + row.fingerprint, []).append(row)
        if row.author:
            groups.setdefault("a:" + row.author, []).append(row)
    return days


def _enrol(cells: Cells, company: str, day: int, groups: dict[str, list[Row]]) -> dict[str, list[str]]:
    """Lists the rows in their groups. Gives the members that those had before."""
    day_key = (KIND, day, company, _WHOLE_DAY)
    stored = cells.get(day_key, _whole_day)
    busy = stored == {}
    before = stored or {}
    if busy:
        keys = [(KIND, day, company, name) for name in groups]
        cells.fetch(keys)
        before = {key[3]: members for key in keys if (members := cells.get(key, _members))}
    after = before | {name: [row.post_id for row in joining] for name, joining in groups.items()}
    for name in before.keys() & groups.keys():
        after[name] = before[name] + after[name]
    if busy:
        after = {name: members for name, members in after.items() if len(before.get(name, ())) < LARGEST}
    elif sum(map(len, after.values())) > _QUIET_MEMBERS:
        cells.put(day_key, {})
    else:
        cells.put(day_key, after)
        return before
    for name, members in after.items():
        cells.put((KIND, day, company, name), members[:LARGEST])
    return before


def _share(name: str, size: int) -> float:
    level: int = 1 << (min(size, LARGEST).bit_length() - 1)
    if name.startswith("r:"):
        return float(level**-RETWEET_DAMPING)
    return 1 / level if level < LARGEST else 0.0


def _part(row: Row, share: float) -> int:
    return max(1, ceil(row.base_weight * share))
