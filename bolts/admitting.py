"""The last thing done to a batch as a whole."""

from collections import defaultdict

from streamparse import Tuple

from bolts.base import BatchBolt
from stormkit.wire import FIELDS
from tickerstorm.commit.admission import admit
from tickerstorm.commit.batch import Entries, ScoredBatch
from tickerstorm.state.keys import shard_of


class AdmittingBolt(BatchBolt):
    """Admits a scored batch's posts to the store, and deals its companies to the tasks that own their shards."""

    outputs = (*FIELDS, "shard")

    def deal(self, tuples: list[Tuple], batch: ScoredBatch) -> None:
        values = tuples[0].values
        # Storm sends the numbers from 0 to n - 1 to n different tasks, so each shard has one owner.
        shares: dict[int, Entries] = defaultdict(dict)
        with self.access.only_in(values.epoch):
            for company, rows in admit(self.access, values.batch, batch)[0].items():
                shares[shard_of(company) % self.plan.tasks["publish"]][company] = rows
        for shard, share in shares.items():
            self.pass_on(tuples, share, shard)
