"""`export`: flat tables of every company, for a notebook or a spreadsheet."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from tickerstorm.cli.options import period_options, with_settings
from tickerstorm.cli.output import minute, write_csv
from tickerstorm.cli.table_file import is_parquet, write_table
from tickerstorm.companies import calendars, tickers
from tickerstorm.errors import TickerstormError
from tickerstorm.figures import Place, figures_in
from tickerstorm.queries import history, past_figures, stored_rows
from tickerstorm.queries.alerts import alerts_between
from tickerstorm.queries.lookup import period_in
from tickerstorm.settings import Settings
from tickerstorm.signals.ranking import reader_now
from tickerstorm.state.records import Header
from tickerstorm.state.rows import FULL_WEIGHT
from tickerstorm.store import Store, open_store
from tickerstorm.times import from_ms, to_ms

log = logging.getLogger(__name__)

_TEXT, _REAL, _COUNT, _TIME, _FLAG = "string", "float64", "int64", "time", "bool"


def _figure_columns(place: Place) -> dict[str, str]:
    return {figure.name: _REAL if figure.digits else _COUNT for figure in figures_in(place)}


def _in_order(columns: dict[str, str], first: str) -> dict[str, str]:
    return {name: columns[name] for name in first.split()} | columns


# New columns go at the end, so that a program which reads them by position keeps working.
COLUMNS = {
    "bars": _in_order(
        {"company": _TEXT, "start": _TIME, "mode": _TEXT} | _figure_columns("bar"),
        "company start score mentions positive neutral negative weight mode",
    ),
    "mentions": {"company": _TEXT, "created_at": _TIME}
    | dict.fromkeys(("post_id", "author", "original_id", "network", "via", "label", "event"), _TEXT)
    | dict.fromkeys(("sentiment", "retweet", "follower", "score", "weight"), _REAL)
    | dict.fromkeys(("mode", "kind", "story"), _TEXT)
    | {"impact": _REAL, "counts": _FLAG},
    "alerts": {"company": _TEXT, "at": _TIME}
    | dict.fromkeys(("id", "rule", "figure", "reason", "event", "topics", "posts"), _TEXT)
    | dict.fromkeys(("value", "threshold", "score", "change", "z", "buzz", "evidence"), _REAL)
    | dict.fromkeys(("mode", "story", "sign"), _TEXT)
    | {"impact": _REAL, "url": _TEXT},
    "signals": _in_order(
        {"company": _TEXT, "at": _TIME, "provisional": _FLAG, "scorer": _TEXT, "mode": _TEXT}
        | _figure_columns("signal")
        | {"thin": _FLAG},
        "company at score change z buzz positive neutral negative provisional scorer mode",
    ),
}

_Record = tuple[object, dict[str, object]]
"""Something whose attributes are a line's columns, and the columns that are not."""
_MAX_HOLIDAY_LENGTH = timedelta(days=15)


@click.command()
@with_settings("store", "companies_file", "prices")
@click.argument("what", type=click.Choice(list(COLUMNS)))
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="Default: CSV on standard output."
)
@click.option("--format", "form", type=click.Choice(["csv", "parquet"]), help="Default: by the file's ending.")
@click.option(
    "--interval",
    type=click.Choice([*history.SPAN_MS, "session"]),
    default="day",
    help="For bars and signals (default: day). A session, for signals only, ends when the company's exchange closes.",
)
@period_options
def export(
    settings: Settings,
    what: str,
    output: Path | None,
    form: str | None,
    interval: Any,
    since: str | None,
    until: str | None,
) -> None:
    """Write bars, mentions, alerts or signals as CSV or Parquet. No post's text is in them.

    Signals are each company's figures as they stood at the end of each interval in which it had a post. With
    --prices, a last column has each company's ticker as those files spell it, and a session is that listing's.
    """
    parquet = form == "parquet" if form else output is not None and is_parquet(output)
    if parquet and output is None:
        raise TickerstormError("Parquet needs a file: add --output FILE.parquet.")
    if (what, interval) == ("bars", "session"):
        raise TickerstormError("Bars are by minute, hour or day: only `export signals` can go by session.")
    listings = _listings(settings)
    columns = COLUMNS[what] | ({"ticker": _TEXT} if listings else {})
    with open_store(settings) as store:
        header = store.header()
        period = period_in(header, since, until)
        records = _records(store, header, what, interval, listings, *period) if header else ()
        table = (_line(record, own, columns, listings) for record, own in records)
        if output is None:
            write_csv(sys.stdout, list(columns), table)
        else:
            write_table(output, columns, table, parquet)


def _listings(settings: Settings) -> dict[str, str]:
    """By company, its ticker in the user's files of prices."""
    if not (paths := [path for path in settings.prices if path.lower() != "yfinance"]):
        return {}
    from tickerstorm.backtest.market import tickers_as_written

    return tickers_as_written(paths, settings)


def _line(record: Any, own: dict[str, Any], columns: Iterable[str], listings: Mapping[str, str]) -> list[object]:
    if listings:
        company = own.get("company") or record.company
        own["ticker"] = listings.get(company, company)
    return [own[name] if name in own else getattr(record, name) for name in columns]


def _records(
    store: Store, header: Header, what: str, interval: Any, listings: Mapping[str, str], since_ms: int, until_ms: int
) -> Iterator[_Record]:
    if what == "bars":
        for bar in history.bars(store, None, interval, since_ms, until_ms):
            yield bar, {"score": bar.score if bar.weight else None, "mode": header.mode}
    elif what == "mentions":
        for company, row in stored_rows.between(store, None, since_ms, until_ms):
            weight = row.weight / FULL_WEIGHT
            yield row, {"company": company, "created_at": from_ms(row.time_ms), "weight": weight, "mode": header.mode}
    elif what == "alerts":
        for alert in reversed(list(alerts_between(store, None, since_ms, until_ms))):
            yield alert, {"topics": "; ".join(alert.topics), "posts": " ".join(alert.posts)}
    else:
        yield from _signals(store, header, interval, listings, since_ms, until_ms)


def _signals(
    store: Store, header: Header, interval: Any, listings: Mapping[str, str], since_ms: int, until_ms: int
) -> Iterator[_Record]:
    now, past = reader_now(header), past_figures.PastFigures(store)
    if until_ms > to_ms(now):
        log.info("A %s that has not ended by %s UTC is left out, since it may yet change.", interval, minute(now))
    until_ms = min(until_ms, to_ms(now))
    for company in store.companies():
        if interval == "session":
            first = next(history.bars(store, company, "day", max(0, since_ms - 14 * history.SPAN_MS["day"])), None)
            if first is None or to_ms(first.start) > until_ms:
                continue
            span = first.start.date() - _MAX_HOLIDAY_LENGTH, from_ms(until_ms).date() + _MAX_HOLIDAY_LENGTH
            exchange = tickers.exchange_of(tickers.normal(listings.get(company, company)))
            ends = past_figures.closing_at(list(calendars.closes_ms(exchange, *span).values()))
        else:
            ends = past_figures.every(history.SPAN_MS[interval])
        for at_ms, figures, scorer in past.of(company, ends, since_ms, until_ms, by_row=interval == "minute"):
            yield figures, {"company": company, "at": from_ms(at_ms), "scorer": scorer, "mode": header.mode}
