"""Turns one company's records of format 1 into those of format 2."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from tickerstorm.records import Label, Update, Via
from tickerstorm.signals import authors, events, rows, samples, sums
from tickerstorm.signals.baseline import Figures, Scoring
from tickerstorm.signals.company_record import NEVER_MS, CompanyRecord, Fired, digest
from tickerstorm.signals.sums import COUNTED, HALF_HOUR_MS, RECENCY_UNIT, Parts, Sums, part_name
from tickerstorm.signals.timeline import new_story
from tickerstorm.state.keys import key_of
from tickerstorm.state.records import Write, decoded
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.times import DAY_MS, HOUR_MS, MINUTE_MS, to_ms

KINDS = ("rows", "minute", "hour", "day", "topics", "topic-days", "events", "announced")
"""The cells that are carried over. Those of spam groups are not: the rows have their weights."""

UNKNOWN_SOURCE = ""
"""Format 1 did not keep bars by source, so only the rows that are left can tell."""


class OldRow(Struct, array_like=True):
    post_id: str
    time_ms: int
    author: str | None
    fingerprint: str
    original_id: str | None
    network: str
    via: Via
    label: Label
    sentiment: float
    retweet: float
    follower: float
    score: float
    event: str | None
    base_weight: int
    weight: int


class OldHead(Struct):
    scorer: str
    since_hour: int = 0
    hours: dict[int, tuple[int, int, int, int, int, int, int, int]] = {}
    authors: dict[int, list[int]] = {}
    fired: dict[str, Fired] = {}


_old_row = msgspec.json.Decoder(OldRow)
_old_head = msgspec.json.Decoder(OldHead)
_old_bar = msgspec.json.Decoder(tuple[int, int, int, int, int])
_update = msgspec.json.Decoder(Update)


class Conversion:
    """Every post of format 1 counted towards the score, so each is taken for market talk."""

    def __init__(self, company: str, head: bytes, latest: bytes) -> None:
        self._company = company
        self._old = decoded(_old_head, head)
        self.update = decoded(_update, latest)
        self.scorer = self._old.scorer
        self._half_life_s = int(self.scorer.partition("half-life ")[2].partition(" ")[0] or 3 * 3600)

    def head(self) -> bytes:
        old, update, as_of_ms = self._old, self.update, to_ms(self.update.as_of)
        recent = sum([old.hours[hour][3] for hour in old.authors if hour in old.hours]) / FULL_WEIGHT
        counts = update.positive, update.neutral, update.negative
        after_ms = old.since_hour * HOUR_MS - 1 if old.since_hour else NEVER_MS
        head = CompanyRecord(
            scorings=[Scoring(after_ms, digest(old.scorer), self._half_life_s)],
            seq=update.seq,
            mentions=update.mentions,
            as_of_ms=as_of_ms,
            counted=update.mentions,
            counted_ms=as_of_ms,
            figures=Figures(
                update.score, update.change, update.z, update.buzz, *counts, update.provisional, recent, recent
            ),
            authors=update.authors,
            fired=old.fired,
        )
        return msgspec.json.encode(head)

    def days_in_head(self) -> set[int]:
        return {hour // 24 for hour in self._old.hours}

    def recent_authors(self) -> list[Write]:
        return [
            self._write(authors.SERIES.name, hour * HOUR_MS, struct.pack(f"={len(hashes)}I", *hashes))
            for hour, hashes in self._old.authors.items()
        ]

    def rows(self, cells: Mapping[str, Mapping[str, bytes]]) -> list[Row]:
        """A day's rows. Each text is a story, since near-copies can no longer be told."""
        terms = {
            post.post_id: post.terms[1:-1].split(samples.SEPARATOR)
            for data in cells["topics"].values()
            for post in samples.HOURLY.decode(data)
        }
        found = []
        for data in cells["rows"].values():
            *same, weight = msgspec.structs.astuple(decoded(_old_row, data))
            row = Row(*same)
            row.spam_weight, row.volume, row.story, row.scorer = weight, weight, new_story(row), digest(self.scorer)
            row.term_hashes = rows.term_hashes(terms.get(row.post_id, ()))
            found.append(row)
        return found

    def day(self, day: int, cells: Mapping[str, Mapping[str, bytes]], day_rows: list[Row]) -> Iterator[Write]:
        start_ms = day * DAY_MS
        for row in day_rows:
            yield Write(rows.SERIES, self._company, key_of(row.time_ms, row.post_id), rows.encode(row))
        for name, data in cells["topics"].items():
            yield self._write(samples.HOURLY.name, start_ms + int(name) * HOUR_MS, data)
        for data in cells["topic-days"].values():
            yield self._write(samples.DAILY.name, start_ms, data)
        for kind in (events.SERIES.name, events.ANNOUNCED.name):
            for name, data in cells[kind].items():
                yield Write(kind, self._company, key_of(start_ms, name), data)

        bars = {kind: {int(n): _sums(data) for n, data in cells[kind].items()} for kind in ("minute", "hour", "day")}
        bars["hour"] |= {hour % 24: self._hour(hour) for hour in self._old.hours if hour // 24 == day}
        for series, bar_ms, cell_ms, step_ms in (
            (sums.MINUTES, MINUTE_MS, HOUR_MS, MINUTE_MS),
            (sums.HOURS, HOUR_MS, HOUR_MS, HALF_HOUR_MS),
            (sums.DAYS, DAY_MS, DAY_MS, DAY_MS),
        ):
            members: dict[int, list[Row]] = defaultdict(list)
            for row in day_rows:
                members[row.time_ms % DAY_MS // bar_ms].append(row)
            made: dict[int, Parts] = defaultdict(dict)
            half_life_s = self._half_life_s if series is sums.HOURS else None
            for number, bar in bars[series.name].items():
                parts = made[number * bar_ms // cell_ms]
                if len(members[number]) == bar.mentions:
                    for row in members[number]:
                        name = part_name(COUNTED, row.time_ms % cell_ms // step_ms, row.network)
                        sums.add_to([parts.setdefault(name, Sums())], row, COUNTED, 1, half_life_s)
                        parts[name].mentions += 1
                else:
                    last_ms = (number + 1) * bar_ms - 1
                    parts[part_name(COUNTED, last_ms % cell_ms // step_ms, UNKNOWN_SOURCE)] = (
                        _as_hour(bar) if half_life_s else bar
                    )
            for number, parts in made.items():
                yield self._write(series.name, start_ms + number * cell_ms, series.encode(parts))

    def _hour(self, hour: int) -> Sums:
        old = self._old.hours[hour]
        return Sums(sum(old[:3]), *old[:6], volume=old[3], recent_weight=old[6], recent_scored=old[7])

    def _write(self, series: str, time_ms: int, value: Any) -> Write:
        return Write(series, self._company, key_of(time_ms), value)


def _sums(data: bytes) -> Sums:
    bar = decoded(_old_bar, data)
    return Sums(sum(bar[:3]), *bar)


def _as_hour(bar: Sums) -> Sums:
    """An hour without its rows. If its head had dropped it too, its posts are taken to be alike."""
    if not bar.recent_weight:
        bar.squared, bar.volume = bar.scored**2 // max(1, bar.weight), bar.weight
        bar.recent_weight, bar.recent_scored = bar.weight * RECENCY_UNIT, bar.scored * RECENCY_UNIT
    bar.last_ms = HOUR_MS - 1
    return bar
