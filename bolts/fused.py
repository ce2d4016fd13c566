"""All the steps in one bolt, for the setting `fuse_bolts`."""

from streamparse import Tuple

from bolts.admitting import AdmittingBolt
from stormkit.wire import unpack
from tickerstorm.records import Batch


class FusedBolt(AdmittingBolt):
    """Does what the bolts from `tickers` to `combine` do, without passing the batch through a JVM between them."""

    def warm_up(self) -> None:
        self.steps.loaded()
        super().warm_up()

    def handle(self, tuples: list[Tuple]) -> None:
        self.steps.find_also(self.access.choices.get().added)
        self.deal(tuples, self.steps.process(unpack(tuples[0].values.payload, Batch)))
