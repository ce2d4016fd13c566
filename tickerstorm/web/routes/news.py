"""The route for the stories of all companies."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from tickerstorm.queries.news import NewsQuery, NewsStory, Sort, news
from tickerstorm.records import Label
from tickerstorm.web.routes.parameters import After, Limit, Period, Search, Source, Watchlist, as_page
from tickerstorm.web.service import InTurn, gives

router = APIRouter(prefix="/api", tags=["Posts and stories"])


@router.get("/news", responses=gives(list[NewsStory]))
def stories(
    service: InTurn,
    request: Request,
    period: Period,
    watched: Watchlist,
    companies: Annotated[str, Query(description="Ids, tickers or names, with commas between. Default: all.")] = "",
    event: Annotated[list[str] | None, Query(description="Kinds of event, repeated or with commas between.")] = None,
    sign: Label | None = None,
    min_impact: Annotated[float, Query(ge=0, le=1)] = 0,
    source: Source = "",
    search: Search = "",
    sort: Sort = "newest",
    after: After = None,
    limit: Limit = 50,
) -> Response:
    """The news, as `tickerstorm news --json`. While there is more, the `Link` header has the next page's address."""
    query = NewsQuery(
        companies=(*watched, *service.companies(companies)),
        since_ms=period[0],
        until_ms=period[1],
        events=tuple(name.strip().lower() for names in event or () for name in names.split(",") if name.strip()),
        sign=sign,
        min_impact=min_impact,
        source=source.strip().lower() or None,
        search=search.strip() or None,
        sort=sort,
        limit=limit,
        cursor=after,
        mutes=service.desk.choices().mutes,
    )
    page = news(service.store, query)
    return as_page(request, page.stories, page.next)
