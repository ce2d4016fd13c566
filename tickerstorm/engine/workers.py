"""Runs the steps on other cores, while this process reads and commits."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache

from msgspec import msgpack

from tickerstorm.engine.steps import GC_THRESHOLD, ScoredBatch, Steps
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Batch
from tickerstorm.settings import Settings


class Workers:
    """With one job, the steps run in this process."""

    def __init__(self, steps: Steps, jobs: int) -> None:
        self._steps = steps
        self._pool = None
        self.ahead = 0
        """How many batches to hand out before waiting for the oldest."""
        if jobs > 1:
            # Forking is unsafe once the source's and the keeper's threads run.
            self._pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
            self.ahead = jobs

    def submit(self, batch: Batch) -> Callable[[], ScoredBatch]:
        """Gives a function that waits for the result."""
        if self._pool is None:
            return lambda: self._steps.process(batch)
        future = self._pool.submit(_process, self._steps.settings, msgpack.encode(batch))

        def result() -> ScoredBatch:
            try:
                return msgpack.decode(future.result(), type=ScoredBatch)
            except BrokenExecutor:
                raise TickerstormError("A worker process died, perhaps for lack of memory: try fewer --jobs.") from None

        return result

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


def _process(settings: Settings, batch: bytes) -> bytes:
    return msgpack.encode(_steps_for(settings).process(msgpack.decode(batch, type=Batch)))
