"""`watch`: the board, live in the terminal."""

import logging
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import click
import msgspec
from rich.live import Live

from tickerstorm.cli.board import announce_watchlist
from tickerstorm.cli.options import with_settings
from tickerstorm.cli.output import console, minute, print_json, signed
from tickerstorm.cli.screen import Screen, gap_text, note, troubles
from tickerstorm.client import Feed, Message
from tickerstorm.companies import Company
from tickerstorm.engine.health import Status, read_status
from tickerstorm.errors import StoreUnavailable
from tickerstorm.records import Alert, Event, Gap
from tickerstorm.settings import Settings
from tickerstorm.store import Store, open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

REDRAW_S = 0.25

Round = tuple[Sequence[Message], Status]


@click.command()
@with_settings("store", "watch", "companies_file")
@click.option("--json", "as_json", is_flag=True, help="Print each message as a line of JSON, with its `type`.")
def watch(settings: Settings, as_json: bool) -> None:
    """Follow the board and its alerts live, until Ctrl-C. Off a terminal, print a line for each change."""
    watched = announce_watchlist(settings)
    with suppress(KeyboardInterrupt), open_store(settings) as store:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        store.header()  # A store that is away from the start is more likely a wrong address than an outage.
        out, rounds = console(), _rounds(store, watched)
        if as_json or not sys.stdout.isatty() or out.is_dumb_terminal:
            _print_lines(rounds, as_json)
            return
        earlier = [msgspec.json.decode(data, type=Alert) for _, data in store.newest("alerts", 1000)]
        screen = Screen(watched, [alert for alert in reversed(earlier) if _wanted(alert, watched)])
        drawn_at = 0.0
        with Live(console=out, screen=True, auto_refresh=False) as live:
            for messages, status in rounds:
                screen.take(messages)
                if time.monotonic() - drawn_at >= REDRAW_S:
                    live.update(screen.drawn(status, out), refresh=True)
                    drawn_at = time.monotonic()


def _rounds(store: Store, watched: dict[str, Company]) -> Iterator[Round]:
    """What is new and how the store is, several times a second, also while it is quiet or away."""
    feed = Feed(store)
    while True:
        try:
            messages = feed.poll(REDRAW_S)
        except StoreUnavailable as error:
            yield [], Status(store_problem=str(error))
            time.sleep(2 * REDRAW_S)
        else:
            yield [message for message in messages if _wanted(message, watched)], read_status(store)


def _wanted(message: Message, watched: dict[str, Company]) -> bool:
    company = getattr(message, "company", None)
    return not watched or company is None or company in watched


def _print_lines(rounds: Iterator[Round], as_json: bool) -> None:
    reported: list[str] = []
    for messages, status in rounds:
        if (found := troubles(status)) != reported:
            log.warning("%s", " ".join(found) or "All is well again.")
            reported = found
        for message in messages:
            if as_json:
                print_json({"type": type(message).__name__.lower(), **msgspec.to_builtins(message)})
            else:
                click.echo(printable(_line(message, status.now)))


def _line(message: Message, now: datetime | None) -> str:
    if isinstance(message, Gap):
        return f"{minute(datetime.now(UTC))}  gap     {gap_text(message)}"
    mode = {"live": "", "replay": " (replay)", "demo": " (made up)"}[message.mode]
    if isinstance(message, Alert):
        return f"{minute(message.at)}  alert   {message.company or 'source':<8}  {message.reason}{mode}"
    if isinstance(message, Event):
        return f"{minute(message.first_seen)}  event   {message.company:<8}  {message.event}{mode}"
    buzz = "–" if message.buzz is None else f"{message.buzz:.1f}"
    return (
        f"{minute(message.as_of)}  update  {message.company:<8}  score {signed(message.score)}  "
        f"change {signed(message.change)}  z {signed(message.z, 1)}  buzz {buzz}  "
        f"mentions {message.mentions}  {note(message, now)}"
    ).rstrip() + mode
