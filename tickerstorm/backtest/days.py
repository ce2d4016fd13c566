"""Each company's signals as they stood at each close."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tickerstorm.backtest.market import Listing, Market
from tickerstorm.backtest.table import CompanyDay, Session
from tickerstorm.queries import stored_rows
from tickerstorm.queries.past_figures import PastFigures, closing_at
from tickerstorm.records import OUTLETS
from tickerstorm.signals.baseline import Figures
from tickerstorm.state.rows import Row
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY

MIN_MENTIONS = 3

_ALWAYS = 0, LAST_DAY * DAY_MS


class Days(NamedTuple):
    """The trading days with a return, within a period. A post at the very close is the next day's."""

    table: list[CompanyDay]
    """Those with enough mentions that count."""
    mentioned: list[Session]
    """Those with any mention."""


def company_days(store: Store, market: Market, period_ms: tuple[int, int], min_mentions: int | None) -> Days:
    """A day belongs to the period that holds its close. With no `min_mentions`, an outlet's one item is enough."""
    past, days = PastFigures(store), Days([], [])
    for company, listing in sorted(market.listings.items()):
        for place, rows, closing in _sessions(store, past, company, listing, period_ms):
            if (day_return := listing.returns[place]) is None:
                continue
            days.mentioned.append(Session(company, place))
            counted = [row for row in rows if row.counts]
            has_news = min_mentions is None and any(row.network in OUTLETS for row in counted)
            weight = sum(row.weight for row in counted)
            if closing and weight and (has_news or len(counted) >= (min_mentions or MIN_MENTIONS)):
                # Rounding keeps equal means equal, which ranks depend on.
                score = round(sum(row.weight * row.score for row in counted) / weight, 6)
                days.table.append(
                    CompanyDay(
                        *(company, listing.days[place], len(counted), score, closing.score, closing.buzz),
                        *(day_return, listing.returns[place + 1], listing.volumes[place], listing.volumes[place + 1]),
                        *(listing.is_big(place), listing.ticker),
                    )
                )
    return days


def _sessions(
    store: Store, past: PastFigures, company: str, listing: Listing, period_ms: tuple[int, int]
) -> Iterator[tuple[int, list[Row], Figures | None]]:
    """The place in the listing of each day with a mention, its rows, and the closing figures if any of them counts."""
    if not (rows := [row for _, row in stored_rows.between(store, company, *_ALWAYS)]):
        return
    ends = closing_at(listing.closes_ms)
    first_ms, last_ms = period_ms
    places = {
        ends(close_ms - HOUR_MS): place
        for place, close_ms in enumerate(listing.closes_ms[:-1])
        if first_ms <= close_ms <= last_ms
    }
    closing = {standing.at_ms: standing.figures for standing in past.of(company, ends, *_ALWAYS)}
    for end_ms, own in groupby(rows, key=lambda row: ends(row.time_ms)):
        if end_ms is not None and end_ms in places:
            yield places[end_ms], list(own), closing.get(end_ms)
