"""The routes that tell of many companies at once."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from tickerstorm.queries.history import bars
from tickerstorm.records import Update
from tickerstorm.signals.ranking import ranked, reader_now
from tickerstorm.times import HOUR_MS, to_ms
from tickerstorm.web.routes.parameters import CompanyIds
from tickerstorm.web.service import InTurn, as_json, gives

SPARKLINE_HOURS = 48

router = APIRouter(prefix="/api", tags=["Board"])


@router.get("/board", responses=gives(list[Update]))
def board(service: InTurn, everything: Annotated[bool, Query(alias="all")] = False) -> Response:
    """Every company's newest update, as `tickerstorm board --json`. A watchlist narrows it, unless `all` is set."""
    watched = set() if everything else set(service.desk.watched())
    updates = [update for update in service.store.latest() if not watched or update.company in watched]
    return as_json(ranked(updates, reader_now(service.store.header())))


@router.get("/sparklines", responses=gives(dict[str, list[tuple[int, float, float]]]))
def sparklines(service: InTurn, companies: CompanyIds) -> Response:
    """By company id, the hourly bars of the last 48 hours, as start (seconds since 1970), score and weight."""
    now_ms = to_ms(reader_now(service.store.header()))
    span = now_ms - SPARKLINE_HOURS * HOUR_MS, now_ms
    found = {company: bars(service.store, company, "hour", *span) for company in companies}
    return as_json(
        {company: [(int(b.start.timestamp()), b.score, b.weight) for b in hours] for company, hours in found.items()}
    )
