"""Which choice wins. What a flag or a file sets always holds. The store adds to that, and can change a default rule."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from tickerstorm.choices.mutes import Mutes
from tickerstorm.choices.stored import Chosen, Fixed
from tickerstorm.companies import Registry, load_registry
from tickerstorm.companies.loading import Added
from tickerstorm.settings import DEFAULT_ALERTS, AlertRule, Settings


class Choices(Struct, frozen=True):
    """The choices that are in force."""

    watchlist: tuple[str, ...]
    """Company ids."""
    rules: tuple[AlertRule, ...]
    """Those that are switched on. They name companies by id."""
    mutes: Mutes
    brief_at: str | None
    added: Added
    """The watched companies that the settings' registry lacks."""
    registry: Registry
    """The settings' registry with `added`."""


class ListedRule(Struct, frozen=True):
    rule: AlertRule
    on: bool
    origin: Literal["default", "changed", "own", "fixed"]
    """`changed` is a default rule with the user's values, and a `fixed` one comes from the engine's settings."""


def listed_rules(fixed: Fixed, chosen: Chosen) -> dict[str, ListedRule]:
    defaults = {rule.name: rule for rule in DEFAULT_ALERTS} if fixed.rules is None else {}
    listed = {rule.name: ListedRule(rule, True, "fixed") for rule in fixed.rules or ()}
    for name, rule in (defaults | chosen.rules).items():
        origin: Literal["default", "changed", "own"] = (
            "own" if name not in defaults else "changed" if name in chosen.rules else "default"
        )
        listed.setdefault(name, ListedRule(rule, name not in chosen.switched_off, origin))
    return listed


def merged(settings: Settings, fixed: Fixed, chosen: Chosen) -> Choices:
    names = fixed.watchlist | chosen.watchlist
    added = lacking(settings, names)
    registry = load_registry(settings, added)
    return Choices(
        watchlist=tuple(dict.fromkeys(id if registry.get(id) else str(registry.by_ticker(id)) for id in names)),
        rules=tuple(each.rule for each in listed_rules(fixed, chosen).values() if each.on),
        mutes=Mutes(chosen.mutes),
        brief_at=fixed.brief_at or chosen.brief_at,
        added=added,
        registry=registry,
    )


def lacking(settings: Settings, names: Mapping[str, str]) -> Added:
    registry = load_registry(settings)
    return tuple((id, name) for id, name in names.items() if not registry.get(id))
