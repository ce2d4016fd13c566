"""A stand-in for any number of RSS feeds, on a loopback port.

    with FeedServer() as news:
        news.publish("Apple beats estimates", feed="wire", tickers=["Nasdaq:AAPL"])
        environment = news.environment        # the feeds so far, as TICKERSTORM_* variables

`python -m stand_ins.feed_server [PORT]` serves made-up news until it is interrupted.
"""

import contextlib
import hashlib
import itertools
import sys
import time
from collections import defaultdict
from email.utils import formatdate
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from stand_ins.http_server import Handler, HttpServer

_ids = itertools.count(time.time_ns())


def item(title, summary="", guid=None, link=None, at=None, tickers=(), extra=""):
    """An RSS item. `at` is seconds since 1970, None for now, or a text to write as it is."""
    guid = guid or f"made-up-{next(_ids)}"
    date = at if isinstance(at, str) else formatdate(at or time.time(), usegmt=True)
    categories = "".join(f'<category domain="https://wire.example/rss/stock">{each}</category>' for each in tickers)
    return (
        f"<item><title>{escape(title)}</title><description>{escape(summary)}</description>"
        f'<guid isPermaLink="false">{escape(guid)}</guid><link>{escape(link or f"https://wire.example/{guid}")}</link>'
        f"<pubDate>{date}</pubDate>{categories}{extra}</item>"
    )


def rss(title, items, encoding="utf-8", prologue=""):
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>{prologue}'
        '<rss version="2.0" xmlns:nasdaq="urn:made-up" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<channel><title>{escape(title)}</title>{''.join(items)}</channel></rss>"
    ).encode(encoding)


class FeedServer(HttpServer):
    def __init__(self, port=0, tls=None):
        super().__init__(_Handler, port, tls)
        self.items = {}
        self.answers = {}
        """For a feed, the bytes to serve in place of its items, or a function that answers through the handler."""
        self.requests = defaultdict(list)
        """The handler of each request for a feed, with its `path` and `headers`."""
        self.validators = True
        self.unchanged = 0

    def address(self, feed="wire"):
        return f"{self.url}/{feed}.xml"

    @property
    def environment(self):
        feeds = ",".join(map(self.address, self.items | self.answers))
        return {"TICKERSTORM_FEEDS": feeds, "TICKERSTORM_FEED_INTERVAL_S": "0.2"}

    def publish(self, title, feed="wire", **fields):
        """Puts an item at the top of a feed, whose title is its name with a capital."""
        self.items[feed] = [item(title, **fields), *self.items.get(feed, ())]


class _Handler(Handler):
    def do_GET(self):
        server, feed = self.server, urlsplit(self.path).path.rpartition("/")[2].removesuffix(".xml")
        server.requests[feed].append(self)
        body = server.answers.get(feed)
        if callable(body):
            self.close_connection = True
            return body(self)
        if body is None and feed not in server.items:
            return self.answer(404, None)
        body = rss(feed.capitalize(), server.items[feed]) if body is None else body
        tag = f'"{hashlib.sha1(body).hexdigest()}"'
        headers = {"ETag": tag, "Last-Modified": formatdate(0, usegmt=True)} if server.validators else {}
        if headers and self.headers["If-None-Match"] == tag:
            server.unchanged += 1
            return self.answer(304, None, headers)
        return self.answer(200, body, headers | {"Content-Type": "application/rss+xml"})


if __name__ == "__main__":
    with FeedServer(int(sys.argv[1]) if sys.argv[1:] else 0) as news, contextlib.suppress(KeyboardInterrupt):
        print(f"export TICKERSTORM_FEEDS={news.address()} TICKERSTORM_FEED_INTERVAL_S=2", flush=True)
        for number, text in enumerate(itertools.cycle(["Nvidia beats estimates", "Umicore cuts its outlook"])):
            news.publish(f"{text} (made-up item {number})")
            del news.items["wire"][50:]
            time.sleep(2)
