"""The routes for what the user chooses: the watchlist, what is muted, and what is sent to them."""

from typing import Annotated

from fastapi import APIRouter, Header, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Struct

from tickerstorm.choices import Mute, Overview, Watched
from tickerstorm.choices.mutes import MuteKind
from tickerstorm.delivery import Outcome, send_test
from tickerstorm.web.routes.body import Body, decoded, takes
from tickerstorm.web.routes.companies import Named
from tickerstorm.web.service import WRITES, InTurn, Shared, as_json, gives

router = APIRouter(prefix="/api", tags=["Choices"])


class UnknownEntry(Struct):
    """An entry that means no company, or several. `name` is what a table gives beside it."""

    entry: str
    name: str
    message: str
    suggestions: list[Named]


class WatchOutcome(Struct):
    added: list[Watched]
    unknown: list[UnknownEntry]


class NewCompany(Struct, forbid_unknown_fields=True):
    ticker: str
    name: str


class BriefTime(Struct, forbid_unknown_fields=True):
    at: str | None


@router.get("/choices", responses=gives(Overview))
def choices(service: InTurn) -> Response:
    """The watchlist, every rule, the mutes and the time of the brief."""
    return as_json(service.overview())


@router.post(
    "/watchlist", dependencies=WRITES, responses=gives(WatchOutcome), openapi_extra=takes(list[str], ["AAPL", "Ford"])
)
def watch(body: Body, service: InTurn, content_type: Annotated[str, Header(include_in_schema=False)] = "") -> Response:
    """Adds a JSON list of names, or with any other content type, those in a file such as a broker's CSV.

    Unknown names refuse none of the others. An empty list adds nothing, and tells the first page to stop asking.
    """
    given = "\n".join(decoded(body, list[str])) if content_type.lower().startswith("application/json") else body
    if given == "":
        service.desk.skip_watchlist()
        return as_json(WatchOutcome([], []))
    result = service.desk.watch(given)
    unknown = [
        UnknownEntry(one.entry, one.name, one.message, [Named(close.id, close.name) for close in one.suggestions])
        for one in result.unknown
    ]
    return as_json(WatchOutcome(result.added, unknown))


@router.delete("/watchlist/{company}", dependencies=WRITES, status_code=204)
def unwatch(service: InTurn, company: str) -> None:
    """Takes a company off the watchlist."""
    service.desk.unwatch(company)


@router.post(
    "/companies",
    dependencies=WRITES,
    responses=gives(Watched),
    openapi_extra=takes(NewCompany, {"ticker": "ACME", "name": "Acme Rockets"}),
)
def add_company(body: Body, service: InTurn) -> Response:
    """Watches a company that the registry lacks."""
    given = decoded(body, NewCompany)
    return as_json(service.desk.add_company(given.ticker, given.name))


@router.post(
    "/mutes", dependencies=WRITES, status_code=204, openapi_extra=takes(Mute, {"kind": "phrase", "value": "top picks"})
)
def mute(body: Body, service: InTurn) -> None:
    """Mutes an outlet, an author or a phrase."""
    service.desk.mute(decoded(body, Mute))


@router.delete("/mutes", dependencies=WRITES, status_code=204)
def unmute(service: InTurn, kind: MuteKind, value: str) -> None:
    """Ends a mute."""
    service.desk.unmute(Mute(kind, value))


@router.put(
    "/brief-time", dependencies=WRITES, status_code=204, openapi_extra=takes(BriefTime, {"at": "08:00 Europe/Brussels"})
)
def set_brief_time(body: Body, service: InTurn) -> None:
    """Sets when a live run sends the daily brief. Null stops it."""
    service.desk.set_brief_time(decoded(body, BriefTime).at)


@router.post("/test-message", dependencies=WRITES, responses=gives(list[Outcome]))
async def test_message(service: Shared) -> Response:
    """Sends a test to each receiver whose address this service has."""
    async with service.test_messages.entered():
        return as_json(await run_in_threadpool(send_test, service.settings))
