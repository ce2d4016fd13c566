"""What the routes share, and how they answer and describe msgspec records."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from fastapi import Depends, HTTPException, Request, Response

from tickerstorm.choices import Desk, Overview, Watched
from tickerstorm.companies import Company
from tickerstorm.companies.loading import Added
from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.queries.lookup import company_id
from tickerstorm.settings import Settings
from tickerstorm.store import Store
from tickerstorm.web import limits
from tickerstorm.web.broadcast import Broadcast
from tickerstorm.web.prices import PriceBook
from tickerstorm.web.scoring_process import ScoringProcess

SCHEMAS: dict[str, Any] = {}
"""The schemas of the records that the routes have named."""


class Service:
    def __init__(self, settings: Settings, store: Store, watched: Sequence[Company], prices: PriceBook) -> None:
        self.settings = settings
        self.store = store
        self.watched = watched
        """The companies of the service's own `--watch`."""
        self.desk = Desk(settings, store)
        self._added: Added = ()
        self.prices = prices
        self.broadcast = Broadcast(store)
        self.scoring = ScoringProcess(settings, limits.MAX_BATCH_POSTS)
        self.streams = limits.Gate("open streams", limits.MAX_STREAMS)
        self.scores = limits.Gate("waiting requests to score", limits.MAX_WAITING_SCORES, at_once=1)
        self.queries = limits.Gate("waiting queries", limits.MAX_WAITING_QUERIES, at_once=4)
        self.price_requests = limits.Gate("waiting requests for prices", limits.MAX_WAITING_PRICES, at_once=2)
        self.rule_trials = limits.Gate("waiting trials of a rule", limits.MAX_WAITING_TRIALS, at_once=1)
        self.test_messages = limits.Gate("test message at a time", limits.MAX_TEST_MESSAGES)

    def overview(self) -> Overview:
        """The user's choices, with the service's own `--watch` in the watchlist."""
        found = self.desk.overview()
        own = {company.id: Watched(company.id, company.name, fixed=True) for company in self.watched}
        watchlist = {one.company: one for one in found.watchlist} | own
        return msgspec.structs.replace(found, watchlist=list(watchlist.values()), asked=found.asked or bool(own))

    def added_companies(self) -> Added:
        """As they last were, while the store is away: scoring a text needs no store."""
        with suppress(StoreUnavailable):
            self._added = self.desk.choices().added
        return self._added

    def company(self, entry: str) -> str:
        """The id for an id, ticker or name."""
        try:
            return company_id(self.store, self.settings, entry)
        except StoreUnavailable:
            raise
        except TickerstormError as error:
            if len(added_by_the_user := self.desk.registry().meanings(entry)) == 1:
                return added_by_the_user[0].id
            raise HTTPException(404, str(error)) from None

    def companies(self, entries: str) -> list[str]:
        """The ids for entries with commas between them."""
        return [self.company(entry.strip()) for entry in entries.split(",") if entry.strip()]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Shared = Annotated[Service, Depends(_service)]


async def _in_turn(service: Shared) -> AsyncIterator[Service]:
    async with service.queries.entered():
        yield service


# The turn ends with the route's function, so that a client that is slow to read the answer does not keep it.
InTurn = Annotated[Service, Depends(_in_turn, scope="function")]


async def _unless_read_only(service: Shared) -> None:
    if service.settings.read_only:
        raise HTTPException(403, "This service is read-only: its setting read_only is on.")


WRITES = [Depends(_unless_read_only)]
"""The `dependencies` of every route that changes or sends something."""


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def json_of(kind: Any) -> dict[str, Any]:
    """The OpenAPI content for a type."""
    (schema,), components = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    SCHEMAS.update(components)
    return {"application/json": {"schema": schema}}


def gives(kind: Any) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`."""
    return {200: {"content": json_of(kind)}, "4XX": {"description": "Refused", "content": json_of(Refusal)}}


class Refusal(msgspec.Struct):
    """Says what happened, and what to do next."""

    detail: str
