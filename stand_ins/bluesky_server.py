"""A stand-in for Bluesky's Jetstream and its profile look-up, on two loopback ports.

    with BlueskyServer() as bluesky:
        environment = bluesky.environment     # both addresses, as TICKERSTORM_* variables
        uri = bluesky.post("$AAPL beats estimates", followers=5000)
        bluesky.repost(uri)

Frames stay in the server's history, so a client gets those from its cursor on, whenever it connects.
`python -m stand_ins.bluesky_server [PORT [API_PORT]]` serves made-up posts until it is interrupted.
"""

import contextlib
import itertools
import json
import logging
import sys
import threading
import time
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.protocol import State
from websockets.sync.server import serve

from stand_ins.http_server import Handler, HttpServer

POST, REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"

_quiet = logging.Logger("stand-in", logging.CRITICAL)


class BlueskyServer:
    """`history_s` is how far back a cursor may go. Two servers made with one `history` are two hosts of one network."""

    def __init__(self, port=0, api_port=0, history=None, history_s=24 * 3600, tls=None):
        self.history = [] if history is None else history
        self.history_s = history_s
        self.connects = []
        """The query of each request for the stream, whether or not it was granted."""
        self.refuse_with = None
        """An HTTP status for every request for the stream."""
        self.stalled = False
        self.api = _Api(api_port)
        self._keys = itertools.count(time.time_ns())
        self._generation = 0
        self._server = serve(
            self._stream, "127.0.0.1", port, process_request=self._admit, logger=_quiet, close_timeout=0.1, ssl=tls
        )
        self.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{self._server.socket.getsockname()[1]}"

    @property
    def environment(self):
        return {"TICKERSTORM_BLUESKY_URL": self.url, "TICKERSTORM_BLUESKY_API_URL": self.api.url}

    def post(self, text, author="did:plc:alice", followers=None, at=None, langs=("en",), **record):
        """Adds a post, seen at `at` seconds since 1970 or now. Gives its id."""
        if followers is not None:
            self.api.followers[author] = followers
        return self.commit(author, POST, {"text": text, "langs": langs} | record, at)

    def repost(self, uri, author="did:plc:bob", at=None):
        return self.commit(author, REPOST, {"subject": {"uri": uri, "cid": "bafy"}}, at)

    def delete(self, uri, at=None):
        author, collection, key = uri.removeprefix("at://").split("/")
        self.commit(author, collection, None, at, key, "delete")

    def commit(self, author, collection, record, at=None, key=None, operation="create"):
        at, key = at or time.time(), key or f"3k{next(self._keys):x}"
        commit = {"rev": key, "operation": operation, "collection": collection, "rkey": key}
        if record is not None:
            claimed = datetime.fromtimestamp(at, UTC).isoformat()
            commit |= {"record": {"$type": collection, "createdAt": claimed} | record, "cid": "bafy"}
        self.send({"did": author, "time_us": int(at * 1e6), "kind": "commit", "commit": commit})
        return f"at://{author}/{collection}/{key}"

    def send(self, frame):
        """Adds a frame: a dictionary, or bytes that go out as they are."""
        if isinstance(frame, bytes):
            self.history.append((time.time_ns() // 1000, None, frame))
        else:
            self.history.append((frame["time_us"], frame.get("commit", {}).get("collection"), json.dumps(frame)))

    def hang_up(self):
        """Closes the connections that are open now."""
        self._generation += 1

    def __enter__(self):
        self.api.__enter__()
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.hang_up()
        self._server.shutdown()
        self.api.__exit__()

    def _admit(self, connection, request):
        url = urlsplit(request.path)
        connection.query, connection.live_from = parse_qs(url.query), len(self.history)
        connection.generation = self._generation
        self.connects.append(connection.query)
        status = self.refuse_with or (None if url.path == "/subscribe" else 404)
        return connection.respond(status, "Refused\n") if status else None

    def _stream(self, connection):
        wanted, index = connection.query.get("wantedCollections"), connection.live_from
        if "cursor" in connection.query:
            cursor = max(int(connection.query["cursor"][0]), (time.time() - self.history_s) * 1e6)
            index = next((at for at in range(index) if self.history[at][0] >= cursor), index)
        with contextlib.suppress(ConnectionClosed):
            while connection.generation == self._generation and connection.state is State.OPEN:
                if self.stalled or index == len(self.history):
                    time.sleep(0.01)
                    continue
                _, collection, frame = self.history[index]
                index += 1
                if not wanted or collection is None or collection in wanted:
                    connection.send(frame, text=True)


class _Api(HttpServer):
    def __init__(self, port):
        super().__init__(_Profiles, port)
        self.followers = {}
        self.calls = []
        """The actors of each call."""
        self.status = 200
        self.hanging = False


class _Profiles(Handler):
    def do_GET(self):
        api, url = self.server, urlsplit(self.path)
        actors = parse_qs(url.query).get("actors", [])
        api.calls.append(actors)
        if api.hanging:
            api.stopping.wait()
        if url.path != "/xrpc/app.bsky.actor.getProfiles" or not 1 <= len(actors) <= 25:
            self.answer(400, {"error": "InvalidRequest"})
        elif api.status != 200:
            self.answer(api.status, {"error": "Failure"})
        else:
            known = [actor for actor in actors if actor in api.followers]
            self.answer(200, {"profiles": [{"did": did, "followersCount": api.followers[did]} for did in known]})


if __name__ == "__main__":
    with BlueskyServer(*map(int, sys.argv[1:3])) as server, contextlib.suppress(KeyboardInterrupt):
        print("export", *(f"{name}={value}" for name, value in server.environment.items()), flush=True)
        texts = ["$AAPL beats estimates", "Lovely weather today", "$TSLA misses badly", "Lunch was good"]
        for number, text in enumerate(itertools.cycle(texts)):
            server.post(f"{text} (made-up post {number})", f"did:plc:{number}", followers=number * 100)
            time.sleep(0.25)
