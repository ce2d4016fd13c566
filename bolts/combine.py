"""Where the branches meet."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from streamparse import Tuple

from bolts.admitting import AdmittingBolt
from bolts.steps import EMPTY
from stormkit.wire import unpack
from tickerstorm.pipeline.steps import Reaches, Readings, Terms, Work

PARTS: dict[str, Callable[[str], Any]] = {
    "relevance": partial(unpack, kind=Work),
    "sentiment": partial(unpack, kind=Readings),
    "retweets": partial(unpack, kind=Reaches),
    "followers": partial(unpack, kind=Reaches),
    "topics": partial(unpack, kind=Terms),
}
"""How to read what each component sends, in the order that `Steps.combine` takes them."""


class CombineBolt(AdmittingBolt):
    """Joins the parts of one attempt at a batch into rows."""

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
        self.deal(tuples, self.steps.combine(work, *branches))
