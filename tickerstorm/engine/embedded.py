"""The embedded engine: the topology's steps, in a loop."""

import logging
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple, TypeVar

from tickerstorm.engine.keeper import BEAT_S, Keeper, saved_position
from tickerstorm.engine.publisher import Publisher
from tickerstorm.engine.steps import ScoredBatch, Steps
from tickerstorm.engine.workers import Workers
from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.base import Source
from tickerstorm.store import Store

log = logging.getLogger(__name__)

T = TypeVar("T")

_WAIT_S = 0.05


class _Pending(NamedTuple):
    keeper: Keeper
    position: str | None
    read_at: float
    result: Callable[[], ScoredBatch]


class Engine:
    """Scores one or more sources of one mode into a store."""

    def __init__(self, settings: Settings, store: Store, sources: Sequence[Source], jobs: int = 1) -> None:
        """Loads the model and claims the store, so that a wrong setting shows before anything is read."""
        self._steps = Steps(settings).loaded()
        self._sources = sources
        self._jobs = jobs
        self._live = sources[0].mode == "live"
        self._publisher = Publisher(store, settings, sources[0].mode, self._steps.model.version)
        self._publisher.header()
        self._pending: deque[_Pending] = deque()
        self._failures: set[str] = set()
        self._tidied_at = time.monotonic()
        # Large batches make fewer commits; a live one stays under a second of the slowest step, to stop promptly.
        self._batch_size = settings.batch_size or (200 if self._live else 1000 if settings.model == "context" else 5000)
        self.fates: Counter[str] = Counter()
        """What became of this run's inputs so far."""

    def run(self, on_batch: Callable[[], None] = lambda: None) -> None:
        """Runs until every source has finished. A recording is read from its start, a live source from its position."""
        with ExitStack() as stack:
            workers = stack.enter_context(closing(Workers(self._steps, self._jobs)))
            keepers = [Keeper(self._publisher, source, self._lag_s, tidies=False) for source in self._sources]
            for source, keeper in zip(self._sources, keepers, strict=True):
                stack.callback(source.close)
                source.start(saved_position(self._publisher.store, source) if self._live else None)
                keeper.start()
                stack.callback(keeper.stop)
            while not all(source.finished for source in self._sources):
                for source, keeper in zip(self._sources, keepers, strict=True):
                    if batch := source.poll(self._batch_size, _WAIT_S / len(keepers)):
                        self._pending.append(_Pending(keeper, batch.position, time.monotonic(), workers.submit(batch)))
                    while len(self._pending) > (workers.ahead if batch else 0):
                        self._commit_oldest()
                        on_batch()
                self._check_sources()
                if time.monotonic() - self._tidied_at > BEAT_S:
                    self._tidy()
            while self._pending:
                self._commit_oldest()
            self._tidy()

    def _commit_oldest(self) -> None:
        pending = self._pending[0]
        batch, batch_id = pending.result(), secrets.token_hex(6)
        entries, fates = _patiently(lambda: self._publisher.admit(batch_id, batch))
        _patiently(lambda: self._publisher.publish(entries))
        self.fates.update(fates)
        pending.keeper.committed(pending.position)
        self._pending.popleft()
        if not self._live:
            self._tidy()

    def _tidy(self) -> None:
        _patiently(self._publisher.tidy)
        self._tidied_at = time.monotonic()

    def _check_sources(self) -> None:
        """Ends the run once every source has failed. Until then, a failed one is reported and may recover."""
        failures = [health.detail for source in self._sources if (health := source.health()).state == "failed"]
        if len(failures) == len(self._sources):
            raise TickerstormError(" ".join(failures))
        for detail in set(failures) - self._failures:
            log.error("%s", detail)
        self._failures = set(failures)

    def _lag_s(self) -> float:
        try:
            return time.monotonic() - self._pending[0].read_at
        except IndexError:
            return 0.0


def _patiently(action: Callable[[], T]) -> T:
    """Waits out an outage of the store. Meanwhile no source is read, so memory stays bounded."""
    away = False
    while True:
        try:
            result = action()
        except StoreUnavailable as error:
            if not away:
                log.warning("%s Waiting for it.", error)
            away = True
            time.sleep(0.5)
        else:
            if away:
                log.info("The store is back.")
            return result
