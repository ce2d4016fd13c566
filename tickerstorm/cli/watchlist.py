"""`watchlist`: the companies that the user follows."""

import logging
import os
import sys
from collections.abc import Sequence

import click

from tickerstorm.choices import Desk, Watched
from tickerstorm.cli.listing_group import ListingGroup
from tickerstorm.cli.options import json_flag, with_settings
from tickerstorm.cli.output import console, print_json, table
from tickerstorm.companies.watchlist import MAX_FILE_BYTES, Unknown
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

_settings = with_settings("store", "companies_file", "funds", "coins")


@click.group(cls=ListingGroup)
def watchlist() -> None:
    """List or change the companies that you follow. A running engine takes a change within seconds."""


@watchlist.command("list")
@_settings
@json_flag
def list_watched(settings: Settings, as_json: bool) -> None:
    """Print the watchlist."""
    with open_store(settings) as store:
        watched = Desk(settings, store).overview().watchlist
    if as_json:
        print_json(watched)
    elif not watched:
        click.echo("The watchlist is empty, so alerts are for the whole market. Try `tickerstorm watchlist add AAPL`.")
    else:
        rows = table("Company", "Name", "Set by")
        for one in watched:
            rows.add_row(printable(one.company), printable(one.name), "the engine's settings" if one.fixed else "you")
        console().print(rows)


@watchlist.command()
@_settings
@click.argument("entries", nargs=-1, required=True, metavar="NAME...")
@click.option("--replace", is_flag=True, help="Remove all others.")
def add(settings: Settings, entries: Sequence[str], replace: bool) -> None:
    """Add tickers or names, or those in one file, such as a broker's list of positions. - is standard input."""
    with open_store(settings) as store:
        desk = Desk(settings, store)
        result = desk.watch(_given(entries), replace)
        _say_watching(result.added)
        late = [one for unknown in result.unknown for one in _offer(desk, unknown)]
    if result.unknown and not sys.stdin.isatty():
        log.info("To add a company that is not known: tickerstorm watchlist add-company TICKER NAME")
    if not result.added and not late:
        raise TickerstormError("Nothing was added.")


@watchlist.command("add-company")
@_settings
@click.argument("ticker")
@click.argument("name", nargs=-1, required=True)
def add_company(settings: Settings, ticker: str, name: Sequence[str]) -> None:
    """Add a company that tickerstorm does not know, by its ticker and the name that the news calls it."""
    with open_store(settings) as store:
        _say_watching([Desk(settings, store).add_company(ticker, " ".join(name))])


@watchlist.command()
@_settings
@click.argument("entries", nargs=-1, required=True, metavar="NAME...")
def remove(settings: Settings, entries: Sequence[str]) -> None:
    """Remove companies."""
    with open_store(settings) as store:
        desk = Desk(settings, store)
        desk.unwatch(*entries)
        log.info("Removed. The watchlist has %d left.", len(desk.choices().watchlist))


def _given(entries: Sequence[str]) -> str | bytes:
    path = entries[0]
    is_file = path == "-" or path.lower().endswith((".csv", ".txt", ".xlsx")) or os.path.isfile(path)  # noqa: PTH113
    if len(entries) > 1 or not is_file:
        return "\n".join(entries)
    try:
        with click.open_file(path, "rb") as stream:
            return bytes(stream.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise TickerstormError(f"Cannot read the watchlist {path}: {error.strerror}.") from None


def _offer(desk: Desk, unknown: Unknown) -> list[Watched]:
    log.warning("%s", unknown.message)
    if not sys.stdin.isatty():
        return []
    while ticker := click.prompt("Its ticker, to add it (or Enter to skip)", "", show_default=False, err=True):
        try:
            added = desk.watch(ticker).added
            added = added or [
                desk.add_company(ticker, click.prompt("Its name", printable(unknown.name or unknown.entry), err=True))
            ]
        except TickerstormError as error:
            log.warning("%s", error)
        else:
            _say_watching(added)
            return added
    return []


def _say_watching(added: Sequence[Watched]) -> None:
    for one in added:
        click.echo(printable(f"Watching {one.name} ({one.company})"))
