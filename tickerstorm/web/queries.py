"""The routes that read the store."""

import csv
import heapq
import io
from itertools import islice
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from msgspec import Struct

from tickerstorm.companies import load_registry
from tickerstorm.engine.queries import alerts_between, stored_period
from tickerstorm.records import Alert, Bar, Update
from tickerstorm.signals import bars, rows
from tickerstorm.signals.ranking import ranked, reader_now
from tickerstorm.terminal import inert
from tickerstorm.times import HOUR_MS, to_ms
from tickerstorm.web.posts import ShownPost, shown_posts
from tickerstorm.web.service import InTurn, as_json, gives

SPARKLINE_HOURS = 48
SPARKLINES = 200

router = APIRouter(prefix="/api")


class Named(Struct):
    company: str
    name: str


def _company(service: InTurn, company: Annotated[str, Path(description="An id, ticker or name.")]) -> str:
    return service.company(company)


def _period(
    service: InTurn,
    since: Annotated[str | None, Query(description="An ISO date or time (UTC), or a span back such as 6h.")] = None,
    until: Annotated[str | None, Query(description="The same, for the end. A date includes its whole day.")] = None,
) -> tuple[int, int]:
    return stored_period(service.store, since, until)


CompanyId = Annotated[str, Depends(_company)]
Period = Annotated[tuple[int, int], Depends(_period)]
Limit = Annotated[int, Query(ge=1, le=1000)]


@router.get("/board", tags=["Board"], responses=gives(list[Update]))
def board(service: InTurn, everything: Annotated[bool, Query(alias="all")] = False) -> Response:
    """Every company's newest update, as `tickerstorm board --json`. A watchlist narrows it, unless `all` is set."""
    watched = set() if everything else {company.id for company in service.watched}
    updates = [update for update in service.store.latest() if not watched or update.company in watched]
    return as_json(ranked(updates, reader_now(service.store.header())))


@router.get("/sparklines", tags=["Board"], responses=gives(dict[str, list[tuple[int, float, float]]]))
def sparklines(service: InTurn, companies: Annotated[str, Query(description="Ids, with commas between.")]) -> Response:
    """Each company's hourly bars over the last 48 hours, as start (seconds since 1970), score and weight."""
    wanted = companies.split(",")
    if len(wanted) > SPARKLINES:
        raise HTTPException(413, f"Ask for at most {SPARKLINES} companies at a time.")
    now_ms = to_ms(reader_now(service.store.header()))
    span = now_ms - SPARKLINE_HOURS * HOUR_MS, now_ms
    found = {company: bars.history(service.store, company, "hour", *span) for company in wanted if company}
    return as_json(
        {company: [(int(b.start.timestamp()), b.score, b.weight) for b in hours] for company, hours in found.items()}
    )


@router.get("/alerts", tags=["Board"], responses=gives(list[Alert]))
def alerts(service: InTurn, period: Period, company: str | None = None, limit: Limit = 100) -> Response:
    """The alerts of one company or all, the newest first."""
    found = alerts_between(service.store, service.company(company) if company else None, *period)
    return as_json(list(islice(found, limit)))


@router.get("/companies", tags=["Companies"], responses=gives(list[Named]))
def search(service: InTurn, q: str, limit: Limit = 20) -> Response:
    """Companies in the registry by ticker, name or product, whether or not they have posts."""
    return as_json([Named(found.id, found.name) for found in load_registry(service.settings).search(q, limit)])


@router.get("/companies/{company}", tags=["Companies"], responses=gives(Named))
def identify(service: InTurn, company: CompanyId) -> Response:
    """The id and name for a ticker or a name."""
    return as_json(Named(company, load_registry(service.settings).name(company)))


@router.get("/companies/{company}/history", tags=["Companies"], responses=gives(list[Bar]))
def history(
    service: InTurn,
    company: CompanyId,
    period: Period,
    interval: bars.Interval = "hour",
    form: Annotated[Literal["json", "csv"], Query(alias="format")] = "json",
) -> Response:
    """A company's bars, the oldest first. Quiet intervals have none."""
    found = list(bars.history(service.store, company, interval, *period))
    if form == "json":
        return as_json(found)
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(Bar.__struct_fields__)
    writer.writerows(map(inert, bar.values()) for bar in msgspec.to_builtins(found))
    return Response(table.getvalue(), media_type="text/csv")


@router.get("/companies/{company}/posts", tags=["Companies"], responses=gives(list[ShownPost]))
def posts(
    service: InTurn,
    company: CompanyId,
    period: Period,
    order: Literal["impact", "strongest", "positive", "negative", "newest"] = "impact",
    limit: Limit = 20,
) -> Response:
    """The posts that moved a score, one for each text. `impact` counts recent posts for more, as the score does."""
    found = (row for _, row in rows.between(service.store, company, *period))
    if order == "newest":
        chosen = heapq.nlargest(limit, found, key=lambda row: row.time_ms)
    elif order in ("positive", "negative"):
        chosen = rows.weightiest((row for row in found if row.label == order), limit)
    else:
        chosen = rows.weightiest(found, limit, half_life_s=service.settings.half_life_s if order == "impact" else None)
    return as_json(shown_posts(service.store, company, chosen))
