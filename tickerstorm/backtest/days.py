"""Each company's signals as they stood at each close."""

from collections.abc import Iterator
from itertools import groupby

from tickerstorm.backtest.market import Listing, Market
from tickerstorm.backtest.table import CompanyDay
from tickerstorm.queries import stored_rows
from tickerstorm.queries.past_figures import PastFigures, closing_at
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY

_ALWAYS = 0, LAST_DAY * DAY_MS


def company_days(store: Store, market: Market) -> list[CompanyDay]:
    """A row for each company and trading day with mentions and a return. A post at the very close is the next day's."""
    past, days = PastFigures(store), []
    for company, listing in sorted(market.listings.items()):
        returns, volumes = [*listing.returns, None], [*listing.volumes, None]
        for session, signals in _signals(store, past, company, listing):
            if (day_return := returns[session]) is not None:
                outcomes = day_return, returns[session + 1], volumes[session], volumes[session + 1]
                days.append(CompanyDay(company, listing.days[session], *signals, *outcomes))
    return days


def _signals(
    store: Store, past: PastFigures, company: str, listing: Listing
) -> Iterator[tuple[int, tuple[int, float, float, float | None]]]:
    """The place of each trading day in the listing, with its mentions, score, closing score and buzz."""
    ends = closing_at(listing.closes_ms)
    sessions = {ends(close_ms - HOUR_MS): session for session, close_ms in enumerate(listing.closes_ms)}
    closing = {standing.at_ms: standing.figures for standing in past.of(company, ends, *_ALWAYS)}
    counted = (row for _, row in stored_rows.between(store, company, *_ALWAYS) if row.kind_weight)
    for end_ms, members in groupby(counted, key=lambda row: ends(row.time_ms)):
        own = list(members)
        if end_ms in closing and (weight := sum(row.weight for row in own)):
            score = sum(row.weight * row.score for row in own) / weight
            # Rounding keeps equal means equal, which ranks depend on.
            yield sessions[end_ms], (len(own), round(score, 6), closing[end_ms].score, closing[end_ms].buzz)
