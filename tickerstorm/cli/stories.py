"""`stories`: what a company's posts were about, the weightiest first."""

from collections.abc import Sequence

import click
from rich.console import Console

from tickerstorm.cli.options import json_flag, period_options, with_settings
from tickerstorm.cli.output import console, minute, print_json
from tickerstorm.queries.lookup import company_id, period_in
from tickerstorm.queries.stories import Story, weightiest
from tickerstorm.settings import Settings
from tickerstorm.state.records import Header
from tickerstorm.store import open_store
from tickerstorm.terminal import printable
from tickerstorm.times import from_ms

SIGN_COLOURS = {"positive": "green", "neutral": "default", "negative": "red", None: "default"}

_SHOWN_CHARS = 300
_SHOWN_OUTLETS = 3


@click.command()
@with_settings("store", "companies_file")
@click.argument("company")
@period_options
@click.option("--limit", type=click.IntRange(1, 100_000), default=10, metavar="N", help="How many (default: 10).")
@json_flag
def stories(settings: Settings, company: str, since: str | None, until: str | None, limit: int, as_json: bool) -> None:
    """Print a company's stories, the weightiest first. A story is one happening, or a text with its copies."""
    with open_store(settings) as store:
        header, company = store.header(), company_id(store, settings, company)
        period = period_in(header, since, until)
        found = weightiest(store, company, *period, limit)
    warn_if_aged_out(header, period[0])
    if as_json:
        print_json(found)
    elif found:
        print_stories(header, found)
    else:
        click.echo(printable(f"{company} has no story in that period."))


def warn_if_aged_out(header: Header | None, since_ms: int) -> None:
    if header and header.rows_from_ms is not None and since_ms <= header.rows_from_ms:
        aged = minute(from_ms(header.rows_from_ms))
        click.echo(f"Posts up to {aged} have aged out, and their stories with them.", err=True)


def print_stories(header: Header | None, found: Sequence[Story]) -> None:
    out = console()
    if header and header.mode == "demo":
        out.print("These posts are made up.", style="bold")
    for story in found:
        company = getattr(story, "company", None)
        impact = None if story.impact is None else f"impact {story.impact:.2f}"
        facts = minute(story.first_at), company, story.sign, story.event, impact, spread_of(story)
        out.print(printable("  ".join(filter(None, facts))), style=f"bold {SIGN_COLOURS[story.sign]}")
        print_headline(out, story)


def print_headline(out: Console, story: Story) -> None:
    out.print(printable(f"  {told(story)}"))
    if story.url:
        out.print(printable(f"  {story.url}"), style="dim", soft_wrap=True)


def spread_of(story: Story) -> str:
    """Who told it."""
    if story.outlets:
        others = story.authors - len(named := story.outlets[:_SHOWN_OUTLETS])
        return ", ".join(named) + (f" and {others:,} more" if others > 0 else "")
    if story.posts == 1:
        return "1 post"
    return f"{story.posts:,} posts by {story.authors:,} author{'s' * (story.authors > 1)}"


def told(story: Story) -> str:
    text = story.headline or "(Its text has expired or been deleted.)"
    return text if len(text) <= _SHOWN_CHARS else text[: _SHOWN_CHARS - 1] + "…"
