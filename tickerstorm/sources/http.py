"""What every connection to an outside service shares: whom to trust, and how long to stay away when told to."""

import logging
import os
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3

from tickerstorm import __version__
from tickerstorm.errors import TickerstormError

USER_AGENT = f"tickerstorm/{__version__}"

# urllib3 logs whole addresses, even in warnings, and a feed's or a webhook's may be a secret.
logging.getLogger("urllib3").setLevel(logging.ERROR)


def tls_context() -> ssl.SSLContext:
    """Trusts certifi's authorities beside the system's, of which python.org's build for macOS has none."""
    return _context(certifi.where(), os.environ.get("REQUESTS_CA_BUNDLE"))


@cache
def _context(*bundles: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    for bundle in filter(None, bundles):
        try:
            context.load_verify_locations(bundle)
        except OSError as error:
            raise TickerstormError(
                f"Cannot read the certificates in {bundle} ({error.strerror}): check REQUESTS_CA_BUNDLE."
            ) from None
    return context


@contextmanager
def request(
    method: str, url: str, headers: Mapping[str, str], timeout_s: float, json: object = None
) -> Iterator[urllib3.BaseHTTPResponse]:
    """One request, on a connection of its own. No redirect is followed and no body read, so the caller can limit both.

    A wrong address raises `ValueError`, and any other fault `urllib3.exceptions.HTTPError`. It goes through urllib3,
    since requests loads every authority anew for each connection, which costs many times the request.
    """
    target = urllib3.util.parse_url(url)
    if target.scheme not in ("http", "https") or not target.host:
        raise ValueError("not a web address")
    trust = tls_context() if target.scheme == "https" else None
    pool = urllib3.PoolManager(ssl_context=trust)
    if (named := getproxies().get(target.scheme)) and not proxy_bypass(target.host):
        proxy = urllib3.util.parse_url(named if "://" in named else f"http://{named}")
        signed = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
        pool = urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=signed, ssl_context=trust)
    login = unquote(target.auth if ":" in target.auth else f"{target.auth}:") if target.auth else None
    usual = {"User-Agent": USER_AGENT} | urllib3.make_headers(accept_encoding=True, basic_auth=login)
    with (
        pool,
        pool.request(
            method,
            target._replace(auth=None).url,
            headers=usual | dict(headers),
            json=json,
            timeout=timeout_s,
            retries=False,
            preload_content=False,
        ) as response,
    ):
        yield response


def retry_after_s(response: urllib3.BaseHTTPResponse, now: float) -> float:
    """The wait that `Retry-After` asks for, as seconds or as a date, or 0."""
    value = response.headers.get("Retry-After", "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        date = parsedate_to_datetime(value)
        return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now, 0.0)
    except (ValueError, OverflowError):
        return 0.0
