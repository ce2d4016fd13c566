"""Where the branches meet."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar
from zlib import crc32

import msgspec
from streamparse import Tuple

from bolts.base import BatchBolt
from bolts.steps import EMPTY
from stormkit.wire import FIELDS, unpack
from tickerstorm.engine.publisher import Entries
from tickerstorm.engine.steps import Failure, Opinions, Reaches, Subjects, Work
from tickerstorm.text.subject import Subject


def _subjects(payload: str) -> Subjects:
    """msgspec cannot decode a union of two structs unless both are tagged."""
    results = unpack(payload, list[list[Any] | Failure])
    return [result if isinstance(result, Failure) else msgspec.convert(result, Subject) for result in results]


PARTS: dict[str, Callable[[str], Any]] = {
    "language": partial(unpack, kind=Work),
    "sentiment": partial(unpack, kind=Opinions),
    "retweets": partial(unpack, kind=Reaches),
    "followers": partial(unpack, kind=Reaches),
    "topics": _subjects,
}
"""How to read what each component sends, in the order that `Steps.combine` takes them."""


class CombineBolt(BatchBolt):
    """Joins the parts of one attempt at a batch, admits its posts to the store, and deals its companies to shards."""

    outputs = (*FIELDS, "shard")
    config: ClassVar = {"topology.tick.tuple.freq.secs": 5}

    def initialize(self, storm_conf: dict[str, Any], context: dict[str, Any]) -> None:
        super().initialize(storm_conf, context)
        self._timeout_s = storm_conf["topology.message.timeout.secs"]
        self._joins: dict[str, tuple[float, dict[str, Tuple]]] = {}

    def process(self, tup: Tuple) -> None:
        if tup.stream == EMPTY:
            self.settle([tup])
            return
        _, parts = self._joins.setdefault(tup.values.attempt, (time.monotonic(), {}))
        parts[tup.component] = tup
        if len(parts) == len(PARTS):
            del self._joins[tup.values.attempt]
            self.settle([parts[name] for name in PARTS])

    def process_tick(self, tup: Tuple) -> None:
        """Fails and forgets the joins whose other parts were lost."""
        for attempt, (began, parts) in list(self._joins.items()):
            if time.monotonic() - began >= self._timeout_s:
                del self._joins[attempt]
                for part in parts.values():
                    self.fail(part)
        self.ack(tup)

    def handle(self, tuples: list[Tuple]) -> None:
        parts = {tup.component: PARTS[tup.component](tup.values.payload) for tup in tuples}
        work, *branches = (parts.get(name, []) for name in PARTS)
        entries, _ = self.publisher.admit(tuples[0].values.batch, self.steps.combine(work, *branches))
        # Storm sends the numbers from 0 to n - 1 to n different tasks, so each company has one writer.
        shards: dict[int, Entries] = defaultdict(dict)
        for company, rows in entries.items():
            shards[crc32(company.encode()) % self.plan.tasks["publish"]][company] = rows
        for shard, share in shards.items():
            self.pass_on(tuples, share, shard)
