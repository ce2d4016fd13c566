"""Downloads one feed or page, within limits on time, size and redirects."""

import ipaddress
import re
import socket
import time
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import urllib3

from tickerstorm.sources.http import request, retry_after_s

MAX_BYTES = 5 * 2**20
"""After unpacking."""
MAX_REDIRECTS = 5
TIMEOUT_S = 20.0

_ACCEPT = "application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.5"
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class BrokenFeed(Exception):
    """The message is a clause that says why, and holds nothing of the address or the answer."""

    def __init__(self, reason: str, status: int | None = None, retry_after_s: float = 0.0) -> None:
        super().__init__(reason)
        self.status, self.retry_after_s = status, retry_after_s

    @property
    def asks_for_a_pause(self) -> bool:
        return self.status == 429 or self.retry_after_s > 0


class Download(NamedTuple):
    body: bytes
    content_type: str
    conditions: dict[str, str]
    """The headers that ask for the feed only if it has changed since."""
    max_age_s: float = 0.0
    """For how long the server says that it would give the same answer."""


def download(
    url: str, headers: Mapping[str, str], now: float, timeout_s: float = TIMEOUT_S, only_bytes: int | None = None
) -> Download | None:
    """The answer or its first `only_bytes`, or None if it has not changed. Any fault raises `BrokenFeed`."""
    deadline = time.monotonic() + timeout_s
    try:
        for _ in range(MAX_REDIRECTS + 1):
            with request("GET", url, {"Accept": _ACCEPT, **headers}, timeout_s) as response:
                if not (location := response.get_redirect_location()):
                    return _answer(response, now, deadline, only_bytes)
                url = redirect_target(url, location)
    except (urllib3.exceptions.NewConnectionError, urllib3.exceptions.ProxyError):
        raise BrokenFeed("it cannot be reached") from None
    except (TimeoutError, urllib3.exceptions.TimeoutError):
        raise BrokenFeed(too_slow(timeout_s)) from None
    except urllib3.exceptions.SSLError:
        raise BrokenFeed("its certificate is not trusted, or TLS failed") from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise BrokenFeed(f"its answer is cut off or garbled ({type(error).__name__})") from None
    raise BrokenFeed(f"it redirects more than {MAX_REDIRECTS} times")


def too_slow(timeout_s: float) -> str:
    return f"it takes more than {timeout_s:g} s to answer"


def redirect_target(url: str, location: str) -> str:
    """A feed may move, but may not send us to another machine of the user's own network."""
    target = urljoin(url, location)
    if urlsplit(target).scheme not in ("http", "https"):
        raise BrokenFeed("it redirects to something that is not a web address")
    # The host is read by the parser that will connect, since parsers disagree about odd addresses.
    host = urllib3.util.parse_url(target).host or ""
    if host != urllib3.util.parse_url(url).host and _is_private(host.strip("[]")):
        raise BrokenFeed("it redirects to a private address, which must be listed itself")
    return target


def _is_private(host: str) -> bool:
    try:
        found = socket.getaddrinfo(host, None)
    except OSError:
        # Either the request will fail too, or a proxy looks the name up.
        return False
    return not all(ipaddress.ip_address(place[0]).is_global for *_, place in found)


def _answer(response: urllib3.BaseHTTPResponse, now: float, deadline: float, only_bytes: int | None) -> Download | None:
    status = response.status
    if status == 304:
        return None
    if status != 200:
        raise BrokenFeed(f"it answers with HTTP status {status}", status, retry_after_s(response, now))
    body = bytearray()
    while chunk := response.read1(2**16, decode_content=True):
        body += chunk
        if only_bytes and len(body) >= only_bytes:
            break
        if len(body) > MAX_BYTES:
            raise BrokenFeed(f"it is larger than {MAX_BYTES // 2**20} MB")
        if time.monotonic() > deadline:
            raise TimeoutError
    offered = {ask: response.headers.get(name, "") for name, ask in _CONDITIONS.items()}
    conditions = {ask: value for ask, value in offered.items() if value and value.isprintable()}
    max_age = re.search(r"max-age=(\d{1,9})", response.headers.get("Cache-Control", ""))
    return Download(
        bytes(body), response.headers.get("Content-Type", ""), conditions, int(max_age[1]) if max_age else 0
    )
