"""Reads and changes the user's choices, for the page and the commands."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from tickerstorm.choices import stored
from tickerstorm.choices.daily_time import daily_time
from tickerstorm.choices.merged import Choices, ListedRule, lacking, listed_rules, merged
from tickerstorm.choices.mutes import Mute
from tickerstorm.choices.rules import rule_from, with_ids
from tickerstorm.choices.stored import Chosen, Fixed
from tickerstorm.companies import Company, Registry, load_registry, load_watchlist
from tickerstorm.companies.watchlist import Unknown, resolve_file, resolve_typed
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.state.notebook import Notebook
from tickerstorm.terminal import printable

MAX_WATCHED, MAX_RULES, MAX_MUTES = 10_000, 200, 1000

_FIXED = "is set by a flag, variable or file of the engine, which always wins: change it there, and start the run again"


class Watched(Struct, frozen=True):
    company: str
    name: str
    fixed: bool
    """Whether the engine's settings name it, so that it cannot be removed here."""


class WatchResult(Struct, frozen=True):
    added: list[Watched]
    unknown: list[Unknown]


class Overview(Struct, frozen=True):
    watchlist: list[Watched]
    rules: list[ListedRule]
    mutes: list[Mute]
    brief_at: str | None
    asked: bool
    """Whether the user has ever given a watchlist, or declined to."""


