"""A batch as the steps hand it to the store."""

from msgspec import Struct

from tickerstorm.records import DeadLetter
from tickerstorm.state.rows import Entry, Row

DEAD_LETTER, MALFORMED = "dead-letter", "malformed"
"""With `SCORED`, the fates of an input. Any other is a reason for dropping it."""

Entries = dict[str, list[Entry]]
"""Each company's rows of one batch."""


class Tally(Struct):
    """What became of a batch's inputs that are no longer in it, and the time that they all covered."""

    dropped: dict[str, int]
    dead: list[DeadLetter]
    deleted: list[str]
    hours: list[int]
    newest_ms: int
    unknown_cashtags: dict[str, int] = {}
    """How many posts had each cashtag that names no company that we know, in capitals and without its `$`."""


class StorablePost(Struct, frozen=True, gc=False, array_like=True):
    """A post as the store needs it."""

    checksum: int
    """Tells one version of a post's text from another."""
    text: str
    """An encoded `Text`."""
    entries: dict[str, Entry]

    @property
    def row(self) -> Row:
        """One of its rows, for what they all have in common."""
        return next(iter(self.entries.values())).row


class ScoredBatch(Struct):
    posts: list[StorablePost]
    tally: Tally
