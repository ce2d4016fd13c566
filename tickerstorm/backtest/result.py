"""A backtest's findings, as `backtest --json` prints them."""

from collections.abc import Iterable, Mapping
from datetime import date
from statistics import fmean

from msgspec import Struct

from tickerstorm.backtest import alerts
from tickerstorm.backtest.big_moves import BigMoves, big_moves
from tickerstorm.backtest.days import MIN_MENTIONS, Days
from tickerstorm.backtest.market import Market
from tickerstorm.backtest.statistics import Correlation, correlate
from tickerstorm.backtest.table import Figure, grouped, pairs
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Alert

COMPARISONS: dict[str, tuple[Figure, Figure, str]] = {
    "same_day": ("score", "day_return", "Day's score and that day's return"),
    "next_day": ("score", "next_return", "Day's score and the next day's return"),
    "closing_same_day": ("closing_score", "day_return", "Closing score and that day's return"),
    "closing_next_day": ("closing_score", "next_return", "Closing score and the next day's return"),
    "buzz_same_day": ("buzz", "volume", "Closing buzz and that day's volume"),
    "buzz_next_day": ("buzz", "next_volume", "Closing buzz and the next day's volume"),
}
"""Each correlation's name, with its signal, its outcome and its title."""


class Year(Struct, frozen=True):
    year: int
    same_day: Correlation
    next_day: Correlation


class Result(Struct, frozen=True, kw_only=True):
    same_day_ic: float | None
    next_day_ic: float | None
    company_days: int
    companies: int
    first_day: date
    last_day: date
    min_mentions: int
    one_headline_counts: bool
    """Whether a day with an outlet's item needs no `min_mentions`."""
    market_adjusted: bool
    index: str | None
    """The ticker that stands for the market. With none, the mean of all the tickers does."""
    scorer: str
    correlations: dict[str, Correlation]
    years: list[Year]
    big_moves: BigMoves
    alert_returns: list[alerts.AlertReturns]
    usual_return_size: float
    """The mean return of a company-day without regard to sign, to set beside that of an alert's day."""
    strongest_alerts: list[alerts.DatedAlert]
    inputs: dict[str, int]
    """What became of the recordings' inputs."""
    unknown_tickers: list[str]


def summarise(
    found: Days,
    fired: Iterable[Alert],
    market: Market,
    scorer: str,
    inputs: Mapping[str, int],
    min_mentions: int | None,
) -> Result:
    """The returns around alerts are those from the table's first day to its last."""
    if not (days := found.table):
        raise TickerstormError(
            f"No company has {min_mentions or MIN_MENTIONS} or more mentions on a day with a return: "
            "check that the posts and prices cover the same companies and days, or lower --min-mentions."
        )
    first_day, last_day = min(row.day for row in days), max(row.day for row in days)
    correlations = {name: correlate(pairs(days, *both[:2])) for name, both in COMPARISONS.items()}
    every = list(alerts.place(fired, market))
    placed = [one for one in every if first_day <= one.dated.day <= last_day]
    return Result(
        same_day_ic=correlations["same_day"].ic,
        next_day_ic=correlations["next_day"].ic,
        company_days=len(days),
        companies=len({row.company for row in days}),
        first_day=first_day,
        last_day=last_day,
        min_mentions=min_mentions or MIN_MENTIONS,
        one_headline_counts=min_mentions is None,
        market_adjusted=market.adjusted,
        index=market.index_ticker,
        scorer=scorer,
        correlations=correlations,
        years=[
            Year(year, correlate(pairs(part, "score", "day_return")), correlate(pairs(part, "score", "next_return")))
            for year, part in grouped(days, lambda day: day.year).items()
        ],
        big_moves=big_moves(found.mentioned, every, days, market),
        alert_returns=alerts.returns_around(placed),
        usual_return_size=round(fmean(abs(row.day_return) for row in days), 4),
        strongest_alerts=alerts.strongest(placed, {(row.company, row.day): row.buzz or 0.0 for row in days}),
        inputs=dict(sorted(inputs.items())),
        unknown_tickers=market.unknown_tickers,
    )
