"""`news`: the stories of all companies, or of a watchlist."""

from typing import get_args

import click

from tickerstorm.choices import Desk
from tickerstorm.cli.options import json_flag, period_options, with_settings
from tickerstorm.cli.output import print_json
from tickerstorm.cli.stories import print_stories, warn_if_aged_out
from tickerstorm.errors import TickerstormError
from tickerstorm.queries import news as news_queries
from tickerstorm.queries.lookup import period_in
from tickerstorm.queries.news import NewsQuery, Sort
from tickerstorm.records import Label
from tickerstorm.settings import Settings
from tickerstorm.store import open_store

DEFAULT_STORIES = 50


def _share(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if not 0 <= value <= 1:
        raise click.BadParameter("give a number from 0 to 1")
    return value


@click.command()
@with_settings("store", "watch", "companies_file")
@click.option("--watchlist", is_flag=True, help="Only the companies on the store's watchlist.")
@period_options
@click.option("--event", "events", metavar="NAMES", multiple=True, help="Only these events, such as earnings,merger.")
@click.option(
    "--sign", type=click.Choice(get_args(Label), case_sensitive=False), help="Only good, neutral or bad news."
)
@click.option("--min-impact", default=0.0, callback=_share, metavar="N", help="0 to 1: news is 0.35, decisive news 1.")
@click.option("--source", metavar="NAME", help="Only the posts from one source, such as news or edgar.")
@click.option("--search", metavar="WORDS", help='Words, an @name or a "phrase" that a post must have.')
@click.option("--sort", type=click.Choice(get_args(Sort), case_sensitive=False), default="newest", show_default=True)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"How many (default: {DEFAULT_STORIES}, or all with --json).",
)
@json_flag
def news(
    settings: Settings,
    watchlist: bool,
    since: str | None,
    until: str | None,
    events: tuple[str, ...],
    sign: Label | None,
    min_impact: float,
    source: str | None,
    search: str | None,
    sort: Sort,
    limit: int | None,
    as_json: bool,
) -> None:
    """Print the stories of all companies, or of those in --watch. Muted ones are left out."""
    with open_store(settings) as store:
        header, desk = store.header(), Desk(settings, store)
        companies = desk.watched() if watchlist or settings.watch or settings.watch_file else ()
        if watchlist and not companies:
            raise TickerstormError("The watchlist is empty: add to it with `tickerstorm watchlist add`.")
        since_ms, until_ms = period_in(header, since, until)
        query = NewsQuery(
            companies=companies,
            since_ms=since_ms,
            until_ms=until_ms,
            events=tuple(name for given in events for name in given.lower().replace(",", " ").split()),
            sign=sign,
            min_impact=min_impact,
            source=source and source.strip().lower(),
            search=search,
            sort=sort,
            mutes=desk.choices().mutes,
        )
        found = news_queries.first_stories(store, query, limit or (None if as_json else DEFAULT_STORIES))
    if since:
        warn_if_aged_out(header, since_ms)
    if as_json:
        print_json(found)
    elif found:
        print_stories(header, found)
    else:
        click.echo("No story matches.")
