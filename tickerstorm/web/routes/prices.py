"""The route for the prices that are drawn with a score."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.concurrency import run_in_threadpool

from tickerstorm.queries.lookup import stored_period
from tickerstorm.web.prices import Closes
from tickerstorm.web.service import Shared, as_json, gives

router = APIRouter(prefix="/api", tags=["Companies"])


@router.get("/companies/{company}/prices", responses=gives(Closes))
async def prices(
    service: Shared,
    company: Annotated[str, Path(description="An id, ticker or name.")],
    since: Annotated[str | None, Query(description="An ISO date or time (UTC), or a span back such as 7d.")] = None,
    until: Annotated[str | None, Query(description="The same, for the end. A date includes its whole day.")] = None,
) -> Response:
    """A company's daily closes from what `--prices` names, the oldest first. Without prices there are none.

    A close is dated by its exchange's closing time, and adjusted if the file has an adjusted close. A file is read
    again when it changes. Yahoo is asked only for a company that the files lack, and its answer is kept 15 minutes.
    """

    def closes() -> Closes:
        return service.prices.closes(service.company(company), *stored_period(service.store, since, until))

    # Yahoo may be slow to answer, so prices wait in a queue of their own, apart from the store's queries.
    async with service.price_requests.entered():
        return as_json(await run_in_threadpool(closes))
