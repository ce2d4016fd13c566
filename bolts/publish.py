"""The end of the line."""

from streamparse import Tuple

from bolts.base import BatchBolt
from stormkit.wire import unpack
from tickerstorm.engine.publisher import Entries


class PublishBolt(BatchBolt):
    """Commits the rows, figures, update and alerts of its shard's companies, and only then acks."""

    def handle(self, tuples: list[Tuple]) -> None:
        self.publisher.publish(unpack(tuples[0].values.payload, Entries))
