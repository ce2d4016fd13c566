"""Brings a store of format 1 to format 2, in place.

The header first says format 2, which stops any writer of the first release. Everything is then copied, and only then
is the old removed. Each write can be repeated and is fenced, so the migration can be killed at any point, and several
processes can run it at once.
"""

import logging
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec

from tickerstorm.errors import StoreDamaged, StoreUnavailable, TickerstormError
from tickerstorm.records import Alert
from tickerstorm.signals.alerts import Kept
from tickerstorm.signals.company_record import digest
from tickerstorm.state.keys import shard_of
from tickerstorm.state.records import (
    DAYS_WITH_POSTS,
    FATES,
    FORMAT,
    Claim,
    ClaimRequest,
    Commit,
    Fence,
    JournalEntry,
    KeptText,
    Write,
    decoded,
)
from tickerstorm.store.conversion import KINDS, Conversion
from tickerstorm.store.format1 import Format1
from tickerstorm.times import DAY_MS

if TYPE_CHECKING:
    from tickerstorm.store.base import Store

log = logging.getLogger(__name__)

MIGRATING = "migrating"
"""A field of the header, which is `copying` and then `removing`."""

WRITER_SILENT_S = 6.0
"""A writer of the first release beats every 2 s."""

_PAGE = 500
_alert = msgspec.json.Decoder(Alert)


class _Overtaken(Exception):
    """Another process has finished the copying."""


def migrate(store: "Store", old: Format1) -> None:
    fields = store.header_fields()
    if fields.get("format") == "1":
        _wait_for_writers(store)
        store.amend({"format": str(FORMAT), MIGRATING: "copying"}, only_if=("format", "1"))
    if _is_copying(store):
        log.info("Migrating the store at %s to format %d. This is done once.", store.address, FORMAT)
        try:
            _copy(store, old, fields)
        except (_Overtaken, StoreDamaged):
            # What another process has removed looks like damage.
            if _is_copying(store):
                raise
        first_day = int(fields.get("first_day", 0))
        folded = {"rows_from_ms": str(first_day * DAY_MS - 1)} if first_day else {}
        done = {MIGRATING: "removing", "first_day": None, "unsettled_hour": None, "revision": "0", **folded}
        store.amend(done, only_if=(MIGRATING, "copying"))
    old.remove()
    store.amend({MIGRATING: None}, only_if=(MIGRATING, "removing"))


def _is_copying(store: "Store") -> bool:
    return store.header_fields().get(MIGRATING) == "copying"


def _wait_for_writers(store: "Store") -> None:
    """Looking at a store with a newer release must not stop the older one that is filling it."""
    beats = [beat for beat in store.heartbeats() if beat.source.state != "finished"]
    if beats and (left_s := WRITER_SILENT_S - (datetime.now(UTC) - beats[0].at).total_seconds()) > 0:
        before = store.heartbeats()
        time.sleep(min(left_s, WRITER_SILENT_S))
        if store.heartbeats() != before and store.header_fields().get("format") == "1":
            raise TickerstormError(
                f"An earlier release of tickerstorm is writing to the store at {store.address}: "
                "stop it, and run this again, which migrates the store."
            )


def _copy(store: "Store", old: Format1, fields: dict[str, str]) -> None:
    companies = {company: Conversion(company, *stored) for company, stored in old.heads().items()}
    present = {kind: set(old.days(kind)) for kind in KINDS}
    in_heads = {(day, company) for company, conversion in companies.items() for day in conversion.days_in_head()}
    days: dict[int, list[str]] = defaultdict(list)
    for day, company in sorted(in_heads.union(*present.values())):
        if company in companies:
            days[day].append(company)

    for texts in old.texts():
        store.claim([], texts)
    for day, owners in days.items():
        writes: list[Write] = []
        claims: dict[str, Claim] = {}
        for company in owners:
            cells = {kind: old.cells(kind, day, company) if (day, company) in present[kind] else {} for kind in KINDS}
            rows = companies[company].rows(cells)
            writes += companies[company].day(day, cells, rows)
            for row in rows:
                named = claims[row.post_id].companies if row.post_id in claims else ()
                claims[row.post_id] = Claim(row.post_id, row.time_ms, row.text_id, (*named, company))
        _write(store, fields["epoch"], writes)
        _claim(store, old, list(claims.values()))

    alerts = [Kept(decoded(_alert, data)).write() for _, data in store.newest("alerts", 1_000_000)]
    _write(store, fields["epoch"], alerts + [write for one in companies.values() for write in one.recent_authors()])
    for company, conversion in companies.items():
        _commit(
            store,
            fields["epoch"],
            shard_of(company),
            company_records={company: conversion.head()},
            updates=[conversion.update],
        )
    store.write_notes("scorers", {digest(one.scorer): one.scorer for one in companies.values()})
    store.observe(old.hours(), 0)
    posted = Counter({str(day): len(owners) for day, owners in days.items()})
    store.once("format-1", {FATES: old.counts(), DAYS_WITH_POSTS: posted})


def _claim(store: "Store", old: Format1, claims: Sequence[Claim]) -> None:
    for start in range(0, len(claims), _PAGE):
        some = claims[start : start + _PAGE]
        versions = old.versions([claim.post_id for claim in some])
        kept = store.texts([claim.text_id for claim in some])
        # A text that is there learns the time of its post, so that the two age out together.
        texts = [KeptText(c.text_id, c.time_ms, kept[c.text_id].decode(), 1) for c in some if c.text_id in kept]
        store.claim([ClaimRequest(c, versions.get(c.post_id, f"{c.time_ms} 0 -")) for c in some], texts, counted=False)


def _write(store: "Store", epoch: str, writes: Sequence[Write]) -> None:
    shards: dict[int, list[Write]] = defaultdict(list)
    for write in writes:
        shards[shard_of(write.company)].append(write)
    size = min(store.writes_per_commit, 100_000)
    for shard, own in shards.items():
        for start in range(0, len(own), size):
            _commit(store, epoch, shard, writes=own[start : start + size])


def _commit(store: "Store", epoch: str, shard: int, **parts: object) -> None:
    """The fence is read before the header, so nothing is written once a writer of format 2 may have begun."""
    for _ in range(1000):
        after = store.fences([shard], epoch)[shard]
        if not _is_copying(store):
            raise _Overtaken
        entry = JournalEntry(Fence(after.offset + 1, secrets.token_hex(4), epoch), {})
        if not store.commit([Commit(shard, epoch, after, entry, announced=False, **parts)]):  # type: ignore[arg-type]
            return
    raise StoreUnavailable(f"Another process is migrating the store at {store.address}: try again when it is done.")
