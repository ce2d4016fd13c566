"""`board`: every company's score, once."""

import logging

import click
from rich.table import Table
from rich.text import Text

from tickerstorm.cli.options import json_flag, with_settings
from tickerstorm.cli.output import console, minute, print_json, signed, table
from tickerstorm.companies import Company, load_watchlist
from tickerstorm.settings import Settings
from tickerstorm.signals.ranking import ranked, reader_now
from tickerstorm.store import Store, open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

MODE_LABELS = {"live": "Live", "replay": "Replay of recorded posts", "demo": "Demo: made-up posts"}

top_option = click.option(
    "--top", type=click.IntRange(min=0), default=30, metavar="N", help="Rows in the table (default: 30; 0 for all)."
)


@click.command()
@with_settings("store", "watch", "companies_file")
@json_flag
@top_option
def board(settings: Settings, as_json: bool, top: int) -> None:
    """Print every company's score. Thin and stale companies come last."""
    watched = announce_watchlist(settings)
    with open_store(settings) as store:
        print_board(store, watched, as_json, top)


def announce_watchlist(settings: Settings) -> dict[str, Company]:
    """Says what each entry resolved to. Gives the companies by id."""
    watchlist = load_watchlist(settings)
    for entry, company in watchlist.items():
        log.info("Watching %s: %s (%s)", entry, company.name, company.id)
    return {company.id: company for company in watchlist.values()}


def print_board(store: Store, watched: dict[str, Company], as_json: bool, top: int) -> None:
    header = store.header()
    now = reader_now(header)
    updates = ranked([update for update in store.latest() if not watched or update.company in watched], now)
    silent = [company for company in watched.values() if company.id not in {update.company for update in updates}]
    if as_json:
        print_json(updates)
        for company in silent:
            log.info("%s (%s) has no posts yet.", company.name, company.id)
        return
    if not updates and not silent:
        click.echo("No company has been scored here yet: try `tickerstorm run`, or `replay FILE` with this --store.")
        return

    title = f"{MODE_LABELS[header.mode]}, as of {minute(now)} UTC" if header else None
    shown = updates[:top] if top and not watched else updates
    columns = "Company", "Name", ">Score", ">Change", ">z", ">Buzz", ">Mentions", "Newest post", "Note"
    grid: Table = table(*columns, title=title)
    grid.columns[1].max_width = 24
    for column in grid.columns:
        column.no_wrap = column.header != "Name"
    for update in shown:
        note = "stale" if update.stale_at <= now else "thin" if update.thin else ""
        mark = "?" if update.provisional else ""
        grid.add_row(
            printable(update.company),
            Text(printable(update.name), no_wrap=True, overflow="ellipsis"),
            signed(update.score),
            signed(update.change),
            signed(update.z, 1) + (mark if update.z is not None else ""),
            "–" if update.buzz is None else f"{update.buzz:.1f}×{mark}",
            f"{update.mentions:,}",
            f"{update.as_of:%H:%M}" if update.as_of.date() == now.date() else f"{update.as_of:%Y-%m-%d}",
            note,
            style="dim" if note else None,
        )
    for company in silent:
        grid.add_row(printable(company.id), printable(company.name), *[""] * 5, "no posts yet", style="dim")
    out = console()
    out.print(grid)
    if any(update.provisional and update.buzz is not None for update in shown):
        out.print("? rests on less than a week of history.", style="dim")
    if len(shown) < len(updates):
        out.print(f"{len(updates) - len(shown):,} more companies: --top 0 shows all.", style="dim")
