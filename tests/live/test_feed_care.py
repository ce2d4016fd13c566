"""Feeds that freeze, overflow or stumble, the manners towards their hosts, and lists of feeds."""

import time

import pytest

from stand_ins.feed_server import item, rss
from tests.live.support import stays, watch
from tests.support import eventually
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.feeds.download import download
from tickerstorm.sources.news import feeds_for_workers
from tickerstorm.sources.news.addresses import read_addresses

HOUR, DAY = 3600, 24 * 3600


@pytest.mark.parametrize(
    ("every_s", "age_s", "told"),
    [(HOUR, 90 * DAY, "90 days old"), (HOUR, 5 * DAY, "5 days old"), (HOUR, 3 * DAY, ""), (3 * DAY, 20 * DAY, "")],
)
def test_a_feed_is_frozen_when_it_is_far_quieter_than_it_was(news, start_news, clock, every_s, age_s, told):
    news.items["wire"] = [item(f"Item {n}", at=clock.now - age_s - n * every_s) for n in range(5)]
    reader = start_news()
    detail = reader.state("running")
    assert told in detail and ("/wire.xml) seems frozen" in detail) == bool(told)
    news.publish("New")
    reader.tick_until(clock, lambda: not reader.state("running"))


@pytest.mark.parametrize(("headers", "pause_s"), [({}, 30), ({"Cache-Control": "public, max-age=45"}, 45)])
def test_a_gap_is_named_and_the_feed_asked_sooner_within_its_own_limit(news, start_news, clock, headers, pause_s):
    news.answers["wire"] = lambda handler: handler.answer(200, rss("Wire", [item(f"At {time.time()}")]), headers)
    reader = start_news()
    assert reader.state("running") == ""
    clock.now += 60
    reader.until(lambda: "two polls shared no item" in reader.state("running"))
    clock.now += pause_s - 1
    assert stays(lambda: len(news.requests["wire"]), 0.7) == 2
    clock.now += 1
    reader.read(3)


def test_one_failed_request_is_tried_again_at_once_and_a_second_is_not(news, start_news, caplog):
    statuses = [404]
    body = rss("Wire", [item("Sound")])
    news.answers["wire"] = lambda handler: handler.answer(statuses.pop() if statuses else 200, body)
    news.answers["down"] = lambda handler: handler.answer(500, None)
    news.answers["busy"] = lambda handler: handler.answer(429, None)
    reader = start_news()
    reader.until(lambda: reader.posts and reader.figures["broken_feeds"] == 2)
    assert stays(lambda: [len(news.requests[feed]) for feed in news.answers], 0.7) == [2, 2, 1]
    assert "wire.xml" not in caplog.text


def test_requests_to_one_host_are_spaced(news, start_news):
    times = []
    for number in range(4):
        news.answers[f"feed{number}"] = lambda handler: (times.append(time.monotonic()), handler.answer(304, None))
    start_news()
    eventually(lambda: len(times) >= 4)
    assert times[3] - times[0] > 1


def test_an_address_with_a_ticker_or_name_follows_the_watchlist(news, start_news, notebook, clock):
    news.publish("Old news of Apple", "AAPL", at=clock.now - HOUR)
    news.publish("Old news of the brewer", "ABI.BR", at=clock.now - HOUR)
    reader = start_news(f"{news.url}/{{ticker}}.xml?q={{name}}")
    assert "watchlist, which is empty" in reader.state("running")
    watch(notebook, "AAPL")
    reader.read(1)
    watch(notebook, "ABI.BR", "T")
    assert [post.fresh for post in reader.read(2)] == [False, False]
    assert news.requests["ABI.BR"][0].path == "/ABI.BR.xml?q=AB%20InBev"
    reader.until(lambda: "for T: it answers with HTTP status 404" in reader.state("running"))
    assert news.requests["T"][0].path == "/T.xml?q=AT%26T"
    reader.tick_until(clock, lambda: len(news.requests["ABI.BR"]) > 2)
    assert len(news.requests["AAPL"]) == 1


OPML = """<?xml version="1.0" encoding="{}"?><opml version="1.0"><head><title>Mine</title></head><body>
<outline text="Markets"><outline type="rss" text="L&apos;Écho" xmlUrl="https://a.example/rss?a=1&amp;b=2"
 htmlUrl="https://a.example/"/><outline text="No feed" url="https://c.example/"/></outline>
<outline XMLURL='https://b.example/h?s={{ticker}}&n=5'/><outline xmlUrl="feed:nothing"/></body></opml>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "iso-8859-1", "utf-16"])
def test_a_list_of_feeds_may_be_opml(tmp_path, encoding, caplog):
    (tmp_path / "feeds.opml").write_text(OPML.format(encoding), encoding=encoding)
    settings = Settings(feeds=str(tmp_path / "feeds.opml"))
    expected = [("https://a.example/rss?a=1&b=2", "L'Écho", 1, ""), ("https://b.example/h?s={ticker}&n=5", "", 2, "")]
    assert read_addresses(settings) == read_addresses(Settings(feeds=feeds_for_workers(settings))) == expected
    assert "Feed 3 of" in caplog.text


def test_a_feed_is_not_taken_for_a_list_of_feeds(tmp_path):
    (tmp_path / "feed.xml").write_bytes(rss("Wire", [item("Sound")]))
    with pytest.raises(TickerstormError, match="not a list of feeds"):
        read_addresses(Settings(feeds=str(tmp_path / "feed.xml")))


def test_a_request_goes_through_the_proxy_that_the_environment_names(news, monkeypatch):
    news.publish("Sound")
    monkeypatch.setenv("http_proxy", news.url.replace("//", "//me:secret@"))
    monkeypatch.setenv("no_proxy", "")
    assert b"Sound" in download(news.address(), {}, 0).body
    (request,) = news.requests["wire"]
    assert (request.path, request.headers["Proxy-Authorization"]) == (news.address(), "Basic bWU6c2VjcmV0")
