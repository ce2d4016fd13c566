"""The routes for the posts and stories behind a score."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from msgspec.structs import replace

from tickerstorm.queries.history import by_source
from tickerstorm.queries.posts import MAX_ROWS_READ, Order, PostFilter, PostPage, ShownPost, find
from tickerstorm.queries.stories import Story, stories_of, weightiest
from tickerstorm.records import Kind, Label
from tickerstorm.web.routes.parameters import (
    MAX_FILTER_CHARS,
    After,
    CompanyId,
    CompanyIds,
    Limit,
    Offset,
    Period,
    Search,
    Source,
    as_page,
)
from tickerstorm.web.service import InTurn, as_json, gives

router = APIRouter(prefix="/api", tags=["Posts and stories"])

_PARTIAL = {"Tickerstorm-Partial": "true"}
_ORDERS: dict[str, Order] = {"impact": "impact", "newest": "newest"}


def as_posts(request: Request, page: PostPage) -> Response:
    response = as_page(request, page.posts, page.next)
    if page.total is not None:
        response.headers["Tickerstorm-Total"] = str(page.total)
    if page.partial:
        response.headers.update(_PARTIAL)
    return response


def _filter(
    sign: Label | None = None,
    kind: Kind | None = None,
    source: Source = "",
    story: Annotated[str, Query(description="A story's id.")] = "",
    term: Annotated[str, Query(max_length=MAX_FILTER_CHARS, description="A term, or $ and a company.")] = "",
    event: Annotated[str, Query(max_length=MAX_FILTER_CHARS, description="A kind of event, such as recall.")] = "",
    search: Search = "",
) -> PostFilter:
    texts = {"source": source.lower(), "story": story, "term": term, "event": event.lower(), "search": search}
    return PostFilter(sign, kind, **{name: text.strip() or None for name, text in texts.items()})


@router.get("/companies/{company}/posts", responses=gives(list[ShownPost]))
def posts(
    service: InTurn,
    request: Request,
    company: CompanyId,
    period: Period,
    wanted: Annotated[PostFilter, Depends(_filter)],
    order: Literal["impact", "strongest", "positive", "negative", "newest"] = "impact",
    copies: Annotated[bool | None, Query(description="Every post of a story. Default: if there is a filter.")] = None,
    after: After = None,
    limit: Limit = 20,
) -> Response:
    """The posts that moved a score. `impact` counts recent posts for more, as the score does.

    `positive` and `negative` are the strongest of that sign. `newest` gives every post of a story, and with a filter
    one of its pages can be short or empty.

    While there are more, the `Link` header has the address of the next page. `Tickerstorm-Total` says how many posts
    match. `Tickerstorm-Partial: true` says that only the period's newest were read; the order `newest` reaches all.
    """
    one_per_story = wanted == PostFilter() if copies is None else not copies
    if order in ("positive", "negative"):
        wanted = replace(wanted, sign=order)
    ranking = _ORDERS.get(order, "weightiest")
    page = find(service.store, service.settings, company, *period, wanted, ranking, after, limit, one_per_story)
    return as_posts(request, page)


@router.get("/companies/{company}/stories", responses=gives(list[Story]))
def stories(service: InTurn, company: CompanyId, period: Period, limit: Limit = 20, offset: Offset = 0) -> Response:
    """A company's stories, the weightiest first, with `Tickerstorm-Partial` as for its posts."""
    response = as_json(weightiest(service.store, company, *period, limit, offset, most_rows=MAX_ROWS_READ))
    if sum(source.mentions for source in by_source(service.store, company, *period)) > MAX_ROWS_READ:
        response.headers.update(_PARTIAL)
    return response


@router.get("/leading-stories", responses=gives(dict[str, Story | None]))
def leading_stories(service: InTurn, companies: CompanyIds) -> Response:
    """By company id, the story that does most to move its score now."""
    updates = service.store.latest(companies) if companies else []
    found = zip([update.company for update in updates], stories_of(service.store, updates), strict=True)
    return as_json(dict.fromkeys(companies) | dict(found))
