"""Keeps a store within its bounds. It needs no fence: it only removes what is behind every owner."""

import time
from collections.abc import Mapping

import msgspec

from tickerstorm.commit import shared_ids
from tickerstorm.commit.access import StoreAccess
from tickerstorm.index import segments
from tickerstorm.settings import Settings
from tickerstorm.signals import alerts, events, rows, samples, sums
from tickerstorm.signals.baseline import KEPT_H
from tickerstorm.signals.company_record import company_record_in
from tickerstorm.state.keys import just_after, key_of
from tickerstorm.state.records import DAYS_WITH_POSTS, UNKNOWN_CASHTAGS, Header, Span
from tickerstorm.store import Store
from tickerstorm.store.alert_texts import text_ids_of_alerts
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY

STRAY_DAYS = 7
STRAY_POSTS = 10
"""Fewer posts than this, that long after many more, are strays. They do not move the store's clock."""

MIN_LEAP_S = 24 * 3600
LEAP_DOUBTED_S = 600
"""A clock that is set wrong for a moment must not make anything expire. A long sleep looks the same at first."""

CASHTAG_DAYS = 7
CASHTAGS_KEPT = 2000

_POSTS_AT_A_TIME = 4000


_SERIES_BY_SETTING = {
    "minute_retention_days": (sums.MINUTES.name,),
    "hour_retention_days": (sums.HOURS.name,),
    "day_retention_days": (sums.DAYS.name, alerts.SERIES),
    "topic_retention_days": (samples.HOURLY.name, samples.DAILY.name, events.SERIES.name, events.ANNOUNCED.name),
}


class _SteadyClock:
    """The wall clock, but one that has leapt ahead is believed only once it has stayed there for a while."""

    def __init__(self) -> None:
        self._ahead_s = time.time() - time.monotonic()
        self._agreed_at = time.monotonic()

    def now_ms(self) -> int:
        running_s = time.monotonic()
        ahead_s = time.time() - running_s
        if ahead_s - self._ahead_s < MIN_LEAP_S or running_s - self._agreed_at > LEAP_DOUBTED_S:
            self._ahead_s, self._agreed_at = ahead_s, running_s
        return round((running_s + self._ahead_s) * 1000)


_clock = _SteadyClock()


def tidy(access: StoreAccess) -> None:
    """Does a little at a time, so call it every few seconds."""
    store, header, now_ms = access.store, access.header(), _clock.now_ms()
    days = {int(day): posts for day, posts in store.counters(DAYS_WITH_POSTS).items() if day.lstrip("-").isdecimal()}
    if access.mode != "live" or header.held_ms:
        header = _set_clock(store, header, days)
    if access.mode == "live" and header.mode != "live" and header.is_for_live:
        store.amend({"mode": "live"}, only_if=("epoch", header.epoch))
    _age_out_rows(access, header)
    # A day that is yet to come is from a time when the clock was wrong.
    today = now_ms // DAY_MS if header.admits("live") else LAST_DAY
    past_days = sorted([day for day in days if day <= today])
    _prune(access, header, past_days)
    _prune_cashtags(store, min([header.clock_ms // DAY_MS, *past_days[-1:]]))
    store.sweep(now_ms, now_ms if access.mode == "live" else header.clock_ms)
    access.check_evictions()


def _set_clock(store: Store, header: Header, days: Mapping[int, int]) -> Header:
    last_day, later, posts = header.newest_ms // DAY_MS, 0, sum(days.values())
    following = last_day
    for day in sorted(days, reverse=True):
        if later >= STRAY_POSTS or 5 * later > posts - later:
            break
        if following - day > STRAY_DAYS:
            last_day = day
        later, following = later + days[day], day
    held_ms = 0
    if last_day < header.newest_ms // DAY_MS and header.mode != "live":
        hours = [hour for hour in store.observed(last_day * 24) if hour < (last_day + 1) * 24]
        held_ms = (max(hours, default=last_day * 24) + 1) * HOUR_MS - 1
    if held_ms != header.held_ms:
        store.amend({"held_ms": str(held_ms)}, only_if=("epoch", header.epoch))
    return msgspec.structs.replace(header, held_ms=held_ms)


def _age_out_rows(access: StoreAccess, header: Header) -> None:
    """Past `max_rows`, the oldest posts lose their rows, texts and hourly topics. Their bars and figures stay."""
    store, most, aged_ms = access.store, access.settings.max_rows, header.rows_from_ms
    excess = store.row_count() - most
    if excess > 0:
        # Going a little under the limit saves doing this for every batch.
        excess += min(most // 50, 1000)
    while excess > 0 and (oldest := store.oldest_claims(min(excess, _POSTS_AT_A_TIME))):
        going, last = [], {}
        for claim in oldest:
            if excess > 0:
                going.append(claim)
                last.update(dict.fromkeys(claim.companies, claim))
                excess -= len(claim.companies)
        # First the door closes, so that a copy of one of these posts is not taken for a new one.
        aged_ms = going[-1].time_ms if aged_ms is None else max(aged_ms, going[-1].time_ms)
        store.amend({"rows_from_ms": str(aged_ms)}, only_if=("epoch", header.epoch))
        spans = segments.aged_out(aged_ms) + shared_ids.listings_of([claim.post_id for claim in going])
        for company, claim in last.items():
            spans.append(Span(rows.SERIES, company, high=just_after(key_of(claim.time_ms, claim.post_id))))
            spans.append(Span(samples.HOURLY.name, company, high=key_of(aged_ms - aged_ms % HOUR_MS)))
        store.drop(spans)
        store.forget(going)


def _prune(access: StoreAccess, header: Header, days: list[int]) -> None:
    """Retention counts back over the days that have posts, so a post with a stray date moves it by one day."""
    store = access.store
    kept_from: dict[str, int] = {}
    for setting, names in _SERIES_BY_SETTING.items():
        kept = getattr(access.settings, setting)
        # A recording is replayed to be looked at, all of it.
        if len(days) > kept + 1 and (access.mode == "live" or kept != getattr(Settings(), setting)):
            kept_from |= dict.fromkeys(names, days[-kept - 1] * DAY_MS)
    if (encoded := msgspec.json.encode(kept_from).decode()) == header.kept_from:
        return
    spans = []
    for company, record in ({"": b""} | store.company_records(store.companies())).items():
        state = company_record_in(record)
        newest = [
            ms for ms, n in ((state.counted_ms, state.counted), (state.consumer_ms, state.consumer_mentions)) if n
        ]
        for series, from_ms in kept_from.items():
            if series == sums.HOURS.name:
                # The figures at any time rest on the four weeks before it.
                from_ms = min([from_ms, *newest]) - KEPT_H * HOUR_MS
            spans.append(Span(series, company, high=key_of(from_ms)))
    if alerts.SERIES in kept_from:
        store.release_texts(text_ids_of_alerts(store, kept_from[alerts.SERIES] - 1), header.rows_from_ms or 0)
    store.drop(spans)
    store.amend({"kept_from": encoded}, only_if=("epoch", header.epoch))


def _prune_cashtags(store: Store, last_day: int) -> None:
    counts = store.counters(UNKNOWN_CASHTAGS)
    days = {name: day for name in counts if (day := name.partition(" ")[0]).isdecimal()}
    recent = [name for name, day in days.items() if int(day) > last_day - CASHTAG_DAYS]
    kept = sorted(recent, key=counts.__getitem__, reverse=True)
    if going := counts.keys() - (kept[: CASHTAGS_KEPT // 2] if len(kept) > CASHTAGS_KEPT else kept):
        store.drop_counters(UNKNOWN_CASHTAGS, going)
