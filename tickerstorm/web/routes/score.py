"""The route that scores posts."""

from datetime import datetime

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Struct

from tickerstorm.records import ScoredPost
from tickerstorm.web.routes.body import Body, takes
from tickerstorm.web.service import Shared, gives

router = APIRouter(prefix="/api")


class PlainPost(Struct):
    """Only `text` is required, and other fields are ignored."""

    text: str
    id: str | None = None
    created_at: datetime | None = None
    lang: str | None = None
    author: str | None = None
    followers: int | None = None
    retweets: int | None = None
    network: str | None = None
    """With `news`, the text is read as an outlet's headline."""


@router.post(
    "/score",
    tags=["Scoring"],
    responses=gives(ScoredPost | list[ScoredPost]),
    openapi_extra=takes(PlainPost | list[PlainPost], {"text": "$AAPL beats estimates", "followers": 1200}),
)
async def score(body: Body, service: Shared) -> Response:
    """Scores one plain post or a list, as `tickerstorm score` does, and stores nothing.

    One post that cannot be read refuses its whole list, and the message gives its index.
    """
    async with service.scores.entered():
        status, answer = await run_in_threadpool(lambda: service.scoring.ask(body, service.added_companies()))
    return Response(answer, status, media_type="application/json")
