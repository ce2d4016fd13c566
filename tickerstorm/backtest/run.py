"""A backtest from its files to its result."""

import logging
import os
import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from tickerstorm.backtest.days import company_days
from tickerstorm.backtest.market import build_market
from tickerstorm.backtest.prices import read_prices
from tickerstorm.backtest.replay import SessionSource
from tickerstorm.backtest.result import MIN_MENTIONS, Result, summarise
from tickerstorm.companies import load_registry
from tickerstorm.engine.embedded import Engine
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Alert
from tickerstorm.settings import Settings
from tickerstorm.store import store_or_throwaway
from tickerstorm.store.base import STREAM_CAPS

log = logging.getLogger(__name__)

Paths = Iterable[str | os.PathLike[str]]


class Backtest(NamedTuple):
    result: Result
    days: pd.DataFrame
    """The company-days that the result rests on."""


def run_backtest(
    posts: Paths,
    prices: Paths,
    settings: Settings,
    min_mentions: int = MIN_MENTIONS,
    jobs: int = 1,
    on_progress: Callable[[float | None], None] = lambda _: None,
) -> Backtest:
    # Every row is needed at the end, so none may be folded. Nobody reads a throwaway store's topics.
    settings = msgspec.structs.replace(
        settings, max_rows=sys.maxsize, speed=None, topics=settings.topics and bool(settings.store)
    )
    source = SessionSource(posts, settings)
    market = build_market(read_prices(prices, settings.date_order), load_registry(settings))
    source.closes_ms = np.unique(np.concatenate([listing["close_ms"] for listing in market.listings.values()]))

    with store_or_throwaway(settings) as store:
        if store.header() and store.latest():
            raise TickerstormError(
                f"The store at {store.address} already holds scores, which would stand in place of this run's: "
                "give the backtest an empty store, or none."
            )
        engine = Engine(settings, store, [source], jobs)
        engine.run(lambda: on_progress(source.health().figures.get("progress")))
        days = company_days(store, market, settings)
        fired = [msgspec.json.decode(data, type=Alert) for _, data in store.newest("alerts", STREAM_CAPS["alerts"])]
        header = store.header()
    if len(fired) == STREAM_CAPS["alerts"]:
        log.warning("Only the last %d alerts are compared with prices.", len(fired))
    days = days[days["mentions"] >= min_mentions]
    return Backtest(summarise(days, fired, market, header.scorer if header else "", engine.fates, min_mentions), days)
