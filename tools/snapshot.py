"""All that two stores must agree on when they were given the same posts."""

from collections import Counter
from typing import Any, NamedTuple

import msgspec

from tickerstorm.queries import stored_rows, tails
from tickerstorm.queries.history import bars
from tickerstorm.signals import events, samples, sums
from tickerstorm.state.cells import Series
from tickerstorm.state.records import SCORED
from tickerstorm.store import Store
from tickerstorm.store.base import STREAM_CAPS
from tickerstorm.times import DAY_MS, LAST_DAY

ALWAYS = 0, LAST_DAY * DAY_MS


class Verdict(NamedTuple):
    lost: int
    doubled: int
    differences: list[str]
    """Everything else that is wrong, such as `topics differ in 3 places`."""


class Snapshot:
    def __init__(self, store: Store) -> None:
        board = store.latest()
        self.mentions = Counter({update.company: update.mentions for update in board})
        self.daily = Counter({(bar.company, bar.start): bar.mentions for bar in bars(store, None, "day")})
        self.scored = store.counts().get(SCORED, 0)
        self.alerts = Counter(
            msgspec.json.decode(data)["id"] for _, data in store.newest("alerts", STREAM_CAPS["alerts"])
        )
        self.parts: dict[str, dict[Any, Any]] = {
            # The number of updates depends on how the posts were batched.
            "board": {update.company: msgspec.structs.replace(update, epoch="", seq=0) for update in board},
            "history": _cells(store, sums.MINUTES, sums.HOURS, sums.DAYS),
            "topics": _cells(store, samples.HOURLY, samples.DAILY, events.SERIES),
            "rows": {(company, row.post_id): row for company, row in stored_rows.between(store, None, *ALWAYS)},
        }

    def against(self, reference: "Snapshot", in_one_epoch: bool = True) -> Verdict:
        """Mentions are compared day by day as well as in total, so that a loss cannot hide behind a double.

        An alert whose commit was lost may come again in the next epoch, under the same id.
        """
        lost = max((reference.mentions - self.mentions).total(), (reference.daily - self.daily).total())
        doubled = max((self.mentions - reference.mentions).total(), (self.daily - reference.daily).total())
        differences = [] if reference.mentions else ["the reference is empty"]
        for name, ours in self.parts.items():
            theirs = reference.parts[name]
            if keys := [key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)]:
                key = min(keys)
                example = f"{key}: {ours.get(key)!r:.400}, not {theirs.get(key)!r:.400}"
                differences.append(f"{name}: {len(keys)} differences, such as {example}")
        if self.scored != reference.scored:
            differences.append(f"{self.scored} posts counted as scored, not {reference.scored}")
        if in_one_epoch and (twice := [alert for alert, times in self.alerts.items() if times > 1]):
            differences.append(f"alerts: {len(twice)} sent twice, such as {twice[0]}")
        return Verdict(lost, doubled, differences)


def _cells(store: Store, *kinds: Series[Any]) -> dict[Any, Any]:
    return {
        (kind.name, cell.company, cell.key): kind.decode(cell.value)
        for kind in kinds
        for cell in (
            store.scan(kind.name, None, *ALWAYS) if kind is events.SERIES else tails.scan(store, kind, None, *ALWAYS)
        )
    }
