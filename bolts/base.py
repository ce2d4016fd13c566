"""What the bolts have in common."""

from functools import cached_property
from typing import Any, ClassVar

from streamparse import Bolt, Tuple

from bolts.epoch import EpochWriter
from stormkit.task import Task
from stormkit.wire import FIELDS, pack, unpack
from tickerstorm.commit.batch import Tally
from tickerstorm.pipeline.steps import Steps, Work
from tickerstorm.sources.catalogue import mode_of
from tickerstorm.store import open_store


class BatchBolt(Task, Bolt):
    """Acks what it has handled, and fails it after any error, so that the spout sends the batch again."""

    auto_ack = auto_anchor = auto_fail = False

    @cached_property
    def steps(self) -> Steps:
        return Steps(self.plan.settings)

    @cached_property
    def access(self) -> EpochWriter:
        plan = self.plan
        return EpochWriter(open_store(plan.settings), plan.settings, mode_of(plan.sources[0]), plan.model_version)

    def initialize(self, storm_conf: dict[str, Any], context: dict[str, Any]) -> None:
        super().initialize(storm_conf, context)
        with self.guarded():
            self.warm_up()

    def warm_up(self) -> None:
        """Loads what the first batch would otherwise wait for."""
        self.access.header()

    def process(self, tup: Tuple) -> None:
        self.settle([tup])

    def handle(self, tuples: list[Tuple]) -> None:
        raise NotImplementedError

    def settle(self, tuples: list[Tuple]) -> None:
        verdict = self.fail
        with self.guarded():
            self.handle(tuples)
            verdict = self.ack
        for tup in tuples:
            verdict(tup)

    def pass_on(self, tuples: list[Tuple], result: object, *more: int, stream: str | None = None) -> None:
        attempt, batch, epoch = tuples[0].values[:3]
        self.emit([attempt, batch, epoch, pack(result), *more], stream=stream, anchors=tuples)


class StepBolt(BatchBolt):
    """Runs one step on each batch."""

    outputs: ClassVar[Any] = FIELDS
    step: ClassVar[Any]
    empty: ClassVar[object] = Work([], Tally({}, [], [], [], 0))
    """An input of the kind that the step takes."""

    def warm_up(self) -> None:
        type(self).step(self.steps, self.empty)

    def handle(self, tuples: list[Tuple]) -> None:
        result = type(self).step(self.steps, unpack(tuples[0].values.payload, type(self.empty)))
        self.pass_on(tuples, result, stream=self.stream_for(result))

    def stream_for(self, result: Any) -> str | None:
        return None
