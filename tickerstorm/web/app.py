"""Puts the routes and pages together, and runs them."""

import asyncio
import mimetypes
import socket
import threading
from http import HTTPStatus
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tickerstorm import __version__
from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.sources.formats.items import MAX_TEXT_CHARS
from tickerstorm.web import limits
from tickerstorm.web.guard import Guard
from tickerstorm.web.routes import (
    alerts,
    board,
    choices,
    companies,
    news,
    operations,
    posts,
    prices,
    rules,
    score,
    stream,
    topics,
)
from tickerstorm.web.service import SCHEMAS, Refusal, Service, as_json

STATIC = Path(__file__).with_name("static")

_DESCRIPTION = f"""The news and a live sentiment score per listed company, and sentiment analysis as a service.

A body may hold {limits.MAX_BODY_BYTES:,} bytes and {limits.MAX_BATCH_POSTS:,} posts,
a text {MAX_TEXT_CHARS:,} characters, and a list of `companies` for sparklines or leading stories
{limits.MAX_COMPANIES}: more gets 413. A body that takes over {limits.MAX_UPLOAD_S} s to arrive gets 408.
Past {limits.MAX_STREAMS} open streams, {limits.MAX_WAITING_SCORES} waiting requests to score,
{limits.MAX_WAITING_QUERIES} waiting queries, {limits.MAX_WAITING_TRIALS} waiting trials of a rule,
{limits.MAX_WAITING_PRICES} waiting requests for prices or one test message at a time, the answer is 429."""

# Windows takes these from its registry, which may call them plain text, and a browser would then not use the files.
for _ending, _media_type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(_media_type, _ending)


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        components = {"schemas": SCHEMAS, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
        return super().openapi() | {"components": components, "security": [{}, {"token": []}]}


def build_app(service: Service, exposed: bool) -> FastAPI:
    app = _App(title="tickerstorm", version=__version__, description=_DESCRIPTION, docs_url=None, redoc_url=None)
    app.state.service = service
    app.add_middleware(Guard, settings=service.settings, exposed=exposed)
    for routes in (score, news, board, stream, alerts, rules, choices, companies, prices, posts, topics, operations):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))

    @app.get("/", include_in_schema=False)
    @app.get("/board", include_in_schema=False)
    @app.get("/desk", include_in_schema=False)
    @app.get("/alerts", include_in_schema=False)
    @app.get("/compare", include_in_schema=False)
    @app.get("/try", include_in_schema=False)
    @app.get("/company/{company}", include_in_schema=False)
    async def dashboard() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return FileResponse(STATIC / "docs.html")

    @app.exception_handler(404)
    async def not_found(request: Request, error: HTTPException) -> Response:
        """A person gets the dashboard, which says that there is no such page, and a program gets JSON."""
        if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api/"):
            return FileResponse(STATIC / "index.html", 404)
        unknown_route = error.detail == HTTPStatus.NOT_FOUND.phrase
        return as_json(Refusal("There is no such route: /docs lists them." if unknown_route else error.detail), 404)

    @app.exception_handler(TickerstormError)
    async def refuse(_: Request, error: TickerstormError) -> Response:
        return as_json(Refusal(str(error)), 503 if isinstance(error, StoreUnavailable) else 422)

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        return as_json(Refusal(" ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())), 422)

    return app


class _Server(uvicorn.Server):
    def __init__(self, service: Service, exposed: bool, stopped: threading.Event) -> None:
        app = build_app(service, exposed)
        options: dict[str, Any] = {"log_config": None, "log_level": "error", "access_log": False, "ws": "none"}
        super().__init__(uvicorn.Config(app, lifespan="off", server_header=False, **options))
        self._service = service
        self._stopped = stopped

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.broadcast.start()
        await super().startup(sockets)

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stopped.is_set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Ends the streams, then cuts off whoever has not gone: uvicorn would wait for them for ever."""
        for server in self.servers:
            server.close()
        self._service.broadcast.stop()
        self._service.scoring.close()
        await asyncio.sleep(0.05)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


def run_app(service: Service, listener: socket.socket, stopped: threading.Event, exposed: bool) -> None:
    """Serves until `stopped` is set."""
    server = _Server(service, exposed, stopped)
    if not stopped.is_set():
        server.run([listener])
