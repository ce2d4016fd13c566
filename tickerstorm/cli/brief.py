"""`brief`: the watchlist's news since the last close."""

import logging

import click

from tickerstorm.choices import Desk
from tickerstorm.cli.notify import report
from tickerstorm.cli.options import json_flag, with_settings
from tickerstorm.cli.output import console, minute, print_json
from tickerstorm.delivery import send_brief
from tickerstorm.delivery.brief import FOR_THE_MARKET, PER_COMPANY, Brief, make_brief
from tickerstorm.delivery.message import heading
from tickerstorm.queries.lookup import stored_period
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)


@click.command()
@with_settings("store", "watch", "companies_file")
@click.option("--since", metavar="WHEN", help="In place of the last close: an ISO date or time (UTC), or 6h or 7d.")
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    metavar="N",
    help=f"Stories of each company (default: {PER_COMPANY}), or with no watchlist in all (default: {FOR_THE_MARKET}).",
)
@json_flag
@click.option("--send", is_flag=True, help="Also send it to your phone and webhook.")
@click.option("--daily", metavar="TIME|off", help="Only set when a live run sends it: 08:00, or 08:00 Europe/Paris.")
def brief(
    settings: Settings, since: str | None, limit: int | None, as_json: bool, send: bool, daily: str | None
) -> None:
    """Print the watchlist's news since each exchange's last close, the weightiest first, and who had none."""
    with open_store(settings) as store:
        desk = Desk(settings, store)
        if daily is not None:
            desk.set_brief_time(None if daily.lower() == "off" else daily)
            at = desk.overview().brief_at
            log.info("A live run sends %s.", f"the brief each day at {at}" if at else "no brief")
            return
        since_ms = stored_period(store, since, None)[0] if since else None
        made = make_brief(store, desk.choices(), desk.watched(), since_ms, limit=limit)
    if as_json:
        print_json(made)
    else:
        _print(made)
    if send:
        report(send_brief(settings, made))


def _print(made: Brief) -> None:
    out = console()
    out.print(f"News {made.period}{', all made up' * (made.mode == 'demo')}", style="italic")
    for story in made.stories:
        by = ", ".join(story.outlets[:3]) or story.network
        facts = [minute(story.first_at), *([f"impact {story.impact:.2f}"] if story.impact is not None else []), by]
        out.print(f"\n{heading(story.company, story.name, story.sign, story.event)}", style="bold")
        out.print(printable(f"  {story.headline or '(Its text has expired or been deleted.)'}"), soft_wrap=True)
        out.print(printable(f"  {' · '.join([*facts, *filter(None, [story.url])])}"), style="dim", soft_wrap=True)
    if made.no_news:
        out.print("\n" + printable(f"No news: {', '.join(f'{one.name} ({one.company})' for one in made.no_news)}"))
    elif not made.stories:
        out.print("There is none.")
