"""The saved position of a source whose store may lose data."""

from tickerstorm.commit.access import StoreAccess
from tickerstorm.pipeline.position import BOOK, Position
from tickerstorm.sources.base import Source


class EpochPosition(Position):
    """A position with an `epoch` holds only in that one, since what lies before it may be missing from the next.

    One without holds in any, and is saved again in each, in case it was among what the store lost.
    """

    def __init__(self, access: StoreAccess, source: Source, epoch: str) -> None:
        super().__init__(access.store, source)
        self._access = access
        self._note = f"{source.name}@{epoch}" if epoch else source.name
        self._written: tuple[str, str] | None = None

    def stored(self) -> str | None:
        notes = self._store.notes(BOOK)
        if ended := [note for note in notes if note.startswith(f"{self._source.name}@") and note != self._note]:
            self._store.write_notes(BOOK, {}, drop=ended)
        return notes.get(self._note)

    def save(self) -> None:
        if (position := self._reached) is not None:
            written = position, self._access.header().epoch
            if written != self._written:
                self._store.write_notes(BOOK, {self._note: position})
                self._written = written
