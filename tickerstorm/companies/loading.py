"""Puts together the registry that the settings ask for."""

import functools
from collections.abc import Container
from pathlib import Path

from tickerstorm.companies.company import DATA, Company, from_row, read_rows
from tickerstorm.companies.registry import Registry
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings

OPTIONAL = ("funds", "coins")
"""Each is a setting, and the name of the file that it adds to the registry."""

Added = tuple[tuple[str, str], ...]
"""The ticker and name of each company that a user has added without a file."""


def load_registry(settings: Settings, added: Added = ()) -> Registry:
    """The shipped companies with the user's own. The result is cached until the user's file changes.

    A ticker or name in `added` that cannot be one raises `TickerstormError`.
    """
    if added:
        return _with_added(load_registry(settings), added)
    switched_on = tuple(setting for setting in OPTIONAL if getattr(settings, setting))
    if not settings.companies_file:
        return _shipped(switched_on)
    path = Path(settings.companies_file).expanduser().absolute()
    try:
        status = path.stat()
    except OSError as error:
        raise TickerstormError(f"Cannot read the companies file {path}: {error.strerror}.") from None
    return _with_user_file(switched_on, path, status.st_mtime_ns, status.st_size)


def id_among(stored: Container[str], settings: Settings, entry: str) -> str:
    """The company that a user means. A stored id is taken as it is, also if the writer's own file added it."""
    if entry in stored:
        return entry
    registry, ticker = load_registry(settings), entry.strip().lstrip("$").upper()
    # A reader need not have switched on the funds and coins that the writer follows.
    return ticker if ticker in stored and registry.by_ticker(ticker) is None else registry.resolve(entry).id


@functools.cache
def shipped_rows(name: str) -> tuple[Company, ...]:
    """The `companies`, `funds` or `coins` that ship."""
    return tuple(from_row(*row) for row in read_rows(DATA / f"{name}.tsv"))


@functools.cache
def _shipped(switched_on: tuple[str, ...]) -> Registry:
    companies = (company for name in ("companies", *switched_on) for company in shipped_rows(name))
    return Registry(companies, {name: Registry(shipped_rows(name)) for name in OPTIONAL if name not in switched_on})


@functools.lru_cache(maxsize=4)
def _with_user_file(switched_on: tuple[str, ...], path: Path, *_version: int) -> Registry:
    # Reading tables is slow to import, and most runs have no such file.
    from tickerstorm.companies.user_file import read_user_file

    shipped = _shipped(switched_on)
    return _joined(shipped, read_user_file(path, shipped))


@functools.lru_cache(maxsize=4)
def _with_added(registry: Registry, added: Added) -> Registry:
    from tickerstorm.companies.user_file import COLUMNS, own_companies

    rows = [("An added company", dict.fromkeys(COLUMNS, "") | {"id": ticker, "name": name}) for ticker, name in added]
    return _joined(registry, own_companies(rows, registry))


def _joined(shipped: Registry, own: list[Company]) -> Registry:
    changed = {company.id for company in own}
    # What the user wrote comes first, so that it wins a ticker or a name; what a list adds comes last.
    written = [company for company in own if "known" in company.tags]
    listed = [company for company in own if "known" not in company.tags]
    kept = (company for company in shipped if company.id not in changed)
    return Registry([*written, *kept, *listed], shipped.switched_off)
