"""The watchlist as a source follows it."""

from tickerstorm.choices import CurrentChoices
from tickerstorm.companies import Company, Linker, Registry
from tickerstorm.companies.loading import Added
from tickerstorm.settings import Settings
from tickerstorm.state.notebook import Notebook


class Watchlist:
    """The user may watch a company that the settings' registry lacks, so the registry and linker follow too."""

    def __init__(self, settings: Settings, notebook: Notebook) -> None:
        self._settings = settings
        self._choices = CurrentChoices(settings, notebook)
        self._known: tuple[tuple[str, ...], dict[str, Company]] = (), {}
        self._linker: tuple[Added, Linker] | None = None

    def companies(self) -> dict[str, Company]:
        """By id. It is the very same object while the watchlist has not changed."""
        choices = self._choices.get()
        if choices.watchlist is not self._known[0] and choices.watchlist != self._known[0]:
            found = map(choices.registry.get, choices.watchlist)
            self._known = choices.watchlist, {company.id: company for company in found if company}
        return self._known[1]

    def registry(self) -> Registry:
        return self._choices.get().registry

    def linker(self) -> Linker:
        added = self._choices.get().added
        if self._linker is None or self._linker[0] != added:
            self._linker = added, Linker(self._settings, added)
        return self._linker[1]
