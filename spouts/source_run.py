"""One reading of a source, from its saved position on."""

import hashlib
import secrets
import time
from contextlib import ExitStack, closing
from pathlib import Path

from spouts.pending import PendingBatches
from spouts.position import EpochPosition
from stormkit.plan import Plan
from stormkit.wire import pack
from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.retention import tidy
from tickerstorm.pipeline.background import Background
from tickerstorm.pipeline.heartbeat import Pulse
from tickerstorm.records import Batch
from tickerstorm.sources.base import Source
from tickerstorm.sources.catalogue import mode_of, open_source
from tickerstorm.store import open_store

# Acks wait while `next_tuple` does, so it is brief while batches are in flight, and long when nothing is moving.
BUSY_WAIT_S = 0.003
IDLE_WAIT_S = 0.1

GATHER_S, MAX_GATHER_S = 0.025, 0.1
SMALL_IN_FLIGHT = 4
"""A batch costs the bolts milliseconds however small it is. So after a small one, posts gather for `GATHER_S`, or for
as long as spaces this many batches evenly along their way."""

LARGE_POSTS = 200
"""A batch of this many posts has little to gain by growing, so the next leaves at once to keep every bolt busy."""


class SourceRun:
    """A started source, with its background threads and its batches in flight."""

    def __init__(self, plan: Plan, index: int) -> None:
        settings, name = plan.settings, plan.sources[index]
        store = open_store(settings)
        self._access = access = StoreAccess(store, settings, mode_of(name), plan.model_version)
        self.key = secrets.token_hex(4)
        """Tells this run's acks and joins from those of an earlier one, which may still be about."""
        self.pending = PendingBatches(plan.window)
        self.outlived = False
        """Whether the store has lost data that a new run, from the source's start, would give it back."""
        self._batch_size = plan.batch_size
        self._next_at = 0.0
        self._drained = False
        self._oldest_sent_at: float | None = None
        with ExitStack() as stack:
            stack.enter_context(store)
            self._source: Source = stack.enter_context(closing(open_source(settings, store, name)))
            epoch = access.header().epoch
            can_start_again = access.mode != "live" and not Path(name).is_fifo()
            self._only_epoch = epoch if can_start_again else ""
            self.position = EpochPosition(access, self._source, self._only_epoch)
            self._source.start(self.position.stored())
            chores = [self._check_epoch, self.position.save, Pulse(access, self._source, self._lag_s).beat]
            background = Background(access, [*chores, lambda: tidy(access)] if index == 0 else chores)
            background.start()
            stack.callback(background.stop)
            self.close = stack.pop_all().close

    def read(self) -> None:
        """Adds a batch to the pending ones if there is room for it, or else waits a moment."""
        pending, source = self.pending, self._source
        self._oldest_sent_at = pending.oldest_sent_at
        self._drained = source.finished and not pending
        wait_s = min(max(BUSY_WAIT_S, self._lag_s() / 50), IDLE_WAIT_S) if pending else IDLE_WAIT_S
        if source.finished or not pending.wants_more():
            time.sleep(wait_s)
        elif (early_s := self._next_at - time.monotonic()) > 0:
            time.sleep(min(early_s, GATHER_S))
        elif batch := source.poll(self._batch_size, wait_s):
            if len(batch.posts) < min(self._batch_size, LARGE_POSTS):
                spaced_s = min(pending.latency_s / SMALL_IN_FLIGHT, MAX_GATHER_S)
                self._next_at = time.monotonic() + max(GATHER_S, spaced_s)
            payload = pack(batch)
            pending.add((self._id_of(batch, payload), self._only_epoch, payload), batch.position)

    def _id_of(self, batch: Batch, payload: str) -> str:
        """A recording gives the same batch again after a restart, and under the same id it is not counted again.

        That holds in a new epoch too: a store that has lost a batch's counts has lost its id with them.
        """
        if self._source.mode == "live" or batch.position is None:
            return secrets.token_hex(8)
        return hashlib.blake2b((self._source.name + payload).encode(), digest_size=8).hexdigest()

    def _check_epoch(self) -> None:
        if self._only_epoch and self._access.header().epoch != self._only_epoch:
            self.outlived = True

    def _lag_s(self) -> float:
        """Never 0 while something is left to commit, since the heartbeat would then say `finished`."""
        if (since := self._oldest_sent_at) is not None:
            return time.monotonic() - since
        return BUSY_WAIT_S if self.outlived or (self._source.finished and not self._drained) else 0.0