class Desk:
    """Shows what the engine that last started on the store uses, or before any has, what these settings would.

    A wrong value raises `TickerstormError` and changes nothing. Changes by several processes at once all hold.
    """

    def __init__(self, settings: Settings, notebook: Notebook) -> None:
        self._settings, self._notebook = settings, notebook

    def overview(self) -> Overview:
        fixed, chosen = self._read()
        return Overview(
            watchlist=[
                Watched(*one, one[0] in fixed.watchlist) for one in (fixed.watchlist | chosen.watchlist).items()
            ],
            rules=list(listed_rules(fixed, chosen).values()),
            mutes=chosen.mutes,
            brief_at=fixed.brief_at or chosen.brief_at,
            asked=chosen.asked or bool(fixed.watchlist),
        )

    def choices(self) -> Choices:
        return merged(self._settings, *self._read())

    def registry(self) -> Registry:
        return self.choices().registry

    def watched(self) -> tuple[str, ...]:
        """The ids of the companies that these settings name, or if they name none, of the engine's watchlist."""
        choices = self.choices()
        own = load_watchlist(self._settings, choices.added).values()
        return tuple(dict.fromkeys(company.id for company in own)) or choices.watchlist

    # The watchlist

    def watch(self, text: str | bytes, replace: bool = False) -> WatchResult:
        """Adds typed names, or those in a file. With `replace`, the others go, unless no name at all is known."""
        registry = self.registry()
        found, unknown = resolve_typed(text, registry) if isinstance(text, str) else resolve_file(text, registry)
        if not found and not unknown:
            raise TickerstormError("Give at least one ticker or name, such as AAPL or Umicore.")
        return WatchResult(self._watch(found.values(), replace) if found else [], unknown)

    def add_company(self, ticker: str, name: str) -> Watched:
        """Watches a company that the registry lacks. Engines look for it for as long as it is watched."""
        registry = load_registry(self._settings)
        if known := registry.get(registry.by_ticker(ticker.strip()) or ""):
            raise TickerstormError(f"{ticker} already stands for {known.name}: watch that, or give another ticker.")
        registry = load_registry(self._settings, ((ticker.strip(), " ".join(printable(name).split())),))
        return self._watch([registry[str(registry.by_ticker(ticker.strip()))]], replace=False)[0]

    def skip_watchlist(self) -> None:
        self._watch([], replace=False)

    def unwatch(self, *entries: str) -> None:
        fixed, registry = self._read()[0], self.registry()
        ids = [entry if registry.get(entry) else registry.resolve(entry).id for entry in entries]
        if kept := [id for id in ids if id in fixed.watchlist]:
            raise TickerstormError(f"{kept[0]} {_FIXED}.")

        def edit(chosen: Chosen) -> None:
            for id in dict.fromkeys(ids):
                if chosen.watchlist.pop(id, None) is None:
                    raise TickerstormError(f"{id} is not on the watchlist.")

        stored.change(self._notebook, edit)

    def _watch(self, companies: Iterable[Company], replace: bool) -> list[Watched]:
        fixed, names = self._read()[0], {company.id: company.name for company in companies}
        # An engine may have none of these settings' own companies, and must be able to take them all the same.
        load_registry(Settings(), lacking(Settings(), names))

        def edit(chosen: Chosen) -> None:
            chosen.watchlist, chosen.asked = names if replace else chosen.watchlist | names, True
            _at_most(MAX_WATCHED, len(chosen.watchlist), "watched companies")

        stored.change(self._notebook, edit)
        return [Watched(id, name, id in fixed.watchlist) for id, name in names.items()]

    # Rules

    def checked(self, rule: AlertRule) -> AlertRule:
        """The rule as it would be saved."""
        return with_ids(rule_from(msgspec.structs.asdict(rule)), self.registry())

    def add_rule(self, rule: AlertRule) -> AlertRule:
        fixed, rule = self._read()[0], self.checked(rule)

        def edit(chosen: Chosen) -> None:
            if rule.name in listed_rules(fixed, chosen):
                raise TickerstormError(f"There is a rule {rule.name!r} already: change that, or choose another name.")
            chosen.rules[rule.name] = rule
            chosen.switched_off.discard(rule.name)
            _at_most(MAX_RULES, len(chosen.rules), "rules")

        stored.change(self._notebook, edit)
        return rule

    def change_rule(self, name: str, fields: Mapping[str, Any]) -> AlertRule:
        """Sets these fields, of which None puts one back to its default. The name stays."""
        fixed, registry = self._read()[0], self.registry()
        if fields.get("name", name) != name:
            raise TickerstormError("A rule keeps its name: add a new rule, and remove this one.")

        def edit(chosen: Chosen) -> None:
            rule = rule_from(msgspec.structs.asdict(_open_to_change(fixed, chosen, name).rule) | dict(fields))
            chosen.rules[name] = with_ids(rule, registry) if "companies" in fields else rule

        return stored.change(self._notebook, edit).rules[name]

    def switch_rule(self, name: str, on: bool) -> None:
        fixed = self._read()[0]

        def edit(chosen: Chosen) -> None:
            _open_to_change(fixed, chosen, name)
            (chosen.switched_off.discard if on else chosen.switched_off.add)(name)

        stored.change(self._notebook, edit)

    def remove_rule(self, name: str) -> None:
        """A default rule that was changed gets its own values back."""
        fixed = self._read()[0]

        def edit(chosen: Chosen) -> None:
            if _open_to_change(fixed, chosen, name).origin == "default":
                raise TickerstormError(f"{name!r} is a default rule: switch it off instead.")
            del chosen.rules[name]

        stored.change(self._notebook, edit)

    # Mutes and the brief

    def mute(self, mute: Mute) -> None:
        mute = mute.checked()

        def edit(chosen: Chosen) -> None:
            chosen.mutes = list({each.key: each for each in (*chosen.mutes, mute)}.values())
            _at_most(MAX_MUTES, len(chosen.mutes), "mutes")

        stored.change(self._notebook, edit)

    def unmute(self, mute: Mute) -> None:
        mute = mute.checked()

        def edit(chosen: Chosen) -> None:
            if all(each.key != mute.key for each in chosen.mutes):
                raise TickerstormError(f"The {mute.kind} {mute.value!r} is not muted.")
            chosen.mutes = [each for each in chosen.mutes if each.key != mute.key]

        stored.change(self._notebook, edit)

    def set_brief_time(self, written: str | None) -> None:
        """None stops the daily brief."""
        brief_at = str(daily_time(written)) if written else None
        if self._read()[0].brief_at:
            raise TickerstormError(f"The time of the brief {_FIXED}.")
        stored.change(self._notebook, lambda chosen: setattr(chosen, "brief_at", brief_at))

    def _read(self) -> tuple[Fixed, Chosen]:
        notes = self._notebook.notes(stored.BOOK)
        fixed = stored.fixed_in(notes[stored.FIXED]) if stored.FIXED in notes else stored.fixed_by(self._settings)
        return fixed, stored.chosen_in(notes.get(stored.CHOSEN))


def _open_to_change(fixed: Fixed, chosen: Chosen, name: str) -> ListedRule:
    rules = listed_rules(fixed, chosen)
    if name not in rules:
        raise TickerstormError(f"There is no rule {name[:60]!r}. These exist: {', '.join(rules) or 'none'}.")
    if rules[name].origin == "fixed":
        raise TickerstormError(f"The rule {name!r} {_FIXED}.")
    return rules[name]


def _at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise TickerstormError(f"There can be at most {limit:,} {what}: remove some first.")
