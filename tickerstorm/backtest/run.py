"""A backtest from its files to its result."""

import os
import sys
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, time
from typing import NamedTuple

import msgspec

from tickerstorm.backtest.days import company_days
from tickerstorm.backtest.market import build_market
from tickerstorm.backtest.prices import read_prices
from tickerstorm.backtest.result import Result, summarise
from tickerstorm.backtest.table import CompanyDay
from tickerstorm.companies import load_registry
from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.periods import period
from tickerstorm.pipeline.embedded import Engine
from tickerstorm.queries.alerts import alerts_between
from tickerstorm.settings import Settings
from tickerstorm.signals.baseline import KEPT_H
from tickerstorm.sources.files import FileSource
from tickerstorm.store import store_or_throwaway
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY, to_ms

Paths = Iterable[str | os.PathLike[str]]

# No trading day is longer than a week, and its figures rest on the baseline before it. Earlier posts are not scored.
_LEAD_IN_MS = 7 * DAY_MS + KEPT_H * HOUR_MS


class Backtest(NamedTuple):
    result: Result
    days: list[CompanyDay]
    """The company-days that the result rests on."""


def run_backtest(
    posts: Paths,
    prices: Paths,
    settings: Settings,
    min_mentions: int | None = None,
    jobs: int = 1,
    on_progress: Callable[[float | None], None] = lambda _: None,
    since: str | None = None,
    until: str | None = None,
) -> Backtest:
    """`since` and `until` choose the closes that are measured. A span such as `30d` runs back from the last price."""
    # Every row is needed at the end, so none may age out. Nobody reads a throwaway store's topics.
    settings = msgspec.structs.replace(
        settings,
        max_rows=sys.maxsize,
        hour_retention_days=LAST_DAY,
        day_retention_days=LAST_DAY,
        speed=None,
        topics=settings.topics and bool(settings.store),
    )
    quotes = read_prices(prices, settings.date_order)
    last_day = max(map(max, quotes.values()))
    first_ms, last_ms = period(since, until, to_ms(datetime.combine(last_day, time.max, UTC)))
    source = FileSource(posts, settings, period_ms=(first_ms - _LEAD_IN_MS, last_ms) if since or until else None)
    market = build_market(quotes, load_registry(settings))

    with store_or_throwaway(settings) as store:
        if store.header() and store.latest():
            raise TickerstormError(
                f"The store at {store.address} already holds scores, which would stand in place of this run's: "
                "give the backtest an empty store, or none."
            )
        engine = Engine(settings, store, [source], jobs)
        engine.run(lambda: on_progress(source.health().figures.get("progress")))
        days = company_days(store, market, (first_ms, last_ms), min_mentions)
        fired = list(alerts_between(store, None, 0, LAST_DAY * DAY_MS))
        header = store.header()
    result = summarise(days, fired, market, header.scorer if header else "", engine.fates, min_mentions)
    return Backtest(result, days.table)
