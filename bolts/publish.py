"""The end of the line."""

import threading
from collections import defaultdict
from functools import cached_property
from itertools import groupby
from queue import SimpleQueue
from typing import Any, ClassVar

from streamparse import Tuple

from bolts.base import BatchBolt
from stormkit.wire import unpack
from tickerstorm.commit.batch import Entries
from tickerstorm.commit.owner import Owner
from tickerstorm.state.keys import SHARDS


class PublishBolt(BatchBolt):
    """Owns some shards. It commits the rows, figures, update and alerts of their companies, and only then acks.

    Most of a commit's cost is for each company, not for each row. So a thread commits, and takes together all the
    batches that have come meanwhile: the further behind this bolt falls, the less a post costs it.
    """

    config: ClassVar = {"topology.tick.tuple.freq.secs": 2}

    @cached_property
    def owner(self) -> Owner:
        return Owner(self.access)

    def initialize(self, storm_conf: dict[str, Any], context: dict[str, Any]) -> None:
        super().initialize(storm_conf, context)
        tasks = self.plan.tasks["publish"]
        # A fields grouping sends n to the task at Java's hash of [n]. Were this wrong, it would only be slower.
        self._shards = [shard for shard in range(SHARDS) if (31 + shard) % tasks == self.place]
        self._arrived: SimpleQueue[Tuple] = SimpleQueue()
        threading.Thread(target=self._keep_committing, name="commits", daemon=True).start()

    def warm_up(self) -> None:
        self.owner.refresh(())

    def process(self, tup: Tuple) -> None:
        self._arrived.put(tup)

    process_tick = process

    def handle(self, tuples: list[Tuple]) -> None:
        entries: Entries = defaultdict(list)
        for tup in tuples:
            for company, rows in unpack(tup.values.payload, Entries).items():
                entries[company] += rows
        with self.access.only_in(tuples[0].values.epoch):
            self.owner.commit(entries)

    def _keep_committing(self) -> None:
        while True:
            tuples = [self._arrived.get()]
            tuples += [self._arrived.get() for _ in range(self._arrived.qsize())]
            batches = [tup for tup in tuples if not self.is_tick(tup)]
            for _, together in groupby(batches, key=lambda tup: tup.values.epoch):
                self.settle(list(together))
            if len(batches) < len(tuples):
                with self.guarded():
                    self.owner.refresh(self._shards)
                for tick in filter(self.is_tick, tuples):
                    self.ack(tick)
