"""The records that a store holds. Changing how one is encoded changes `FORMAT`."""

from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from tickerstorm.records import Label, Mode, Network, Update, Via, Word

FORMAT = 1

Key = tuple[str, int, str, str]
"""A cell's address: its kind, its day since 1970, its company and its name. Cells are dropped by kind and day."""

Stream = Literal["updates", "alerts", "events", "dead-letters"]

FULL_WEIGHT = 1_000_000
"""Weights are kept in millionths, so that their sums are exact in any order."""


class Header(Struct, frozen=True):
    """What a store knows of itself."""

    format: int
    epoch: str
    mode: Mode
    scorer: str
    newest_ms: int = 0
    first_day: int = 0
    """The rows of earlier days are folded, and posts of those days are too late."""
    revision: int = 0
    """Rises when the past changes under every company: a day is folded, or an hour turns out not to be an outage."""
    unsettled_hour: int | None = None
    """Companies with posts since this hour may have a `buzz` that predates such a change."""


class Row(Struct, gc=False, array_like=True):
    """One company in one post: a cell of the kind `rows`, named by the post's id."""

    post_id: str
    time_ms: int
    author: str | None
    fingerprint: str
    original_id: str | None
    network: Network
    via: Via
    label: Label
    sentiment: float
    retweet: float
    follower: float
    score: float
    event: str | None
    base_weight: int
    """What the post weighs by its own text."""
    weight: int
    """What it weighs among the day's other posts."""


class Entry(Struct, gc=False, array_like=True):
    """A row on its way to the store, with the terms of its post, which are not kept with it."""

    row: Row
    terms: tuple[str, ...] = ()


class Text(Struct, frozen=True, array_like=True):
    """What is kept of a post only for a while, under the original's id."""

    text: str
    words: dict[str, tuple[Word, ...]]


class Claim(Struct, frozen=True, gc=False, array_like=True):
    """A post's bid to be the version that stands."""

    post_id: str
    day: int
    version: str
    text_id: str
    text: str


class Commit(Struct):
    """All that one batch changes of one company. It holds if the company's `seq` is still one below the update's."""

    update: Update
    head: bytes
    cells: dict[Key, bytes]
    new_rows: dict[int, int]
    """How many rows each day gains."""
    messages: list[tuple[Stream, bytes]]


class CellReader(Protocol):
    """The part of a store that figures are read from."""

    def cells(self, keys: Sequence[Key]) -> dict[Key, bytes]:
        """Those of the cells that exist."""

    def scan(self, kind: str, first_day: int, last_day: int, company: str | None = None) -> Iterator[tuple[Key, bytes]]:
        """The cells of one kind, of one company or all, day by day. Both days are included."""
