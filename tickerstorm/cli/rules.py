"""`rules`: the alert rules, and how often each would have fired."""

import logging
from collections.abc import Sequence
from typing import Any

import click
import msgspec

from tickerstorm.choices import Desk, ListedRule, rule_from
from tickerstorm.cli.listing_group import ListingGroup
from tickerstorm.cli.options import Command, json_flag, with_settings
from tickerstorm.cli.output import console, print_json, table
from tickerstorm.figures import FIGURES
from tickerstorm.queries.rule_trial import times_fired
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.store import Store, open_store
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

DAYS = 7

_FIELDS = {
    "figure": ("NAME", f"One of {', '.join(name for name, one in FIGURES.items() if one.alert)} (default: impact)."),
    "above": ("N", "Fire when the figure passes this."),
    "below": ("N", "Fire when it falls under this."),
    "above_if_watched": ("N", "In place of --above, for a watched company."),
    "events": ("LIST", "Only these events, such as analyst,financing."),
    "companies": ("LIST", "Only these companies (default: the watchlist, or else all)."),
    "min_evidence": ("N", "The least weight of recent posts."),
    "hysteresis": ("SHARE", "How far the figure must come back before it can fire again."),
    "cooldown_s": ("SECONDS", "The least time between two alerts of one company."),
}

_ORIGINS = {"default": "default", "changed": "changed", "own": "yours", "fixed": "from the engine's settings"}

_settings = with_settings("store")
_days = click.option(
    "--days", type=click.IntRange(1, 366), default=DAYS, metavar="N", help=f"How far back to count (default: {DAYS})."
)


def _fields(command: Command) -> Command:
    for name, (metavar, meaning) in reversed(_FIELDS.items()):
        command = click.option(f"--{name.replace('_', '-')}", metavar=metavar, help=meaning)(command)
    return command


@click.group(cls=ListingGroup)
def rules() -> None:
    """List, try or change the alert rules. A running engine takes a change within seconds."""


@rules.command("list")
@_settings
@_days
@json_flag
def list_rules(settings: Settings, days: int, as_json: bool) -> None:
    """Print the rules, with how often each would have fired lately."""
    with open_store(settings) as store:
        _show(store, settings, Desk(settings, store).overview().rules, days, as_json)


@rules.command("try")
@_settings
@_fields
@_days
@json_flag
def try_rule(settings: Settings, days: int, as_json: bool, **fields: Any) -> None:
    """Count how often a rule would have fired, and save nothing."""
    with open_store(settings) as store:
        rule = Desk(settings, store).checked(rule_from({"name": "unsaved", **fields}))
        _show(store, settings, [ListedRule(rule, on=False, origin="own")], days, as_json)


@rules.command()
@_settings
@click.argument("name")
@_fields
def add(settings: Settings, **fields: Any) -> None:
    """Add a rule, such as: rules add brokers --events analyst"""
    with open_store(settings) as store:
        _show_saved(store, settings, Desk(settings, store).add_rule(rule_from(fields)))


@rules.command()
@_settings
@click.argument("name")
@_fields
def change(settings: Settings, name: str, **fields: Any) -> None:
    """Change some of a rule's values. An empty value, as in --below "", takes one away."""
    if not (given := {field: value for field, value in fields.items() if value is not None}):
        raise click.UsageError("Say what to change, such as --above 0.5.")
    with open_store(settings) as store:
        _show_saved(store, settings, Desk(settings, store).change_rule(name, given))


@rules.command()
@_settings
@click.argument("name")
def on(settings: Settings, name: str) -> None:
    """Switch a rule on."""
    with open_store(settings) as store:
        Desk(settings, store).switch_rule(name, True)
    log.info("The rule %s is on.", name)


@rules.command()
@_settings
@click.argument("name")
def off(settings: Settings, name: str) -> None:
    """Switch a rule off, and keep it."""
    with open_store(settings) as store:
        Desk(settings, store).switch_rule(name, False)
    log.info("The rule %s is off.", name)


@rules.command()
@_settings
@click.argument("name")
def remove(settings: Settings, name: str) -> None:
    """Remove a rule of your own, or undo your changes to a default one."""
    with open_store(settings) as store:
        desk = Desk(settings, store)
        desk.remove_rule(name)
        stays = any(one.rule.name == name for one in desk.overview().rules)
    log.info("The rule %s %s.", name, "has its default values again" if stays else "is removed")


def _show_saved(store: Store, settings: Settings, rule: AlertRule) -> None:
    listed = [one for one in Desk(settings, store).overview().rules if one.rule.name == rule.name]
    _show(store, settings, listed, DAYS, as_json=False)


def _show(store: Store, settings: Settings, listed: Sequence[ListedRule], days: int, as_json: bool) -> None:
    watchlist = Desk(settings, store).choices().watchlist
    trial = times_fired(store, settings, [one.rule for one in listed], watchlist, days)
    times = [trial.times[one.rule.name] for one in listed]
    if as_json:
        counts = [{"times_fired": n, "days": trial.days} for n in times]
        print_json([msgspec.structs.asdict(one) | count for one, count in zip(listed, counts, strict=True)])
        return
    rows = table("Rule", "State", "Fires on", f">Times in {trial.days:.3g} days")
    for one, n in zip(listed, times, strict=True):
        state = f"{'on' if one.on else 'off'}, {_ORIGINS[one.origin]}"
        rows.add_row(printable(one.rule.name), state, printable(_described(one.rule)), f"{n:,}")
    console().print(rows)


def _described(rule: AlertRule) -> str:
    limits = [f"{side} {n:g}" for side, n in (("above", rule.above), ("below", rule.below)) if n is not None]
    parts = [f"{rule.figure} {' or '.join(limits)}" if limits else "any item"]
    if rule.above_if_watched is not None:
        parts.append(f"(above {rule.above_if_watched:g} if watched)")
    if rule.events:
        parts.append(f"of {', '.join(rule.events)}")
    if rule.companies:
        parts.append(f"for {', '.join(rule.companies)}")
    return " ".join(parts)
