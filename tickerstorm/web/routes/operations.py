"""The routes that say how the service is set up and how it is doing."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, get_args

from fastapi import APIRouter, Response
from msgspec import Struct
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tickerstorm import __version__
from tickerstorm.errors import TickerstormError
from tickerstorm.figures import BOARD_FIGURES, FIGURES, Figure
from tickerstorm.queries.health import Status, read_status
from tickerstorm.queries.lookup import History, kept_since, writer_settings
from tickerstorm.records import EVENTS, MIN_DECISIVE_IMPACT, MIN_NEWS_IMPACT, NOTICE_EVENTS, OUTLETS
from tickerstorm.times import from_ms
from tickerstorm.web.routes.companies import Named
from tickerstorm.web.service import InTurn, Service, Shared, as_json, gives

router = APIRouter(tags=["Operations"])


class Setup(Struct, kw_only=True):
    """The service's own settings, but the half-life, window and prior are those of whoever fills its store."""

    version: str
    model: str
    languages: tuple[str, ...]
    weights: dict[str, float]
    half_life_s: int
    window_h: int
    stale_after_s: int
    prior_weight: float
    minute_retention_days: int
    hour_retention_days: int
    topic_retention_days: int
    watchlist: list[Named]
    has_prices: bool
    read_only: bool
    events: list[str]
    grades: dict[str, float]
    """The least impact of each grade, the highest first."""
    outlets: list[str]
    figures: list[Figure]
    board_figures: list[str]


class Health(Struct):
    """`ok` if the store answers, and `sources_ok` if it has sources and all are well."""

    ok: bool
    sources_ok: bool


@router.get("/api/status", responses=gives(Status))
def status(service: Shared) -> Response:
    """The store's mode and time, each source's health and lag, and what became of the posts."""
    return as_json(read_status(service.store))


@router.get("/api/setup", responses=gives(Setup))
def setup(service: Shared) -> Response:
    """The settings that a screen needs."""
    given = service.settings
    weights = {"sentiment": given.sentiment_weight, "retweet": given.retweet_weight, "follower": given.follower_weight}
    watchlist = [Named(company.id, company.name) for company in service.watched]
    own: dict[str, Any] = {
        "version": __version__,
        "weights": weights,
        "watchlist": watchlist,
        "has_prices": bool(given.prices),
        "events": [*EVENTS, *NOTICE_EVENTS],
        "grades": {"decisive": MIN_DECISIVE_IMPACT, "news": MIN_NEWS_IMPACT, "minor": 0},
        "outlets": sorted(OUTLETS),
    }
    own |= {"figures": list(FIGURES.values()), "board_figures": [figure.name for figure in BOARD_FIGURES]}
    with suppress(TickerstormError):  # A page needs its setup also in order to say that the store is away.
        own["watchlist"] = [Named(one.company, one.name) for one in service.overview().watchlist]
        if writer := writer_settings(service.store):
            own |= {name: getattr(writer, name) for name in ("half_life_s", "window_h", "prior_weight")}
    return as_json({name: own[name] if name in own else getattr(given, name) for name in Setup.__struct_fields__})


@router.get("/api/retention", responses=gives(dict[History, datetime | None]))
def retention(service: InTurn) -> Response:
    """The time from which each part of history is kept, or null for a part that has lost nothing."""
    kept = kept_since(service.store)
    return as_json({part: from_ms(kept[part]) if part in kept else None for part in get_args(History)})


@router.get("/healthz", responses=gives(Health))
def healthz(service: Shared) -> Response:
    """200 while the store answers, else 503. `sources_ok` says whether the sources are well. It needs no token."""
    found = read_status(service.store)
    health = Health(not found.store_problem, bool(found.sources) and all(source.ok for source in found.sources))
    return as_json(health, 200 if health.ok else 503)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: Shared) -> Response:
    """Figures for Prometheus."""
    return Response(generate_latest(_Metrics(service)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service, found = self._service, read_status(self._service.store)
        for name, meaning, value in (
            ("store_up", "1 if the store answers.", not found.store_problem),
            ("companies", "Companies on the board.", service.broadcast.companies),
            ("stream_clients", "Open event streams.", service.streams.inside),
            ("score_requests_waiting", "Requests to score that are running or queued.", service.scores.inside),
        ):
            yield GaugeMetricFamily(f"tickerstorm_{name}", meaning, value)

        posts = CounterMetricFamily("tickerstorm_posts", "Inputs, by what became of them.", labels=["fate"])
        for fate, count in sorted(found.counts.items()):
            posts.add_metric([fate], count)
        yield posts

        for name, meaning, field in (
            ("up", "1 if the source is well.", "ok"),
            ("lag_seconds", "How long its oldest uncommitted batch has waited.", "lag_s"),
            ("heartbeat_age_seconds", "Time since its last heartbeat.", "heartbeat_age_s"),
        ):
            gauge = GaugeMetricFamily(f"tickerstorm_source_{name}", meaning, labels=["source"])
            for source in found.sources:
                gauge.add_metric([source.name], getattr(source, field))
            yield gauge

        figures = GaugeMetricFamily("tickerstorm_source_figure", "A source's own figures.", labels=["source", "figure"])
        for source in found.sources:
            for figure, amount in source.figures.items():
                figures.add_metric([source.name, figure], amount)
        yield figures
