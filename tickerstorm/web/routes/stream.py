"""The route that streams updates, alerts and events."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from tickerstorm.web.service import Shared

router = APIRouter(prefix="/api")


class _EventStream(StreamingResponse):
    """Keeps its place among the open streams for as long as it is being sent."""

    def __init__(self, events: AsyncIterator[bytes], place: AbstractAsyncContextManager[None]) -> None:
        # Without that header nginx holds the events back.
        super().__init__(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
        self._place = place

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._place:
            await super().__call__(scope, receive, send)


@router.get("/stream", tags=["Board"], response_class=Response, responses={200: {"content": {"text/event-stream": {}}}})
async def stream(
    service: Shared,
    companies: Annotated[str, Query(description="Ids, tickers or names, with commas between. Default: all.")] = "",
    interval: Annotated[float, Query(ge=0, le=10, description="Seconds between rounds of newest updates.")] = 0,
    seconds: Annotated[float | None, Query(gt=0, le=86_400, description="End the stream after this long.")] = None,
    last_event_id: Annotated[str | None, Header()] = None,
) -> Response:
    """Server-sent events: each company's newest `update`, `ready`, and then every `update`, `alert` and `event`.

    A `status`, as /api/status gives it, comes every second or two, so a long silence means a dead connection. While
    the store is away it keeps the last `mode` and `now`.

    After a break, send `Last-Event-ID` to get what was missed, or else a `gap` that names the `stream`. After a gap in
    `updates`, forget the board: a new one follows. With an `interval`, each round has only each company's newest
    update, and every alert.
    """
    wanted = set(await run_in_threadpool(service.companies, companies)) if companies else set()
    return _EventStream(service.broadcast.follow(last_event_id, wanted, interval, seconds), service.streams.entered())
