"""The parameters that several routes take, read as the command line reads them, and the headers of a page."""

from collections.abc import Sequence
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, HTTPException, Path, Query, Request, Response

from tickerstorm.queries.lookup import stored_period
from tickerstorm.web import limits
from tickerstorm.web.service import InTurn, as_json

MAX_FILTER_CHARS = 200


def _company(service: InTurn, company: Annotated[str, Path(description="An id, ticker or name.")]) -> str:
    return service.company(company)


def _companies(
    service: InTurn, companies: Annotated[str, Query(description="Ids, tickers or names, with commas between.")]
) -> list[str]:
    if companies.count(",") >= limits.MAX_COMPANIES:
        raise HTTPException(413, f"Ask for at most {limits.MAX_COMPANIES} companies at a time.")
    return service.companies(companies)


def _watchlist(
    service: InTurn, watchlist: Annotated[bool, Query(description="Only the watchlist's, if there is one.")] = False
) -> list[str]:
    return [one.company for one in service.overview().watchlist] if watchlist else []


def _period(
    service: InTurn,
    since: Annotated[str | None, Query(description="An ISO date or time (UTC), or a span back such as 6h.")] = None,
    until: Annotated[str | None, Query(description="The same, for the end. A date includes its whole day.")] = None,
) -> tuple[int, int]:
    return stored_period(service.store, since, until)


CompanyId = Annotated[str, Depends(_company)]
CompanyIds = Annotated[list[str], Depends(_companies)]
Watchlist = Annotated[list[str], Depends(_watchlist)]
Period = Annotated[tuple[int, int], Depends(_period)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=1_000_000, description="How many to skip, for the next page.")]
After = Annotated[str | None, Query(description="A place in the list, from the Link header.")]
Source = Annotated[str, Query(max_length=MAX_FILTER_CHARS, description="Only this source, such as news or bluesky.")]
Search = Annotated[str, Query(max_length=MAX_FILTER_CHARS, description='Words, "a phrase" or @name.')]


def as_page(request: Request, items: Sequence[object], after: str | None) -> Response:
    """A list, with the address of its next page in the `Link` header."""
    response = as_json(items)
    if after:
        query = request.url.include_query_params(after=after).query
        response.headers["Link"] = f'<{quote(request.scope["path"])}?{query}>; rel="next"'
    return response
