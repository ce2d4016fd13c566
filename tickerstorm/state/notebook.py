"""The part of a store that keeps notes."""

from collections.abc import Iterable, Mapping
from typing import Protocol


class Notebook(Protocol):
    """Small named tables of text in the store, for what must outlive a process. Safe to use from any thread.

    Each call raises `StoreUnavailable` while the store is away.
    """

    def notes(self, book: str) -> dict[str, str]:
        """Every note in a book."""

    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None:
        """Sets some notes and removes others, atomically."""

    def swap_note(self, book: str, name: str, old: str | None, new: str) -> bool:
        """Sets a note only if it is still `old`, where None stands for no note. Says whether it did."""
