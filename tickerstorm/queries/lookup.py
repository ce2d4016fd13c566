"""What every question to a store begins with: which company, which period, and what is still kept of it."""

from typing import Literal, get_args

import msgspec

from tickerstorm.choices import Desk
from tickerstorm.companies.loading import id_among
from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.periods import period
from tickerstorm.settings import Settings
from tickerstorm.state.records import Header, WriterSettings, decoded
from tickerstorm.store import Store

History = Literal["posts", "topics", "events", "alerts", "minute", "hour", "day"]

_kept_from = msgspec.json.Decoder(dict[str, int])
_settings = msgspec.json.Decoder(WriterSettings)


def company_id(store: Store, settings: Settings, entry: str) -> str:
    """The company that a user means."""
    stored = store.company_records([entry, entry.strip().lstrip("$").upper()]) if store.header() else {}
    try:
        return id_among(stored, settings, entry)
    except TickerstormError:
        # It may be one that the user has added to the watchlist.
        return Desk(settings, store).registry().resolve(entry).id


def period_in(header: Header | None, since: str | None, until: str | None) -> tuple[int, int]:
    """`periods.period`, with spans counted back from the store's newest post."""
    return period(since, until, header.clock_ms if header else 0)


def stored_period(store: Store, since: str | None, until: str | None) -> tuple[int, int]:
    return period_in(store.header(), since, until)


def kept_in(header: Header | None) -> dict[History, int]:
    """The time from which each part of history is kept. A part that has lost nothing is left out."""
    if header is None:
        return {}
    kept = decoded(_kept_from, header.kept_from)
    if header.rows_from_ms is not None:
        kept["posts"] = header.rows_from_ms
    return {part: kept[part] for part in get_args(History) if part in kept}


def kept_since(store: Store) -> dict[History, int]:
    return kept_in(store.header())


def writer_settings(store: Store) -> WriterSettings | None:
    """None until a writer of this release has begun."""
    kept = store.notes("store").get("settings")
    return decoded(_settings, kept) if kept else None
