"""The spout: batches from one source, each replayed until it is in the store."""

import hashlib
import os
import secrets
import signal
import threading
import time
from contextlib import ExitStack, closing
from typing import Any

import msgspec
from streamparse import Spout

from spouts.ledger import Ledger
from stormkit.plan import Plan
from stormkit.task import Task
from stormkit.wire import FIELDS, pack
from tickerstorm.engine.keeper import Keeper, saved_position
from tickerstorm.engine.publisher import Publisher
from tickerstorm.engine.sources import mode_of, open_source
from tickerstorm.records import Batch
from tickerstorm.sources.base import Source
from tickerstorm.store import open_store

# Acks wait while `next_tuple` does, so it is brief while batches are in flight, and long when nothing is moving.
BUSY_WAIT_S = 0.003
IDLE_WAIT_S = 0.1
RETRY_S = 2.0

PARTIAL_IN_FLIGHT = 2
"""While the source has less than a full batch, few leave at a time: the next then grows instead of queueing."""


class Feed:
    """A started source, with its keeper and its batches in flight."""

    def __init__(self, plan: Plan, index: int) -> None:
        settings = msgspec.structs.replace(plan.settings, source=plan.sources[index])
        store = open_store(settings)
        publisher = Publisher(store, settings, mode_of(settings.source), plan.model_version)
        self.ledger = Ledger(plan.window)
        self._batch_size = plan.batch_size
        self._full = True
        self._drained = False
        self._oldest_sent_at: float | None = None
        with ExitStack() as stack:
            stack.enter_context(store)
            self.source: Source = stack.enter_context(closing(open_source(settings, store)))
            publisher.header()
            self.source.start(saved_position(store, self.source))
            self.keeper = Keeper(publisher, self.source, self._lag_s, tidies=index == 0)
            self.keeper.start()
            stack.callback(self.keeper.stop)
            self.close = stack.pop_all().close

    def read(self) -> None:
        """Adds a batch to the ledger if there is room for one, or else waits a moment."""
        self._oldest_sent_at = self.ledger.oldest_sent_at
        self._drained = self.source.finished and not self.ledger
        wait_s = min(max(BUSY_WAIT_S, self._lag_s() / 50), IDLE_WAIT_S) if self.ledger else IDLE_WAIT_S
        room = self.ledger.wants_more(self.ledger.max_window if self._full else PARTIAL_IN_FLIGHT)
        if self.source.finished or not room:
            time.sleep(wait_s)
        elif batch := self.source.poll(self._batch_size, wait_s):
            self._full = len(batch.posts) >= self._batch_size
            payload = pack(batch)
            self.ledger.add((self._id_of(batch, payload), payload), batch.position)

    def _id_of(self, batch: Batch, payload: str) -> str:
        """A recording gives the same batch again after a restart, and under the same id it is not counted again."""
        if self.source.mode == "live" or batch.position is None:
            return secrets.token_hex(8)
        return hashlib.blake2b((self.source.name + payload).encode(), digest_size=8).hexdigest()

    def _lag_s(self) -> float:
        """Never 0 while a last batch is unacked, since the heartbeat would then say `finished`."""
        if (since := self._oldest_sent_at) is not None:
            return time.monotonic() - since
        return BUSY_WAIT_S if self.source.finished and not self._drained else 0.0


class PostSpout(Task, Spout):
    """Each task reads one of the plan's sources."""

    outputs = FIELDS

    _feed: Feed | None = None

    def initialize(self, storm_conf: dict[str, Any], context: dict[str, Any]) -> None:
        super().initialize(storm_conf, context)
        tasks = sorted(int(task) for task, name in context["task->component"].items() if name == self.component_name)
        self._index = tasks.index(self.task_id)
        # Acks and joins that were meant for this process's predecessor may still be about.
        self._life = secrets.token_hex(4)

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: self._exit(0))
        super().run()

    def next_tuple(self) -> None:
        if not self._emit_due():
            with self.guarded():
                self._feed = self._feed or Feed(self.plan, self._index)
                self._feed.read()
                self._emit_due()
                return
            time.sleep(RETRY_S)

    def ack(self, tup_id: str) -> None:
        if self._feed and (attempt := self._attempt(tup_id)):
            with self.guarded():
                self._feed.keeper.committed(self._feed.ledger.ack(*attempt, time.monotonic()))

    def fail(self, tup_id: str) -> None:
        if self._feed and (attempt := self._attempt(tup_id)):
            self._feed.ledger.fail(*attempt, time.monotonic())

    def _emit_due(self) -> bool:
        if due := self._feed and self._feed.ledger.take(time.monotonic()):
            number, attempt, values = due
            key = f"{self._life}:{number}:{attempt}"
            self.emit([key, *values], tup_id=key)
        return bool(due)

    def _attempt(self, key: str) -> tuple[int, int] | None:
        life, number, attempt = key.split(":")
        return (int(number), int(attempt)) if life == self._life else None

    def _exit(self, status_code: int) -> None:
        """Saves the position and closes the source, in a thread, since a signal may have caught this one in a lock."""
        if self._feed:
            closer = threading.Thread(target=self._feed.close, daemon=True)
            closer.start()
            closer.join(timeout=3)
        os._exit(status_code)
