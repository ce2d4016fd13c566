"""What the service will take on. More is answered with 413 or 429."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException

MAX_BODY_BYTES = 1 << 20
MAX_UPLOAD_S = 60
MAX_BATCH_POSTS = 1000
MAX_COMPANIES = 200
MAX_STREAMS = 500
MAX_WAITING_SCORES = 64
MAX_WAITING_QUERIES = 256
MAX_WAITING_PRICES = 64
MAX_WAITING_TRIALS = 256
MAX_TEST_MESSAGES = 1


class Gate:
    """Lets a few requests work at a time, queues some more, and refuses the rest."""

    def __init__(self, what: str, places: int, at_once: int | None = None) -> None:
        self.inside = 0
        self._what = what
        self._places = places
        self._turns = asyncio.Semaphore(at_once or places)

    @asynccontextmanager
    async def entered(self) -> AsyncIterator[None]:
        if self.inside >= self._places:
            message = f"The service has its limit of {self._places} {self._what}: try again shortly."
            raise HTTPException(429, message, {"Retry-After": "2"})
        self.inside += 1
        try:
            async with self._turns:
                yield
        finally:
            self.inside -= 1
