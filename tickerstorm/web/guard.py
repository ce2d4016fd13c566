"""Decides who may ask, and tells browsers what a page may do."""

import secrets
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "font-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_PRIVATE = ("/api/", "/metrics")
"""The rest is the same for every store, and a browser needs it in order to ask for the token."""


class Guard:
    """With a token set, data needs it. With none, only this machine's own names are answered."""

    def __init__(self, app: ASGIApp, settings: Settings, exposed: bool) -> None:
        self._app = app
        self._settings = settings
        self._exposed = exposed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(scope["path"], Headers(scope=scope))):
            status, detail = refusal
            app = JSONResponse({"detail": detail}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
        await app(scope, receive, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        try:
            token = self._settings.secret("serve_token")
        except TickerstormError:
            return 503, "The service cannot read its token file."
        if not token and self._exposed:
            return 503, "The service's token is empty: set it again."
        if not token and not self._is_own_name(headers.get("host", "")):
            return 403, "Use localhost or 127.0.0.1. To be reached by another name, set TICKERSTORM_SERVE_TOKEN."
        if not path.startswith(_PRIVATE):
            return None
        if _from_another_site(headers):
            return 403, "The pages of other sites may not use this service."
        scheme, _, given = headers.get("authorization", "").partition(" ")
        sent = given.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        if token and not secrets.compare_digest(sent, token.encode()):
            return 401, "Send the service's token in the header Authorization: Bearer TOKEN."
        return None

    def _is_own_name(self, host: str) -> bool:
        """A site that points its own name at 127.0.0.1 could otherwise read the answers through a visitor's browser."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._settings.host.lower()) or ip_address(name).is_loopback
        except ValueError:
            return False


def _from_another_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
