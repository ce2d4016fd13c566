"""The choices that are in force."""

from msgspec import Struct

from tickerstorm.companies import load_watchlist
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.state.notebook import Notebook


class Choices(Struct, frozen=True):
    watchlist: tuple[str, ...]
    """Company ids."""
    rules: tuple[AlertRule, ...]
    """Those that are switched on."""


class CurrentChoices:
    def __init__(self, settings: Settings, notebook: Notebook) -> None:
        watchlist = dict.fromkeys(company.id for company in load_watchlist(settings).values())
        self._choices = Choices(tuple(watchlist), settings.alerts)

    def get(self) -> Choices:
        """The very same object, while nothing has changed."""
        return self._choices
