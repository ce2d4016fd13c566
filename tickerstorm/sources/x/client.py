"""tweepy's streaming client, cut down to one connection at a time, with every fault raised to the caller."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import requests
import tweepy
import urllib3

from tickerstorm.sources.clocks import Clock
from tickerstorm.sources.x.faults import Interruption, from_status

MAX_LINE_BYTES = 4 * 2**20

FIELDS = {
    "expansions": "author_id,referenced_tweets.id",
    "tweet_fields": "author_id,created_at,edit_history_tweet_ids,lang,note_tweet,public_metrics,referenced_tweets",
    "user_fields": "public_metrics",
}

_TWEEPY_HOST = "https://api.twitter.com"
_CONNECT_S = 10


class Client(tweepy.StreamingClient):
    """Left alone, tweepy retries a bad token for ever, and reconnects with no pause to a server that closes."""

    def __init__(self, url: str, token: str, stall_s: float, clock: Clock) -> None:
        # tweepy logs its headers, so only the session knows the token.
        super().__init__("withheld", return_type=dict)
        self.session = _Session(url, token, stall_s, clock)
        self._error: Exception | None = None

    def stream(self, on_line: Callable[[bytes], None]) -> None:
        """Reads one connection. `on_line` gets an empty line on connecting and for each keep-alive.

        Returns after `disconnect()`; any other end raises `Interruption`, as does whatever `on_line` raises.
        """
        self._on_line = on_line
        self.filter(**FIELDS)
        if self._error:
            raise self._error

    def interrupt(self) -> None:
        """Ends the stream from another thread. `disconnect()` alone would wait for the next line."""
        self.disconnect()
        if (response := self.session.streaming) is not None:
            with contextlib.suppress(OSError, ValueError, RuntimeError):
                response.raw.shutdown()

    def on_data(self, raw_data: bytes) -> None:
        self._on_line(raw_data)

    def on_connect(self) -> None:
        self._on_line(b"")

    def on_keep_alive(self) -> None:
        self._on_line(b"")

    def on_exception(self, exception: Exception) -> None:
        self._error = exception

    def on_closed(self, response: requests.Response) -> None:
        self.disconnect()


class _Session(requests.Session):
    """Sends tweepy's requests to our address, and raises each fault as something that tweepy will not retry."""

    def __init__(self, url: str, token: str, stall_s: float, clock: Clock) -> None:
        super().__init__()
        self._url, self._token, self._stall_s, self._clock = url, token, stall_s, clock
        self.streaming: requests.Response | None = None

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        options |= {"auth": self._sign, "timeout": (_CONNECT_S, self._stall_s), "allow_redirects": False}
        try:
            response = super().request(method, self._url + url.removeprefix(_TWEEPY_HOST), **options)
            if response.status_code not in ((200,) if options.get("stream") else (200, 201)):
                with response:
                    body = next(response.iter_content(4096), b"").decode(errors="replace")
                raise from_status(response.status_code, body.replace(self._token, "…"), self._reset_in_s(response))
        except requests.RequestException as error:
            raise Interruption(f"Cannot reach X at {self._url} ({type(error).__name__}).") from None
        if options.get("stream"):
            self.streaming = response
            # The usual iter_lines has no limit on a line, and holds a short one back until its chunk is full.
            response.iter_lines = lambda **_: self._lines(response)  # type: ignore[method-assign,assignment,misc]
        return response

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _reset_in_s(self, response: requests.Response) -> float:
        reset = response.headers.get("x-rate-limit-reset", "")
        return float(reset) - self._clock() if reset.isdecimal() else 0.0

    def _lines(self, response: requests.Response) -> Iterator[bytes]:
        """The stream's lines, each cut at the limit, so that an endless or unfinished one counts as malformed."""
        line = bytearray()
        ending = "X closed the stream."
        try:
            while chunk := response.raw.read1(2**16, decode_content=True):
                *ends, rest = chunk.split(b"\n")
                for end in ends:
                    yield bytes(line + end).strip()
                    line.clear()
                line += rest[: MAX_LINE_BYTES - len(line)]
        except urllib3.exceptions.ReadTimeoutError:
            ending = f"X sent nothing for {self._stall_s:g} s, not even a keep-alive."
        except (urllib3.exceptions.HTTPError, OSError):
            ending = "The connection to X broke."
        if line.strip():
            yield bytes(line)
        raise Interruption(ending)
