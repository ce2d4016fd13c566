"""The companies that a user follows."""

from tickerstorm.companies.company import Company
from tickerstorm.companies.registry import load_registry
from tickerstorm.settings import Settings


def load_watchlist(settings: Settings) -> dict[str, Company]:
    """Each entry as typed, with its company."""
    return {entry: load_registry(settings).resolve(entry) for entry in settings.watch}
