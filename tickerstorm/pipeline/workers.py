"""Runs the steps on other cores, while this process reads and commits."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache

from msgspec import msgpack

from tickerstorm.commit.batch import ScoredBatch
from tickerstorm.companies.loading import Added
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.cores import MAX_JOBS
from tickerstorm.pipeline.steps import GC_THRESHOLD, Steps
from tickerstorm.records import Batch
from tickerstorm.settings import Settings

WORTH_A_POOL_S = 0.5
"""A worker takes about a second to load its models, so a short run is quicker without."""


class Workers:
    """With one job the steps run in this process, as they do until there are enough posts to be worth another."""

    def __init__(self, steps: Steps, jobs: int) -> None:
        self._steps = steps
        self._jobs = min(jobs, MAX_JOBS)
        self._spent_s = 0.0
        self._pool: ProcessPoolExecutor | None = None
        self.ahead = 0
        """How many batches to hand out before waiting for the oldest."""

    def submit(self, batch: Batch, added: Added = ()) -> Callable[[], ScoredBatch]:
        """Gives a function that waits for the result. `added` are the user's own companies from the store."""
        if self._pool is None and self._jobs > 1 and self._spent_s >= WORTH_A_POOL_S:
            # Forking is unsafe once the source's and the background's threads run.
            self._pool = ProcessPoolExecutor(self._jobs, multiprocessing.get_context("spawn"), _start_worker)
            self.ahead = self._jobs
        if self._pool is None:
            return lambda: self._process_here(batch, added)
        future = self._pool.submit(_process, self._steps.settings, msgpack.encode(batch), added)

        def result() -> ScoredBatch:
            try:
                return msgpack.decode(future.result(), type=ScoredBatch)
            except BrokenExecutor:
                raise TickerstormError("A worker process died, perhaps for lack of memory: try fewer --jobs.") from None

        return result

    def _process_here(self, batch: Batch, added: Added) -> ScoredBatch:
        self._steps.find_also(added)
        started = time.thread_time()
        scored = self._steps.process(batch)
        self._spent_s += time.thread_time() - started
        return scored

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leaves Ctrl-C to the parent, and ends with it however it ends."""
    gc.set_threshold(GC_THRESHOLD)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


_steps_for = cache(Steps)


def _process(settings: Settings, batch: bytes, added: Added) -> bytes:
    steps = _steps_for(settings)
    steps.find_also(added)
    return msgpack.encode(steps.process(msgpack.decode(batch, type=Batch)))
