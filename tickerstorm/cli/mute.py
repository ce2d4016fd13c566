"""`mute`: outlets, authors and phrases that count for nothing."""

import logging
from collections.abc import Sequence
from typing import get_args

import click

from tickerstorm.choices import Desk, Mute
from tickerstorm.choices.mutes import MuteKind
from tickerstorm.cli.listing_group import ListingGroup
from tickerstorm.cli.options import Command, json_flag, with_settings
from tickerstorm.cli.output import print_json
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)


def _one_mute(command: Command) -> Command:
    kind = click.argument("kind", type=click.Choice(get_args(MuteKind), case_sensitive=False))
    return kind(click.argument("words", nargs=-1, required=True)(command))


@click.group(cls=ListingGroup)
def mute() -> None:
    """List or change what is muted. A muted post is stored, but moves no figure, sets off no alert and is no news."""


@mute.command("list")
@with_settings("store")
@json_flag
def list_mutes(settings: Settings, as_json: bool) -> None:
    """Print what is muted."""
    with open_store(settings) as store:
        mutes = Desk(settings, store).overview().mutes
    if as_json:
        print_json(mutes)
    else:
        click.echo("\n".join(printable(f"{one.kind:<6}  {one.value}") for one in mutes) or "Nothing is muted.")


@mute.command()
@with_settings("store")
@_one_mute
def add(settings: Settings, kind: MuteKind, words: Sequence[str]) -> None:
    """Mute an outlet by its name or site, an author, or a phrase."""
    with open_store(settings) as store:
        Desk(settings, store).mute(Mute(kind, " ".join(words)))
    log.info("Muted. Posts that were counted before stay in the figures.")


@mute.command()
@with_settings("store")
@_one_mute
def remove(settings: Settings, kind: MuteKind, words: Sequence[str]) -> None:
    """Let new posts count again."""
    with open_store(settings) as store:
        Desk(settings, store).unmute(Mute(kind, " ".join(words)))
    log.info("Its posts count again from now on.")
