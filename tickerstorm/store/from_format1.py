"""Brings a store of format 1 to format 2. Everything is copied, and only then is the old removed."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from tickerstorm.errors import StoreDamaged
from tickerstorm.records import Alert
from tickerstorm.signals.alerts import Kept
from tickerstorm.signals.company_record import digest
from tickerstorm.state.keys import shard_of
from tickerstorm.state.records import (
    DAYS_WITH_POSTS,
    FATES,
    Claim,
    ClaimRequest,
    KeptText,
    Write,
    decoded,
)
from tickerstorm.store.conversion import KINDS, Conversion
from tickerstorm.store.format1 import Format1
from tickerstorm.store.interfaces import RawStore
from tickerstorm.store.stage import Overtaken, Stage
from tickerstorm.times import DAY_MS

COPYING, REMOVING = ("migrating", "copying"), ("migrating", "removing")

_PAGE = 500
_alert = msgspec.json.Decoder(Alert)


def migrate(store: RawStore, old: Format1) -> None:
    stage = Stage(store, COPYING)
    if stage.is_on():
        first_day = int(store.header_fields().get("first_day", 0))
        try:
            _copy(store, old, stage)
        except (Overtaken, StoreDamaged):
            # What another process has removed looks like damage.
            if stage.is_on():
                raise
        folded = {"rows_from_ms": str(first_day * DAY_MS - 1)} if first_day else {}
        done = {"first_day": None, "unsettled_hour": None, "revision": "0", **folded}
        store.amend(dict([REMOVING]) | done, only_if=COPYING)
    if Stage(store, REMOVING).is_on():
        old.remove()
        store.amend({REMOVING[0]: None}, only_if=REMOVING)


def _copy(store: RawStore, old: Format1, stage: Stage) -> None:
    companies = {company: Conversion(company, *stored) for company, stored in old.heads().items()}
    present = {kind: set(old.days(kind)) for kind in KINDS}
    in_heads = {(day, company) for company, conversion in companies.items() for day in conversion.days_in_head()}
    days: dict[int, list[str]] = defaultdict(list)
    for day, company in sorted(in_heads.union(*present.values())):
        if company in companies:
            days[day].append(company)

    for texts in old.texts():
        store.put_texts(texts)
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
        stage.write(writes)
        _claim(store, old, list(claims.values()))

    alerts = [Kept(decoded(_alert, data)).write() for _, data in store.newest("alerts", 1_000_000)]
    stage.write(alerts + [write for one in companies.values() for write in one.recent_authors()])
    for company, conversion in companies.items():
        stage.commit(
            shard_of(company),
            company_records={company: conversion.head()},
            updates=[conversion.update],
        )
    store.write_notes("scorers", {digest(one.scorer): one.scorer for one in companies.values()})
    store.observe(old.hours(), 0)
    posted = Counter({str(day): len(owners) for day, owners in days.items()})
    store.once("format-1", {FATES: old.counts(), DAYS_WITH_POSTS: posted})


def _claim(store: RawStore, old: Format1, claims: Sequence[Claim]) -> None:
    for start in range(0, len(claims), _PAGE):
        some = claims[start : start + _PAGE]
        versions = old.versions([claim.post_id for claim in some])
        kept = store.texts([claim.text_id for claim in some])
        # A text that is there learns the time of its post, so that the two age out together.
        texts = [KeptText(c.text_id, c.time_ms, kept[c.text_id].decode(), 1) for c in some if c.text_id in kept]
        store.put_texts(texts)
        store.claim([ClaimRequest(c, versions.get(c.post_id, f"{c.time_ms} 0 -")) for c in some], [], counted=False)
