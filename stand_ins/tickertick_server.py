"""A stand-in for TickerTick's feed of stories, on a loopback port.

    with TickerTickServer() as tickertick:
        environment = tickertick.environment  # the address, as a TICKERSTORM_* variable
        tickertick.publish("Apple beats estimates", ["aapl"])

`python -m stand_ins.tickertick_server [PORT]` serves made-up stories until it is interrupted.
"""

import contextlib
import itertools
import re
import sys
import time
from urllib.parse import parse_qsl, urlsplit

from stand_ins.http_server import Handler, HttpServer

MAX_STORIES = 200
LIMITS = ((5, 30), (10, 60))
"""The most requests in so many seconds."""

_ids = itertools.count(-time.time_ns())


class TickerTickServer(HttpServer):
    def __init__(self, port=0, clock=time.time):
        super().__init__(_Handler, port)
        self.clock = clock
        self.stories = []
        self.requests = []
        """The time on `clock` and the tickers of each."""
        self.refused = 0
        """How many of them came too fast."""
        self.answer = None
        """A status, body and headers to answer with instead."""

    @property
    def environment(self):
        return {"TICKERSTORM_TICKERTICK_URL": self.url}

    def publish(self, title, tickers, at=None, site="wire.example", **fields):
        """Gives the story's id."""
        story_id = str(next(_ids))
        story = {"id": story_id, "title": title, "url": f"https://{site}/{story_id}", "site": site}
        story |= {"time": int(1000 * (at or self.clock())), "tags": [ticker.lower() for ticker in tickers]}
        self.stories.append(story | fields)
        return story_id


class _Handler(Handler):
    def do_GET(self):
        server, url, now = self.server, urlsplit(self.path), self.server.clock()
        options = dict(parse_qsl(url.query))
        tickers = re.findall(r"\btt:([\w.]+)", options.get("q", ""))
        server.requests.append((now, tickers))
        if any(sum(0 <= now - at < window_s for at, _ in server.requests) > most for most, window_s in LIMITS):
            server.refused += 1
            return self.answer(429, None)
        if server.answer:
            return self.answer(*server.answer)
        if url.path != "/feed" or not tickers or not 1 <= int(options.get("n", 30)) <= MAX_STORIES:
            return self.answer(400, None)
        stories = [story for story in reversed(server.stories) if set(story["tags"]) & set(tickers)]
        stories.sort(key=lambda story: -(story["time"] or 0))
        if "last" in options:
            stories = stories[[story["id"] for story in stories].index(options["last"]) + 1 :]
        page = stories[: int(options.get("n", 30))]
        return self.answer(200, {"stories": page} | ({"last_id": page[-1]["id"]} if page else {}))


if __name__ == "__main__":
    with TickerTickServer(int(sys.argv[1]) if sys.argv[1:] else 0) as news, contextlib.suppress(KeyboardInterrupt):
        print(f"export TICKERSTORM_TICKERTICK_URL={news.url}", flush=True)
        for number in itertools.count():
            news.publish(f"Apple beats estimates (made-up story {number})", ["aapl"])
            time.sleep(30)
