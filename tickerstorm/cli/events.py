"""`events`: what happened to companies."""

import logging

import click

from tickerstorm.cli.options import json_flag, period_options, with_settings
from tickerstorm.cli.output import console, minute, print_json, table
from tickerstorm.queries import events as event_queries
from tickerstorm.queries.lookup import company_id, stored_period
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)


@click.command()
@with_settings("store", "companies_file")
@click.argument("company", required=False)
@period_options
@click.option("--min-mentions", type=click.IntRange(min=1), default=1, metavar="N", help="Leave out smaller events.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="How many (default: 20, or all with --json).")
@json_flag
def events(
    settings: Settings,
    company: str | None,
    since: str | None,
    until: str | None,
    min_mentions: int,
    limit: int | None,
    as_json: bool,
) -> None:
    """List the events of one company or all, the newest first."""
    with open_store(settings) as store:
        company = company and company_id(store, settings, company)
        every = event_queries.events(store, settings, company, *stored_period(store, since, until))
    found = [event for event in every if event.mentions >= min_mentions][: limit or (None if as_json else 20)]
    if not found:
        log.info("There are no events%s in that period.", f" for {company}" if company else "")
    if as_json:
        print_json(found)
    elif found:
        title = "Events (made up)" if found[0].mode == "demo" else None
        grid = table("First seen (UTC)", "Company", "Name", "Event", ">Mentions", "Last seen", title=title)
        for event in found:
            names = map(printable, (event.company, event.name, event.event))
            grid.add_row(minute(event.first_seen), *names, f"{event.mentions:,}", minute(event.last_seen))
        console().print(grid)
