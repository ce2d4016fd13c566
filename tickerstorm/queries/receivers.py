"""How far delivery has come with each receiver of alerts."""

from datetime import UTC, datetime, timedelta

import msgspec
from msgspec import Struct

from tickerstorm.state.notebook import Notebook
from tickerstorm.state.records import decoded

BOOK = "delivery"

IN_USE_FOR = timedelta(seconds=90)
"""A run marks its receivers more often than this."""


class ReceiverState(Struct, frozen=True, kw_only=True):
    receiver: str
    """Its service, such as `webhook`, `ntfy` or `ntfy 2`, and never its address."""
    problem: str | None = None
    """Why the last try failed, if it did."""
    failing_since: datetime | None = None
    delivered_at: datetime | None = None


class Progress(ReceiverState, frozen=True, kw_only=True):
    """A receiver's note, which lies under a digest of its address."""

    cursor: str
    """In the stream of alerts. Every later alert that has a `seen_at` is owed."""
    done_until: datetime
    """The same place as a time, for when the stream has lost the cursor."""
    marked_at: datetime
    sender: str | None = None
    """The process whose turn it is."""
    brief_day: str = ""


_progress = msgspec.json.Decoder(Progress)


def progress_in(note: str) -> Progress:
    return decoded(_progress, note)


def receiver_states(notebook: Notebook) -> list[ReceiverState]:
    """The receivers of the runs that are going on."""
    every = sorted(map(progress_in, notebook.notes(BOOK).values()), key=lambda one: one.receiver)
    in_use = [one for one in every if datetime.now(UTC) - one.marked_at < IN_USE_FOR]
    return msgspec.convert(msgspec.to_builtins(in_use), list[ReceiverState])
