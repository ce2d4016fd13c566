"""`history` and `alerts`: what a store remembers."""

import logging
import sys
from collections.abc import Sequence
from itertools import islice

import click

from tickerstorm.cli.options import json_flag, period_options, with_settings
from tickerstorm.cli.output import console, minute, print_json, signed, table, write_csv
from tickerstorm.cli.stories import SIGN_COLOURS, print_headline, spread_of
from tickerstorm.figures import figures_in
from tickerstorm.queries.alerts import alerts_between
from tickerstorm.queries.history import SPAN_MS, Interval, SourceFigures, bars, by_source, csv_row
from tickerstorm.queries.lookup import company_id, stored_period
from tickerstorm.queries.stories import stories_of
from tickerstorm.records import Bar
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

TABLE_ROWS = 48


@click.command()
@with_settings("store", "companies_file")
@click.argument("company")
@click.option("--interval", type=click.Choice(list(SPAN_MS)), help="Default: hour, or day where hours are gone.")
@period_options
@click.option("--source", metavar="NAME", help="Only the posts from one source, such as news or bluesky.")
@click.option("--by-source", "apart", is_flag=True, help="Print the period's figures for each source instead of bars.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_flag
def history(
    settings: Settings,
    company: str,
    interval: Interval | None,
    since: str | None,
    until: str | None,
    source: str | None,
    apart: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Print a company's bars, the oldest first. Without --since, the table shows only the last 48."""
    with open_store(settings) as store:
        company = company_id(store, settings, company)
        span = stored_period(store, since, until)
        if apart:
            _print(by_source(store, company, *span), SourceFigures, as_csv, as_json, f"{company} by source")
            return
        source = source and source.strip().lower()
        found = list(bars(store, company, interval or "hour", *span, source))
        if interval is None:
            days = list(bars(store, company, "day", *span, source))
            hours_gone = not found or (since and days[0].start.date() < found[0].start.date())
            interval, found = ("day", days) if days and hours_gone else ("hour", found)
    if not found:
        log.info("There are no %s bars for %s in that period.", interval, company)
    shown = found if since or as_csv or as_json else found[-TABLE_ROWS:]
    _print(shown, Bar, as_csv, as_json, f"{company} by {interval}")


def _print(
    found: Sequence[Bar | SourceFigures], record: type[Bar | SourceFigures], as_csv: bool, as_json: bool, title: str
) -> None:
    if as_json:
        print_json(found)
    elif as_csv:
        write_csv(sys.stdout, record.__struct_fields__, map(csv_row, found))
    elif found:
        consumers = any(one.consumer_mentions for one in found)
        figures = [figure for figure in figures_in("bar") if consumers or not figure.name.startswith("consumer")]
        first = "Start (UTC)" if record is Bar else "Source"
        grid = table(first, *[f">{figure.title}" for figure in figures], title=printable(title))
        for one in found:
            name = minute(one.start) if isinstance(one, Bar) else printable(one.source or "unknown")
            # Where no post counts there is no score.
            values = {figure.name: getattr(one, figure.name) for figure in figures} | (
                {} if one.weight else {"score": None}
            )
            cells = [
                (signed(v) if f.signed and v is not None else f.shown(v)) for f in figures for v in [values[f.name]]
            ]
            grid.add_row(name, *cells)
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
        leading = [] if as_json else stories_of(store, found)
    if as_json:
        print_json(found)
        return
    if not found:
        click.echo("No alert has fired in that period.")
    out = console()
    for alert, story in zip(found, leading, strict=True):
        made_up = " (made up)" if alert.mode == "demo" else ""
        sign = alert.sign or (story.sign if story else None)
        facts = minute(alert.at), alert.company or "source", alert.rule + made_up, sign, alert.event
        out.print(printable("  ".join(filter(None, facts))), style=f"bold {SIGN_COLOURS[sign]}")
        if story:
            print_headline(out, story)
        out.print(printable(f"  {alert.reason}"), style="dim" if story else None)
        details = {
            "From": story and spread_of(story),
            "Topics": ", ".join(alert.topics),
            "Posts": " ".join(alert.posts),
        }
        for label, detail in details.items():
            if detail:
                out.print(printable(f"  {label}: {detail}"), style="dim")
