"""The routes that find a company and give its history."""

import csv
import io
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Query, Response
from msgspec import Struct

from tickerstorm.queries.history import Interval, SourceFigures, bars, by_source, csv_row
from tickerstorm.records import Bar
from tickerstorm.terminal import inert
from tickerstorm.web.routes.parameters import CompanyId, Limit, Period
from tickerstorm.web.service import InTurn, as_json, gives

router = APIRouter(prefix="/api", tags=["Companies"])

Exact = Annotated[bool, Query(description="Leave out the posts that share a bar with the period but lie outside it.")]


class Named(Struct):
    company: str
    name: str


@router.get("/companies", responses=gives(list[Named]))
def search(service: InTurn, q: str, limit: Limit = 20) -> Response:
    """Companies in the registry by ticker, name or product, whether or not they have posts."""
    return as_json([Named(found.id, found.name) for found in service.desk.registry().search(q, limit)])


@router.get("/companies/{company}", responses=gives(Named))
def identify(service: InTurn, company: CompanyId) -> Response:
    """The id and name for a ticker or a name."""
    return as_json(Named(company, service.desk.registry().name(company)))


@router.get("/companies/{company}/history", responses=gives(list[Bar]))
def history(
    service: InTurn,
    company: CompanyId,
    period: Period,
    interval: Interval = "hour",
    source: Annotated[str, Query(description="Only the posts of this source, such as news.")] = "",
    exact: Exact = False,
    form: Annotated[Literal["json", "csv"], Query(alias="format")] = "json",
) -> Response:
    """A company's bars, the oldest first. Quiet intervals have none."""
    found = list(bars(service.store, company, interval, *period, source.strip().lower() or None, exact))
    if form == "json":
        return as_json(found)
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(Bar.__struct_fields__)
    writer.writerows(map(inert, msgspec.to_builtins(csv_row(bar))) for bar in found)
    return Response(table.getvalue(), media_type="text/csv")


@router.get("/companies/{company}/sources", responses=gives(list[SourceFigures]))
def sources(service: InTurn, company: CompanyId, period: Period, exact: Exact = False) -> Response:
    """A company's figures from each source, over the whole hours of a period. The busiest is first."""
    return as_json(by_source(service.store, company, *period, exact))
