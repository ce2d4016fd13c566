"""The route for the alerts that have fired."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response
from msgspec.structs import asdict

from tickerstorm.queries.alerts import alerts_between
from tickerstorm.queries.stories import Story, stories_of
from tickerstorm.records import Alert
from tickerstorm.web.routes.parameters import Limit, Offset, Period, Watchlist
from tickerstorm.web.service import InTurn, as_json, gives

router = APIRouter(prefix="/api", tags=["Alerts"])


class AlertWithStory(Alert, frozen=True, kw_only=True):
    """An alert, with its leading story as that stood when it fired."""

    leading_story: Story | None


@router.get("/alerts", responses=gives(list[Alert]))
def alerts(
    service: InTurn,
    period: Period,
    watched: Watchlist,
    company: Annotated[str, Query(description="Ids, tickers or names, with commas between. Default: all.")] = "",
    alert_id: Annotated[str | None, Query(alias="id", description="Only the alert with this id.")] = None,
    stories: Annotated[bool, Query(description="Add to each its `leading_story`.")] = False,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Response:
    """The alerts of some companies or all, the newest first."""
    wanted = {*watched, *service.companies(company)}
    found = (
        alert
        for alert in alerts_between(service.store, min(wanted) if len(wanted) == 1 else None, *period)
        if (not wanted or alert.company in wanted) and alert_id in (None, alert.id)
    )
    page = list(islice(found, offset, offset + limit))
    if not stories:
        return as_json(page)
    told = zip(page, stories_of(service.store, page), strict=True)
    return as_json([AlertWithStory(**asdict(alert), leading_story=story) for alert, story in told])
