"""`history` and `alerts`: what a store remembers."""

import logging
import sys
from collections import deque
from itertools import islice

import click
from msgspec.structs import astuple

from tickerstorm.cli.options import json_flag, period_options, with_settings
from tickerstorm.cli.output import console, minute, print_json, signed, table, write_csv
from tickerstorm.engine.queries import alerts_between, company_id, stored_period
from tickerstorm.records import Bar
from tickerstorm.settings import Settings
from tickerstorm.signals import bars
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

TABLE_ROWS = 48


@click.command()
@with_settings("store", "companies_file")
@click.argument("company")
@click.option("--interval", type=click.Choice(list(bars.SPAN_MS)), help="Default: hour, or day where hours are gone.")
@period_options
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_flag
def history(
    settings: Settings,
    company: str,
    interval: bars.Interval | None,
    since: str | None,
    until: str | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Print a company's bars, the oldest first. Without --since, the table shows only the last 48."""
    with open_store(settings) as store:
        company = company_id(store, settings, company)
        span = stored_period(store, since, until)
        found = list(bars.history(store, company, interval or "hour", *span))
        if interval is None:
            days = list(bars.history(store, company, "day", *span))
            hours_gone = not found or (since and days[0].start.date() < found[0].start.date())
            interval, found = ("day", days) if days and hours_gone else ("hour", found)
    if not found:
        log.info("There are no %s bars for %s in that period.", interval, company)
    if as_json:
        print_json(found)
    elif as_csv:
        write_csv(sys.stdout, Bar.__struct_fields__, map(astuple, found))
    elif found:
        columns = "Start (UTC)", ">Score", ">Mentions", ">Positive", ">Neutral", ">Negative", ">Weight"
        grid = table(*columns, title=printable(f"{company} by {interval}"))
        for bar in deque(found, None if since else TABLE_ROWS):
            counts = bar.mentions, bar.positive, bar.neutral, bar.negative
            grid.add_row(minute(bar.start), signed(bar.score), *[f"{n:,}" for n in counts], f"{bar.weight:,.1f}")
        console().print(grid)


@click.command()
@with_settings("store", "companies_file")
@click.argument("company", required=False)
@period_options
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="How many (default: 20, or all with --json).")
@json_flag
def alerts(
    settings: Settings, company: str | None, since: str | None, until: str | None, limit: int | None, as_json: bool
) -> None:
    """Print the alerts of one company or all, the newest first."""
    with open_store(settings) as store:
        company = company and company_id(store, settings, company)
        every = alerts_between(store, company, *stored_period(store, since, until))
        found = list(islice(every, limit or (None if as_json else 20)))
    if as_json:
        print_json(found)
        return
    if not found:
        click.echo("No alert has fired in that period.")
    out = console()
    for alert in found:
        made_up = " (made up)" if alert.mode == "demo" else ""
        out.print(printable(f"{minute(alert.at)}  {alert.company or 'source'}  {alert.rule}{made_up}"), style="bold")
        out.print(printable(f"  {alert.reason}"))
        details = {"Event": alert.event, "Topics": ", ".join(alert.topics), "Posts": " ".join(alert.posts)}
        for label, detail in details.items():
            if detail:
                out.print(printable(f"  {label}: {detail}"), style="dim")
