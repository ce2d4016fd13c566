"""A run's hold on its store: it claims the store, and notices when that has lost data."""

import logging
import threading
import time
from datetime import UTC, datetime

import msgspec

from tickerstorm.choices import CurrentChoices
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Alert, Mode
from tickerstorm.settings import Settings
from tickerstorm.signals.alerts import Kept
from tickerstorm.signals.company_record import digest
from tickerstorm.state.records import Header, WriterSettings
from tickerstorm.store import Store
from tickerstorm.store.base import new_epoch

log = logging.getLogger(__name__)

DATA_LOST = "data-lost"
"""The rule of the alert that begins a new epoch."""

EVICTIONS_TOLD_S = 600
"""A Redis that evicts goes on doing so, and one new epoch in this long tells of it."""

_EVICTED = "has evicted keys for lack of memory (set `maxmemory-policy noeviction`, and raise maxmemory)"


def scorer_of(settings: Settings, model_version: str) -> str:
    """Names all that makes one run's scores differ from another's."""
    weights = f"{settings.sentiment_weight:g}/{settings.retweet_weight:g}/{settings.follower_weight:g}"
    kinds = settings.market_weight, settings.business_weight, settings.consumer_weight, settings.advert_weight
    return (
        f"{model_version}, weights {weights}, kinds {'/'.join(f'{kind:g}' for kind in kinds)}, "
        f"{settings.typical_followers} typical followers, half-life {settings.half_life_s} s, "
        f"spam weights {'on' if settings.spam_weights else 'off'}, prior {settings.prior_weight:g}"
    )


class StoreAccess:
    def __init__(self, store: Store, settings: Settings, mode: Mode, model_version: str, goes_on: bool = True) -> None:
        """After a loss of data, a writer that `goes_on` does so in a new epoch. Any other fails from then on."""
        self.store = store
        self.settings = settings
        self.mode = mode
        self.scorer = scorer_of(settings, model_version)
        self.goes_on = goes_on
        self.choices = CurrentChoices(settings, store)
        self._epoch: str | None = None
        self._failure: str | None = None
        self._evictions = 0
        self._evictions_told_at = -float("inf")
        self._lock = threading.RLock()

    def header(self) -> Header:
        """The store's header. The first call claims the store for this run, as does one that finds it emptied."""
        if self._failure:
            raise TickerstormError(self._failure)
        header = self.store.header() if self._epoch else None
        if header and header.epoch == self._epoch:
            return header
        with self._lock:
            before, header = self._epoch, self.store.header()
            if before and (header is None or header.epoch != before):
                self._fail_unless_going_on("was emptied" if header is None else "has lost data, or was made anew")
            begun = header if before and header else self._begin()
            self._epoch = begun.epoch
            if before and header is None:
                self._tell(begun.epoch, "was emptied")
            return begun

    def lost_data(self, epoch: str, what: str) -> None:
        """Ends `epoch`, unless another writer has. `what` completes "The store ..."."""
        with self._lock:
            self.header()
            self._fail_unless_going_on(what)
            if self.store.amend({"epoch": (following := new_epoch())}, only_if=("epoch", epoch)):
                self._tell(following, what)

    def check_evictions(self) -> None:
        """Redis does not say which keys it has evicted, so any eviction is taken for a loss."""
        evictions = self.store.evictions()
        if evictions <= self._evictions:
            self._evictions = evictions
        elif time.monotonic() - self._evictions_told_at > EVICTIONS_TOLD_S:
            self.lost_data(self.header().epoch, _EVICTED)
            self._evictions, self._evictions_told_at = evictions, time.monotonic()

    def report(self, alert: Alert) -> None:
        """Sends an alert that is about no company, once for its id."""
        if not self.store.has_used(alert.id):
            if self.mode == "live":
                alert = msgspec.structs.replace(alert, seen_at=alert.at)
            self.store.put([Kept(alert).write()])
            self.store.once(alert.id, {}, [("alerts", msgspec.json.encode(alert))])

    def _begin(self) -> Header:
        store, settings = self.store, self.settings
        self._evictions = store.evictions()
        header = store.begin(self.mode, self.scorer, settings.take_store)
        store.write_notes("scorers", {digest(self.scorer): self.scorer})
        kept = WriterSettings(settings.window_h, settings.half_life_s, settings.prior_weight)
        store.write_notes("store", {"settings": msgspec.json.encode(kept).decode()})
        return header

    def _fail_unless_going_on(self, what: str) -> None:
        if not self.goes_on:
            # An evicted header or fence looks like any other loss.
            what = _EVICTED if self.store.evictions() > self._evictions else what
            self._failure = (
                f"The store at {self.store.address} {what} during this run, so its board is not whole: "
                "empty the store, and run this again."
            )
            raise TickerstormError(self._failure)

    def _tell(self, epoch: str, what: str) -> None:
        reason = f"The store {what}. Scoring goes on in the new epoch {epoch}, and figures may lack some posts."
        log.warning("%s", reason)
        self.report(
            Alert(id=f"{DATA_LOST}-{epoch}", mode=self.mode, at=datetime.now(UTC), rule=DATA_LOST, reason=reason)
        )
