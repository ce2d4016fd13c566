"""Authors' follower counts, looked up in the background."""

import logging
import threading
from itertools import islice
from typing import Annotated

import msgspec
import requests
from cachetools import TTLCache

from tickerstorm.sources.clocks import Clock

log = logging.getLogger(__name__)

ACTORS_PER_CALL = 25
CACHE_SIZE = 20_000
CACHE_S = 6 * 3600
REST_S = 30
"""How long the service is left alone after a failure."""

_WORKERS = 4
_GATHER_S = 0.1
_TIMEOUT_S = 5


class _Profile(msgspec.Struct, rename="camel"):
    did: str
    followers_count: Annotated[int, msgspec.Meta(ge=0, lt=2**53)] | None = None


class _Answer(msgspec.Struct):
    profiles: list[_Profile]


class Profiles:
    """No method waits for the network. With no address, every count is unknown.

    Each `want` is ended by a `take`, so the wanted authors are no more than the posts that are waiting.
    """

    def __init__(self, url: str | None, clock: Clock) -> None:
        self._url, self._clock = url, clock
        self._changed = threading.Condition()
        self._known: TTLCache[str, int | None] = TTLCache(CACHE_SIZE, CACHE_S, timer=clock)
        self._wanted: dict[str, None] = {}
        self._asked: set[str] = set()
        self._rest_until = 0.0
        self._closed = False
        self.failures = 0

    def start(self) -> None:
        for _ in range(_WORKERS if self._url else 0):
            threading.Thread(target=self._work, name="bluesky-profiles", daemon=True).start()

    def want(self, author: str) -> None:
        with self._changed:
            if self._url and self._clock() >= self._rest_until and not (author in self._known or author in self._asked):
                self._wanted[author] = None
                self._changed.notify()

    def pending(self, author: str) -> bool:
        with self._changed:
            return author in self._wanted or author in self._asked

    def take(self, author: str) -> int | None:
        """The count if it is known by now. A look-up that has not begun is called off."""
        with self._changed:
            self._wanted.pop(author, None)
            return self._known.get(author)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _work(self) -> None:
        with requests.Session() as session:
            while not self._closed:
                if authors := self._next_authors():
                    self._settle(authors, self._look_up(session, authors))

    def _next_authors(self) -> list[str]:
        with self._changed:
            self._changed.wait_for(lambda: self._wanted or self._closed)
            self._changed.wait_for(lambda: len(self._wanted) >= ACTORS_PER_CALL or self._closed, _GATHER_S)
            authors = [] if self._closed else list(islice(self._wanted, ACTORS_PER_CALL))
            for author in authors:
                del self._wanted[author]
            self._asked.update(authors)
            return authors

    def _look_up(self, session: requests.Session, authors: list[str]) -> dict[str, int | None] | None:
        try:
            url = f"{self._url}/xrpc/app.bsky.actor.getProfiles"
            response = session.get(url, params={"actors": authors}, timeout=_TIMEOUT_S, allow_redirects=False)
            if response.status_code == 400:
                # One author's odd id spoils this call, but says nothing of the service.
                return {}
            response.raise_for_status()
            profiles = msgspec.json.decode(response.content, type=_Answer).profiles
        except (requests.RequestException, ValueError, RecursionError) as error:
            if self._clock() >= self._rest_until and not self._closed:
                log.warning("Followers are unknown for %d s: %s gave %s.", REST_S, self._url, type(error).__name__)
            return None
        found = {profile.did: profile.followers_count for profile in profiles}
        return {author: found.get(author) for author in authors}

    def _settle(self, authors: list[str], counts: dict[str, int | None] | None) -> None:
        with self._changed:
            self._asked.difference_update(authors)
            if counts is None:
                self.failures += 1
                self._rest_until = self._clock() + REST_S
                self._wanted.clear()
            else:
                self._known.update(counts)
