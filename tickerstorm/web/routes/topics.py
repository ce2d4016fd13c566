"""The routes that give topics, related terms and events."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from tickerstorm.queries import topics as queries
from tickerstorm.queries.events import EventWithin, events, events_within
from tickerstorm.queries.posts import ShownPost
from tickerstorm.records import Event
from tickerstorm.web.routes.parameters import After, CompanyId, Limit, Offset, Period
from tickerstorm.web.routes.posts import as_posts
from tickerstorm.web.service import InTurn, as_json, gives

router = APIRouter(prefix="/api", tags=["Topics and events"])

Word = Annotated[str, Query(description="A word, a phrase of two words or a company.")]
Term = Annotated[str, Query(description="A term of that list, or $ and a company.")]
Listed = Annotated[int, Query(ge=1, le=1000, description="The `limit` with which the terms were asked for.")]


@router.get("/companies/{company}/topics", responses=gives(list[queries.Topic]))
def topics(
    service: InTurn, company: CompanyId, period: Period, negative: bool = False, raw: bool = False, limit: Limit = 20
) -> Response:
    """The terms that set a company's posts apart. `negative` reads only the negative posts; `raw` keeps noise words."""
    return as_json(queries.topics(service.store, service.settings, company, *period, negative, raw, limit))


@router.get("/companies/{company}/topics/posts", responses=gives(list[ShownPost]))
def topic_posts(
    service: InTurn,
    request: Request,
    company: CompanyId,
    period: Period,
    term: Term,
    negative: bool = False,
    raw: bool = False,
    listed: Listed = 20,
    after: After = None,
    limit: Limit = 20,
) -> Response:
    """The very posts that a topic's `count` is of: one for each text, without lists and bots."""
    store, settings = service.store, service.settings
    page = queries.topic_posts(store, settings, company, term, *period, negative, raw, after, limit, listed)
    return as_posts(request, page)


@router.get("/related", responses=gives(list[queries.Topic]))
def related(service: InTurn, word: Word, period: Period, limit: Limit = 20) -> Response:
    """The terms and companies that go with a word."""
    return as_json(queries.related(service.store, service.settings, word, *period, limit))


@router.get("/related/posts", responses=gives(list[ShownPost]))
def related_posts(
    service: InTurn,
    request: Request,
    word: Word,
    term: Term,
    period: Period,
    company: Annotated[str, Query(description="Whose mention to give, in a post that names several.")] = "",
    listed: Listed = 20,
    after: After = None,
    limit: Limit = 20,
) -> Response:
    """The very posts that a related term's `count` is of. They may be of any company."""
    preferred = service.company(company) if company else None
    page = queries.related_posts(service.store, service.settings, word, term, *period, after, limit, listed, preferred)
    return as_posts(request, page)


@router.get("/companies/{company}/events", responses=gives(list[EventWithin]))
def company_events(
    service: InTurn, company: CompanyId, period: Period, limit: Limit = 1000, offset: Offset = 0
) -> Response:
    """What happened to a company, the newest first, each with its posts and its peak within the period."""
    return as_json(events_within(service.store, service.settings, company, *period)[offset : offset + limit])


@router.get("/events", responses=gives(list[Event]))
def all_events(service: InTurn, period: Period, limit: Limit = 100, offset: Offset = 0) -> Response:
    """What happened to any company, the newest first."""
    return as_json(events(service.store, service.settings, None, *period)[offset : offset + limit])
