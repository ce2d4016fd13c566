"""The part of a store that history is read from."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from tickerstorm.state.records import Cell, Span


class CellReader(Protocol):
    def companies(self) -> list[str]:
        """The companies that have had a post, in order."""

    def pages(self, spans: Sequence[Span], limit: int, reverse: bool = False) -> list[list[Cell]]:
        """The first cells of each span, or the last ones from the end."""

    def walk(self, span: Span, reverse: bool = False, page: int = ...) -> Iterator[Cell]:
        """Every cell of a span, read a page at a time."""

    def scan(
        self, series: str, company: str | None, first_ms: int, last_ms: int, reverse: bool = False, page: int = ...
    ) -> Iterator[Cell]:
        """The cells of one company or all, in the order of time. Both ends are included."""
