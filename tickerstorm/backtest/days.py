"""Each company's signals as they stood at each close."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from tickerstorm.backtest.market import Market
from tickerstorm.settings import Settings
from tickerstorm.signals import crowds, rows
from tickerstorm.signals.bars import Change
from tickerstorm.signals.cells import Cells
from tickerstorm.signals.figures import Coverage, figures
from tickerstorm.signals.head import Head
from tickerstorm.state import Row
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY

_SIGNALS = ["day", "mentions", "score", "closing_score", "buzz"]


def session_of(closes_ms: np.ndarray, times_ms: Iterable[int]) -> list[int]:
    """For each time, the place of the first close after it. A post at the very close belongs to the next day."""
    places: list[int] = np.searchsorted(closes_ms, list(times_ms), side="right").tolist()
    return places


def company_days(store: Store, market: Market, settings: Settings) -> pd.DataFrame:
    """A row for each company and trading day with mentions and a return, with that day's outcomes and the next's.

    `score` is the mean of the day's mentions by spam weight. `closing_score` and `buzz` are the board's at the close.
    """
    coverage = Coverage(store.observed(0, 2**31))
    frames = []
    for company, listing in sorted(market.listings.items()):
        signals = pd.DataFrame(_signals(store, company, listing, coverage, settings), columns=_SIGNALS)
        outcomes = listing[["return", "volume"]]
        outcomes = outcomes.join(outcomes.shift(-1).add_prefix("next_"))
        signals = signals.astype({"day": outcomes.index.dtype, "mentions": int} | dict.fromkeys(_SIGNALS[2:], float))
        frames.append(signals.join(outcomes, on="day").assign(company=company))
    return pd.concat(frames, ignore_index=True).dropna(subset="return")


def _signals(
    store: Store, company: str, listing: pd.DataFrame, coverage: Coverage, settings: Settings
) -> Iterator[tuple[pd.Timestamp, int, float, float, float | None]]:
    """Takes the company's rows through the live weighing again, a day at a time.

    The weights in the store will not do: a flood after the close lowers those of the posts before it.
    """
    found = sorted((row for _, row in rows.between(store, company, 0, LAST_DAY * DAY_MS)), key=lambda row: row.time_ms)
    sessions = session_of(listing["close_ms"].to_numpy(), (row.time_ms for row in found))
    cells, head = Cells(store, {}, last_day=-1), Head(scorer="")
    for session, members in groupby(zip(sessions, found, strict=True), key=lambda pair: pair[0]):
        if session == len(listing):
            return
        new = [row for _, row in members]
        by_hour: dict[int, list[Change]] = defaultdict(list)
        for change in _weighed(cells, company, new, settings):
            by_hour[change[0].time_ms // HOUR_MS].append(change)
        for hour in sorted(by_hour):
            head.add(hour, by_hour[hour], settings)
        head.trim(settings)
        closing = figures(head, coverage, settings)
        score = sum(row.weight * row.score for row in new) / sum(row.weight for row in new)
        # Rounding keeps equal means equal, which ranks depend on.
        yield listing.index[session], len(new), round(score, 6), closing.score, closing.buzz


def _weighed(cells: Cells, company: str, new: list[Row], settings: Settings) -> list[Change]:
    for row in new:
        row.weight = row.base_weight
    reweighed = crowds.weigh(cells, company, new) if settings.spam_weights else []
    for row in new:
        cells.put(rows.key_of(company, row), row)
    return [(row, 0, change) for row, change in reweighed] + [(row, 1, row.weight) for row in new]
