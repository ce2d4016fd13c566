"""The records that a store holds. Changing how one is encoded changes `FORMAT`."""

import time
from typing import Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from tickerstorm.errors import StoreDamaged
from tickerstorm.records import Mode, Network, Update, Word
from tickerstorm.state.keys import END

T = TypeVar("T")

FORMAT = 3

Stream = Literal["updates", "alerts", "events", "dead-letters"]

FATES, DAYS_WITH_POSTS, UNKNOWN_CASHTAGS = "fates", "days", "cashtags"
"""The groups of counters: inputs by fate, scored posts by day, and cashtags of no known company by day and tag."""

EXPIRING_NETWORK: Network = "x"
"""Its terms limit how long a text may be kept."""

SCORED = "scored"
"""The fate of a post that is stored."""


def decoded(decoder: msgspec.json.Decoder[T] | msgspec.msgpack.Decoder[T], data: bytes | str) -> T:
    """A stored value. Every read goes through here, so that a damaged one gets a message."""
    try:
        return decoder.decode(data)  # type: ignore[arg-type]
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise StoreDamaged(str(error)) from None


class Header(Struct, frozen=True):
    """What a store knows of itself."""

    format: int
    epoch: str
    mode: Mode
    scorer: str
    newest_ms: int = 0
    held_ms: int = 0
    """Where the clock stays while the newest post is a stray one, far ahead of the rest."""
    hours: int = 0
    """In how many hours a source has delivered."""
    revision: int = 0
    """Rises when an hour of the past turns out not to be an outage, which changes every company's `buzz`."""
    rows_from_ms: int | None = None
    """Rows up to this time may have aged out."""
    kept_from: str = "{}"
    """As JSON, the time from which each series with a retention is kept."""
    is_for_live: bool = False
    """Whether a live run may write to it though a writer of another mode has taken it."""

    def admits(self, mode: Mode) -> bool:
        """Whether a writer of this mode may begin without taking the store."""
        return mode == self.mode or (mode == "live" and self.is_for_live)

    @property
    def clock_ms(self) -> int:
        """The store's own idea of now. A live run whose clock was wrong may have left a newest time that is ahead."""
        newest_ms = self.held_ms or self.newest_ms
        return min(newest_ms, int(time.time() * 1000)) if self.admits("live") else newest_ms


class WriterSettings(Struct, frozen=True):
    """The settings of the store's last writer that its readers need."""

    window_h: int
    half_life_s: int
    prior_weight: float = 0.0


class Text(Struct, frozen=True, array_like=True):
    """What is kept of a post apart from its rows, so that it can be deleted, under the original's id."""

    text: str
    words: dict[str, tuple[Word, ...]]


class _BareText(Struct, array_like=True, gc=False):
    text: str


_bare_text = msgspec.json.Decoder(_BareText)


def text_in(data: bytes | str) -> str:
    """An encoded `Text` without its word values, which take most of the time to decode."""
    return decoded(_bare_text, data).text


class KeptText(NamedTuple):
    """An encoded `Text` on its way to the store. An empty one marks a deletion."""

    text_id: str
    time_ms: int
    """The time of the newest post that needs it."""
    value: str
    ttl_s: int | None
    """None for a text that lasts as long as its rows."""


class Claim(Struct, frozen=True, gc=False, array_like=True):
    """A post's claim to be the version that stands, and all that must go when the post ages out."""

    post_id: str
    time_ms: int
    text_id: str
    companies: tuple[str, ...]


class ClaimRequest(NamedTuple):
    claim: Claim
    version: str


class Span(NamedTuple):
    """The cells of one company's series from the key `low` up to but not including `high`."""

    series: str
    company: str
    low: bytes = b""
    high: bytes = END


class Cell(Struct, frozen=True, gc=False, order=True):
    company: str
    key: bytes
    value: bytes


class Write(Struct, frozen=True, gc=False):
    series: str
    company: str
    key: bytes
    value: bytes
    may_exist: bool = True


class Fence(Struct, frozen=True, array_like=True):
    """Names a shard's last commit. The next one holds only if its writer has seen this."""

    offset: int = 0
    token: str = ""
    """Tells two commits at one offset apart, which a failover can bring about."""
    epoch: str = ""
    revision: int = 0
    """With `epoch`, the header as of which all the shard's updates have been worked out."""


class JournalEntry(Struct, frozen=True, array_like=True):
    """What one commit changed, so that another writer of the shard need read only that again."""

    fence: Fence
    changed_from_ms: dict[str, int]


class Commit(Struct):
    """All that one round changes in one shard. It is written whole, and only if the shard's fence is still `after`."""

    shard: int
    epoch: str
    after: Fence
    entry: JournalEntry
    company_records: dict[str, bytes] = {}
    writes: list[Write] = []
    drops: list[Span] = []
    updates: list[Update] = []
    messages: list[tuple[Stream, bytes]] = []
    indexed: list[tuple[int, bytes | memoryview, bytes | memoryview]] = []
    """Each row's time, record and word hashes, of which `index.segments.finish` makes a write."""
    announced: bool = True
    """Whether the updates are news, as they are unless a store is being migrated."""
