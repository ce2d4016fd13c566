"""The routes that score posts and stream updates."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from msgspec import Struct
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from tickerstorm.records import ScoredPost
from tickerstorm.web import limits
from tickerstorm.web.service import Shared, gives, json_of

router = APIRouter(prefix="/api")

_UPLOAD_S = 60


class PlainPost(Struct):
    """Only `text` is required, and other fields are ignored."""

    text: str
    id: str | None = None
    created_at: datetime | None = None
    lang: str | None = None
    author: str | None = None
    followers: int | None = None
    retweets: int | None = None


_BODY = json_of(PlainPost | list[PlainPost])
_BODY["application/json"]["example"] = {"text": "$AAPL beats estimates on strong iPhone sales", "followers": 1200}


@router.post(
    "/score",
    tags=["Scoring"],
    responses=gives(ScoredPost | list[ScoredPost]),
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def score(service: Shared, request: Request) -> Response:
    """Scores one plain post or a list, as `tickerstorm score` does, and stores nothing."""
    body = await _body(request)
    async with service.scores.entered():
        status, answer = await run_in_threadpool(service.scorer.ask, body)
    return Response(answer, status, media_type="application/json")


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is over {limits.BODY_BYTES:,} bytes: send fewer posts at a time.")
    if int(request.headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {_UPLOAD_S} s.") from None
    return bytes(body)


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
    last_event_id: Annotated[str | None, Header()] = None,
) -> Response:
    """Server-sent events: each company's newest `update`, `ready`, and then every `update`, `alert` and `event`.

    A `status` comes every second or two. After a break, send `Last-Event-ID` to get what was missed, or else a `gap`
    and the whole board.
    """
    wanted = set(await run_in_threadpool(service.companies, companies)) if companies else set()
    return _EventStream(service.hub.follow(last_event_id, wanted, interval), service.streams.entered())
