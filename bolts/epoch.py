"""Keeps a recording's batches out of an epoch that began after they were read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tickerstorm.commit.access import StoreAccess
from tickerstorm.state.records import Header


class _EpochEndedError(Exception):
    pass


class EpochWriter(StoreAccess):
    """In a new epoch the spout reads a recording again from its start. Were the batches that are still in flight
    committed first, all before them would count as late arrivals, which raise no alerts."""

    _only_in = ""

    @contextmanager
    def only_in(self, epoch: str) -> Iterator[None]:
        """Leaves the block as soon as the store is seen to be in another epoch. An empty `epoch` stands for any."""
        self._only_in = epoch
        try:
            with suppress(_EpochEndedError):
                yield
        finally:
            self._only_in = ""

    def header(self) -> Header:
        header = super().header()
        if self._only_in not in ("", header.epoch):
            raise _EpochEndedError
        return header
