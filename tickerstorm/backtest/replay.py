"""Plays recordings through the live engine, with no batch reaching across a close."""

import os
from collections import deque
from collections.abc import Iterable
from itertools import accumulate, groupby

import msgspec
import numpy as np

from tickerstorm.backtest.days import session_of
from tickerstorm.records import Batch
from tickerstorm.settings import Settings
from tickerstorm.sources.files import FileSource
from tickerstorm.times import to_ms


class SessionSource(FileSource):
    """A batch is weighed as a whole, so one that reached past a close would let later posts shape a day's alerts."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]], settings: Settings) -> None:
        super().__init__(paths, settings)
        self.closes_ms = np.empty(0, dtype=np.int64)
        self._parts: deque[Batch] = deque()
        self._session = 0

    @property
    def finished(self) -> bool:
        return super().finished and not self._parts

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        if not self._parts and (batch := super().poll(limit, wait_s)):
            sessions = session_of(self.closes_ms, (to_ms(post.created_at) for post in batch.posts))
            _, *reached = accumulate(sessions, max, initial=self._session)
            self._session = max(reached, default=self._session)
            parts = [
                [post for _, post in part]
                for _, part in groupby(zip(reached, batch.posts, strict=True), key=lambda pair: pair[0])
            ]
            self._parts += [Batch(posts) for posts in parts[:-1]]
            self._parts.append(msgspec.structs.replace(batch, posts=parts[-1] if parts else []))
        return self._parts.popleft() if self._parts else None
