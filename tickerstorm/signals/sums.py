"""A company's exact sums by minute, half hour and day, kept apart by source and by the kind of talk.

They are whole numbers, so they come out the same in any order, and they outlive the rows that they were made from.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal
from zlib import crc32

from msgspec import Struct, msgpack

from tickerstorm.state.cells import Cells, Series, series_of
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.times import DAY_MS, HOUR_MS, MINUTE_MS

SCORE_UNIT = 10_000
"""Scores are summed in ten-thousandths, which is their published precision."""

RECENCY_UNIT = 10_000

THIN_BELOW = 3
"""A window is thin with less weight than this, or with fewer authors unless outlets give it that weight."""

HALF_HOUR_MS = HOUR_MS // 2
"""An hour is kept in halves, since some exchanges close on the half hour."""

Talk = Literal["m", "c", "o"]
COUNTED: Talk = "m"
"""The posts that count towards the score."""
CONSUMER: Talk = "c"
OTHER: Talk = "o"


class Sums(Struct, gc=False, array_like=True, omit_defaults=True):
    mentions: int = 0
    """A post that is in two kinds of talk is a mention in only the first."""
    positive: int = 0
    neutral: int = 0
    negative: int = 0
    weight: int = 0
    scored: int = 0
    """The weight times the score."""
    # Only hours have the rest.
    squared: int = 0
    volume: int = 0
    recent_weight: int = 0
    recent_scored: int = 0
    """With `recent_weight`, weighted by recency within the hour."""
    last_ms: int = 0
    """How far into the hour the newest post is."""
    authors: tuple[int, ...] = ()
    """The smallest few hashes of its authors, which tell whether there are `THIN_BELOW` of them."""
    from_outlets: int = 0
    """The part of `weight` that is outlets' items."""

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.mentions + other.mentions,
            self.positive + other.positive,
            self.neutral + other.neutral,
            self.negative + other.negative,
            self.weight + other.weight,
            self.scored + other.scored,
            self.squared + other.squared,
            self.volume + other.volume,
            self.recent_weight + other.recent_weight,
            self.recent_scored + other.recent_scored,
            self.last_ms if self.last_ms > other.last_ms else other.last_ms,
            _few({*self.authors, *other.authors}),
            self.from_outlets + other.from_outlets,
        )

    @property
    def posts(self) -> int:
        return self.positive + self.neutral + self.negative

    @property
    def mean(self) -> float | None:
        return round(self.scored / self.weight) / SCORE_UNIT if self.weight else None


Parts = dict[str, Sums]
"""A cell. `part_name` names each part."""

MINUTES: Series[Parts] = series_of("minute", Parts, dict, held=2, codec=msgpack)
"""A cell for each hour, with a part for each minute. The sums of longer times can outgrow MessagePack's 64 bits."""
HOURS: Series[Parts] = series_of("hour", Parts, dict, held=2)
DAYS: Series[Parts] = series_of("day", Parts, dict, held=2)


def part_name(talk: Talk, step: int, source: str) -> str:
    """`step` is the minute or the half hour within the cell."""
    return f"{talk}{step} {source}"


def step_and_source(name: str) -> tuple[int, str]:
    step, _, source = name[1:].partition(" ")
    return int(step), source


def total(parts: Iterable[Sums]) -> Sums:
    return sum(parts, Sums())


def of_talk(cell: Parts, talk: Talk) -> Sums:
    found = None
    for name in cell:
        if name[0] == talk:
            found = cell[name] if found is None else found + cell[name]
    return found or Sums()


def change(cells: Cells, before: Row | None, row: Row, half_life_s: int) -> None:
    """Adds a row to its minute, hour and day, in place of what it was `before`."""
    if before:
        _add(cells, before, half_life_s, -1)
    _add(cells, row, half_life_s, 1)


def _add(cells: Cells, row: Row, half_life_s: int, sign: int) -> None:
    into_hour_ms, source = row.time_ms % HOUR_MS, row.network
    hour_ms = row.time_ms - into_hour_ms
    minutes = cells.get(MINUTES, hour_ms, "", True)
    hour = cells.get(HOURS, hour_ms, "", True)
    day = cells.get(DAYS, hour_ms - hour_ms % DAY_MS, "", True)
    mention = sign
    for talk in talks_of(row):
        names = _names(talk, into_hour_ms // MINUTE_MS, source)
        parts = (
            minutes.get(names[0]) or minutes.setdefault(names[0], Sums()),
            day.get(names[1]) or day.setdefault(names[1], Sums()),
            hour.get(names[2]) or hour.setdefault(names[2], Sums()),
        )
        for part in parts:
            part.mentions += mention
        if talk != OTHER:
            add_to(parts, row, talk, sign, half_life_s)
        mention = 0


@lru_cache(maxsize=4096)
def _names(talk: Talk, minute: int, source: str) -> tuple[str, str, str]:
    return part_name(talk, minute, source), part_name(talk, 0, source), part_name(talk, minute // 30, source)


def talks_of(row: Row) -> tuple[Talk, ...]:
    if row.kind == "consumer":
        return (COUNTED, CONSUMER) if row.kind_weight else (CONSUMER,)
    return (COUNTED,) if row.kind_weight else (OTHER,)


def add_to(parts: Sequence[Sums], row: Row, talk: Talk, sign: int, half_life_s: int | None) -> None:
    """With a half-life, the last of the parts is an hour's."""
    share, label = row.kind_weight if talk == COUNTED else FULL_WEIGHT, row.label
    weight, score = sign * (row.weight if talk == COUNTED else row.spam_weight), round(row.score * SCORE_UNIT)
    scored = weight * score
    for sums in parts:
        if label == "neutral":
            sums.neutral += sign
        elif label == "positive":
            sums.positive += sign
        else:
            sums.negative += sign
        sums.weight += weight
        sums.scored += scored
    if half_life_s:
        into_hour_ms = row.time_ms % HOUR_MS
        recent = weight * round(RECENCY_UNIT * 2 ** (into_hour_ms / 1000 / half_life_s))
        sums.squared += scored * score
        sums.volume += sign * (row.volume * share // FULL_WEIGHT)
        sums.recent_weight += recent
        sums.recent_scored += recent * score
        if into_hour_ms > sums.last_ms:
            sums.last_ms = into_hour_ms
        if row.details:
            sums.from_outlets += weight
        author, known = crc32((row.author or row.post_id).encode()) & 0xFFFF, sums.authors
        if len(known) < THIN_BELOW or author < known[-1]:
            sums.authors = _few({*known, author})


def _few(authors: set[int]) -> tuple[int, ...]:
    return tuple(sorted(authors)[:THIN_BELOW])
