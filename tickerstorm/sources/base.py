"""What a source offers to the spout and to the embedded engine alike."""

from typing import Protocol

from tickerstorm.records import Batch, Mode, SourceHealth


class Source(Protocol):
    """A stream of batches that never blocks its caller for longer than it asks."""

    name: str
    """Names the saved position and the health report: `x`, `bluesky`, `demo`, or `file:` and what identifies it."""

    mode: Mode

    def start(self, position: str | None) -> None:
        """Begins to read just after `position`, which is that of an earlier batch, or from the start."""

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        """Gives what is ready, up to `limit` posts and `MAX_BATCH_CHARS` characters, or None after `wait_s`.

        A batch with no posts still carries counts, deletions or a position. A fault that ends the source for good
        raises `TickerstormError`; one that the user can cure while it runs shows in `health()` as `failed`.
        """

    def committed(self, position: str) -> None:
        """Says that every batch up to the one with this position is in the store."""

    @property
    def finished(self) -> bool:
        """Whether the last batch has been given. Never true of a live source."""

    def health(self) -> SourceHealth:
        """The source's state now. Safe to call from any thread."""

    def close(self) -> None:
        """Stops reading, within two seconds."""


MAX_BATCH_CHARS = 1_000_000
"""A batch is full once its texts reach this length, however few posts it has."""
