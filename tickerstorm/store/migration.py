"""Brings a store of an earlier format to today's, in place.

The header first gets today's format, which stops any writer of an earlier release, and a field for each stage that is
due. Each write can be repeated and is fenced, so the migration can be killed at any point, and several processes can
run it at once. No other work on the store begins until the last stage has ended. A subscriber reads only
the public updates, so it starts no migration, but for one of format 1 in SQLite, where they were in another table.
"""

import logging
import time
from collections.abc import Mapping
from datetime import UTC, datetime

from tickerstorm.errors import TickerstormError
from tickerstorm.state.records import FORMAT
from tickerstorm.store import from_format1, from_format2
from tickerstorm.store.format1 import Format1
from tickerstorm.store.interfaces import RawStore

log = logging.getLogger(__name__)

WRITER_SILENT_S = 6.0
"""A writer of an earlier release beats every 2 s."""

_STAGES = {"1": (from_format1.COPYING, from_format2.INDEXING), "2": (from_format2.INDEXING,)}
"""By format, the header's fields with their first values."""


def is_due(fields: Mapping[str, str]) -> bool:
    """Whether a store with this header has to be migrated, or is part of the way."""
    if fields.get("format") == str(FORMAT):
        return any(name in fields for name, _ in _STAGES["1"])
    return fields.get("format") in _STAGES


def migrate(store: RawStore, old: Format1) -> None:
    if (stored_format := store.header_fields().get("format")) in _STAGES:
        _wait_for_writers(store, stored_format)
        store.amend({"format": str(FORMAT), **dict(_STAGES[stored_format])}, only_if=("format", stored_format))
    log.info("Migrating the store at %s to format %d. This is done once.", store.address, FORMAT)
    from_format1.migrate(store, old)
    from_format2.migrate(store)


def _wait_for_writers(store: RawStore, stored_format: str) -> None:
    """Looking at a store with a newer release must not stop the older one that is filling it."""
    before = store.heartbeats()
    beats = [beat for beat in before if beat.source.state != "finished"]
    if beats and (left_s := WRITER_SILENT_S - (datetime.now(UTC) - beats[0].at).total_seconds()) > 0:
        time.sleep(min(left_s, WRITER_SILENT_S))
        if store.heartbeats() != before and store.header_fields().get("format") == stored_format:
            raise TickerstormError(
                f"An earlier release of tickerstorm is writing to the store at {store.address}: "
                "stop it, and run this again, which migrates the store."
            )
