"""How choices lie in the store: one note for what the user chose, and one for what the engine's settings fix."""

import secrets
from collections.abc import Callable

import msgspec
from msgspec import Struct

from tickerstorm.choices.daily_time import daily_time
from tickerstorm.choices.mutes import Mute
from tickerstorm.choices.rules import with_ids
from tickerstorm.companies import load_registry, load_watchlist
from tickerstorm.settings import DEFAULT_ALERTS, AlertRule, Settings
from tickerstorm.state.notebook import Notebook
from tickerstorm.state.records import decoded

BOOK, CHOSEN, FIXED = "choices", "chosen", "fixed"


class Chosen(Struct, omit_defaults=True):
    """What was chosen on the page or with a command."""

    id: str = ""
    """Given at the first change, so that an engine can tell a changed note from one in an emptied store."""
    watchlist: dict[str, str] = {}
    """Names by id. With the name, an engine can look for a company that its registry lacks."""
    asked: bool = False
    rules: dict[str, AlertRule] = {}
    """The user's own, and the default ones that were changed."""
    switched_off: set[str] = set()
    mutes: list[Mute] = []
    brief_at: str | None = None

    def take_back(self, lost: "Chosen") -> None:
        """Adds what an emptied store has lost. What was chosen since then wins."""
        self.id = self.id or lost.id
        self.watchlist = lost.watchlist | self.watchlist
        self.asked |= lost.asked
        self.switched_off |= lost.switched_off - self.rules.keys()
        self.rules = lost.rules | self.rules
        self.mutes = list({mute.key: mute for mute in (*lost.mutes, *self.mutes)}.values())
        self.brief_at = self.brief_at or lost.brief_at


class Fixed(Struct, frozen=True):
    """What an engine's flags, variables and files set."""

    watchlist: dict[str, str]
    rules: tuple[AlertRule, ...] | None
    """None where the default rules hold."""
    brief_at: str | None


_chosen, _fixed = msgspec.json.Decoder(Chosen), msgspec.json.Decoder(Fixed)


def chosen_in(note: str | None) -> Chosen:
    return decoded(_chosen, note) if note else Chosen()


def fixed_in(note: str) -> Fixed:
    return decoded(_fixed, note)


def fixed_by(settings: Settings) -> Fixed:
    watchlist = {company.id: company.name for company in load_watchlist(settings).values()}
    rules = None
    if settings.alerts != DEFAULT_ALERTS:
        registry = load_registry(settings)
        rules = tuple(with_ids(rule, registry) for rule in settings.alerts)
    return Fixed(watchlist, rules, str(daily_time(settings.brief_at)) if settings.brief_at else None)


def change(notebook: Notebook, edit: Callable[[Chosen], object]) -> Chosen:
    """Applies `edit`, again whenever another process was quicker. If it raises, nothing is changed."""
    while True:
        note = notebook.notes(BOOK).get(CHOSEN)
        chosen = chosen_in(note)
        edit(chosen)
        chosen.id = chosen.id or secrets.token_hex(4)
        if notebook.swap_note(BOOK, CHOSEN, note, msgspec.json.encode(chosen).decode()):
            return chosen
