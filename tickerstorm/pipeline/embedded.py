"""The embedded engine: the topology's steps, in a loop."""

import logging
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple, TypeVar

from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.admission import admit
from tickerstorm.commit.batch import ScoredBatch
from tickerstorm.commit.owner import Owner
from tickerstorm.commit.retention import tidy
from tickerstorm.errors import StoreRefused, StoreUnavailable, TickerstormError
from tickerstorm.pipeline.background import BEAT_S, Background
from tickerstorm.pipeline.heartbeat import Pulse
from tickerstorm.pipeline.position import Position
from tickerstorm.pipeline.steps import Steps
from tickerstorm.pipeline.workers import Workers
from tickerstorm.settings import Settings
from tickerstorm.sources.base import Source
from tickerstorm.store import Store

log = logging.getLogger(__name__)

T = TypeVar("T")

_WAIT_S = 0.05
_TIDY_AFTER_POSTS = 2000


class _Pending(NamedTuple):
    source: Position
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
        self._access = StoreAccess(store, settings, sources[0].mode, self._steps.model.version, goes_on=self._live)
        self._owner = Owner(self._access)
        self._access.header()
        self._pending: deque[_Pending] = deque()
        self._failures: set[str] = set()
        self._tidied_at, self._untidied = time.monotonic(), 0
        # Large batches make fewer commits; a live one stays under a second of the slowest step, to stop promptly.
        self._batch_size = settings.batch_size or (200 if self._live else 1000 if settings.model == "context" else 5000)
        self.fates: Counter[str] = Counter()
        """What became of this run's inputs so far."""

    def run(self, on_batch: Callable[[], None] = lambda: None) -> None:
        """Runs until every source has finished. A recording is read from its start, a live source from its position."""
        with ExitStack() as stack:
            workers = stack.enter_context(closing(Workers(self._steps, self._jobs)))
            positions = [Position(self._access.store, source) for source in self._sources]
            for source, position in zip(self._sources, positions, strict=True):
                stack.callback(source.close)
                source.start(position.stored() if self._live else None)
            beats = [Pulse(self._access, source, self._lag_s).beat for source in self._sources]
            background = Background(self._access, [*(position.save for position in positions), *beats])
            background.start()
            stack.callback(background.stop)
            while not all(source.finished for source in self._sources):
                for source, position in zip(self._sources, positions, strict=True):
                    if batch := source.poll(self._batch_size, _WAIT_S / len(positions)):
                        result = workers.submit(batch, self._access.choices.get().added)
                        self._pending.append(_Pending(position, batch.position, time.monotonic(), result))
                    while len(self._pending) > (workers.ahead if batch else 0):
                        self._commit_oldest()
                        on_batch()
                self._check_sources()
                if time.monotonic() - self._tidied_at > BEAT_S:
                    self._tidy()
            while self._pending:
                self._commit_oldest()
            self._tidy()
            self._patiently(self._owner.checkpoint)
            background.finish()

    def _commit_oldest(self) -> None:
        pending = self._pending[0]
        batch, batch_id = pending.result(), secrets.token_hex(6)
        entries, fates = self._patiently(lambda: admit(self._access, batch_id, batch))
        self._patiently(lambda: self._owner.commit(entries))
        self.fates.update(fates)
        pending.source.reach(pending.position)
        self._pending.popleft()
        self._untidied += len(batch.posts)
        if self._untidied >= _TIDY_AFTER_POSTS:
            self._tidy()

    def _tidy(self) -> None:
        self._patiently(lambda: tidy(self._access))
        self._patiently(self._owner.refresh)
        self._tidied_at, self._untidied = time.monotonic(), 0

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

    def _patiently(self, action: Callable[[], T]) -> T:
        """Waits out an outage of the store. Meanwhile no source is read, so memory stays bounded.

        A live run also waits for a person to cure a refusal, such as a full disk. A replay can be run again instead.
        """
        complaint = None
        while True:
            try:
                result = action()
            except StoreUnavailable as error:
                if isinstance(error, StoreRefused) and not self._live:
                    raise
                if type(error) is not complaint:
                    log.warning("%s Waiting for it.", error)
                complaint = type(error)
                time.sleep(0.5)
            else:
                if complaint:
                    log.info("The store is back.")
                return result
