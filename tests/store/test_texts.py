"""How long a text is kept."""

import sqlite3
import time
from contextlib import closing

import pytest
import redis

from stand_ins.market import ALWAYS, post
from tickerstorm.queries.alert_headlines import alerts_with_headlines
from tickerstorm.queries.news import NewsQuery, news
from tickerstorm.settings import AlertRule

UP = (AlertRule("up", "score", above=0.1, min_evidence=1),)


@pytest.fixture
def days_pass(store_url):
    """Brings every expiry in the store two days nearer."""

    def age():
        if store_url.startswith("sqlite"):
            with closing(sqlite3.connect(store_url.removeprefix("sqlite:///"))) as db, db:
                db.execute("UPDATE post_texts SET expires = expires - 2 * 86400")
            return
        with redis.Redis.from_url(store_url) as client:
            for key in client.scan_iter():
                if (left_s := client.ttl(key)) > 0:
                    client.expire(key, left_s - 2 * 86_400)

    return age


def kept(market, *ids):
    return set(market.store.texts(ids))


def test_only_a_text_from_x_expires_and_a_replay_restores_it(open_market, store_url, days_pass):
    networks = "x", "bluesky", "news", "edgar", "plain"
    market, posts = open_market(store_url), [post(id=one, text=f"on {one}", network=one) for one in networks]
    market.feed(posts)
    assert kept(market, *networks) == set(networks)
    days_pass()
    assert kept(market, *networks) == set(networks) - {"x"}
    assert len(news(market.store, NewsQuery(search="on")).stories) == 4
    assert market.feed(posts) == {"duplicate": 5}
    assert len(news(market.store, NewsQuery(search="on")).stories) == 5
    days_pass()
    assert not kept(market, "x")


def test_the_setting_is_how_long_a_text_from_x_lasts(open_market, monkeypatch):
    market, now = open_market(text_retention_s=60), time.time()
    market.feed([post(id="1", network="x"), post(id="2")])
    monkeypatch.setattr(time, "time", lambda: now + 120)
    assert kept(market, "1", "2") == {"2"}


def test_a_deletion_removes_the_text_for_good_and_leaves_the_figures(open_market, store_url, days_pass):
    market, first = open_market(store_url), post(2, id="1", text="regret")
    market.feed([first])
    market.store.keep_texts(["1"])
    assert market.feed([], deleted=["1", "2"]) == {"deletion": 2}
    market.feed([first, post(2, id="2"), post(2, text="regret", original_id="1")])
    market.store.lift_expiry(["1"])
    days_pass()
    market.feed([first])
    assert not kept(market, "1", "2") and market["AAPL"].mentions == 3
    assert news(market.store, NewsQuery(search="regret")).stories == []


def test_an_alerts_headline_outlasts_its_row_and_goes_with_the_alert(open_market, store_url):
    market = open_market(store_url, alerts=UP, max_rows=2, day_retention_days=3)
    market.feed([post(3, id="cause", text="A great quarter"), post(0, 1, ["KO"], id="idle")])
    market.feed([post(0, 24, ["KO"]), post(0, 48, ["KO"])])
    assert not market.rows("AAPL") and kept(market, "cause", "idle") == {"cause"}
    assert [one.headline for one in alerts_with_headlines(market.store, ["AAPL"], *ALWAYS)] == ["A great quarter"]
    assert alerts_with_headlines(market.store, ["KO", "MSFT"], *ALWAYS) == []
    market.feed([post(0, 24 * day, ["KO"]) for day in (3, 4, 5)])
    assert alerts_with_headlines(market.store, [], *ALWAYS) == [] and not kept(market, "cause")


def test_an_alerts_text_stays_for_its_row_if_the_alert_goes_first(open_market, store_url):
    market = open_market(store_url, alerts=UP, day_retention_days=1)
    market.feed([post(3, id="cause"), *[post(0, 24 * day, ["KO"]) for day in (1, 2, 3)]])
    assert alerts_with_headlines(market.store, [], *ALWAYS) == [] and kept(market, "cause")
    open_market(store_url, max_rows=1).tidy()
    assert not kept(market, "cause")


def test_an_alert_does_not_keep_a_text_from_x_past_its_limit(open_market, store_url, days_pass):
    market = open_market(store_url, alerts=UP)
    market.feed([post(3, network="x")])
    days_pass()
    assert [one.headline for one in alerts_with_headlines(market.store, [], *ALWAYS)] == [None]
