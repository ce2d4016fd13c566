"""The real service on a loopback port, and a client for its event stream."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import msgspec

from tickerstorm.records import Heartbeat, SourceHealth
from tickerstorm.settings import AlertRule
from tickerstorm.store import open_store
from tickerstorm.web.server import serving

GLOOM = (AlertRule("gloom", "score", below=-1.0, min_evidence=3),)


@contextmanager
def service(settings, **changes):
    """A client of a service that has its own connection to the store."""
    settings = msgspec.structs.replace(settings, **{"port": 0, "model": "words", **changes})
    with (
        open_store(settings) as store,
        serving(settings, store) as address,
        httpx.Client(base_url=address, timeout=60, trust_env=False) as client,
    ):
        yield client


class Stream:
    def __init__(self, response):
        self._lines = response.iter_lines()
        self.last_id = None

    def until(self, wanted, **fields):
        """The names and data of the events up to the first of this name with these fields, leaving out statuses."""
        found, name = [], None
        for line in self._lines:
            field, _, value = line.partition(": ")
            if field == "id":
                self.last_id = value
            elif field == "event":
                name = value
            elif field == "data":
                data = json.loads(value)
                done = name == wanted and fields.items() <= data.items()
                found += [(name, data)] if done or name != "status" else []
                if done:
                    return found
        raise AssertionError(f"the stream ended before {wanted} {fields}")


@contextmanager
def stream(client, last_id=None, **params):
    headers = {"Last-Event-ID": last_id} if last_id else {}
    with client.stream("GET", "/api/stream", params=params, headers=headers) as response:
        assert response.status_code == 200
        yield Stream(response)


def beat(store, state="running", age_s=0, detail="", lag_s=0.0):
    header = store.header()
    counts = dict.fromkeys(("posts_in", "scored", "malformed", "dead_letters"), 0)
    at = datetime.now(UTC) - timedelta(seconds=age_s)
    own = {"mode": header.mode, "epoch": header.epoch, "scorer": header.scorer, "newest_post_at": None, "dropped": {}}
    store.beat(Heartbeat(at=at, source=SourceHealth("bluesky", state, detail), lag_s=lag_s, **counts, **own))
