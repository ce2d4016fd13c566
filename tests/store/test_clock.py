"""A clock that is set 30 days ahead for a moment."""

import time

import pytest
import redis

from stand_ins.market import MONDAY, batch, post
from tickerstorm.commit import retention
from tickerstorm.commit.admission import admit
from tickerstorm.queries.lookup import stored_period
from tickerstorm.queries.news import NewsQuery, news
from tickerstorm.state.records import UNKNOWN_CASHTAGS

NOW_H = 3 * 24 + 12


@pytest.fixture
def set_clock(monkeypatch):
    def to(hour):
        monkeypatch.setattr(time, "time", lambda: MONDAY.timestamp() + 3600 * hour)

    to(NOW_H)
    monkeypatch.setattr(retention, "_clock", retention._SteadyClock())
    return to


def test_a_leap_of_the_clock_breaks_no_span_and_makes_nothing_expire(open_market, store_url, set_clock):
    market = open_market(store_url, mode="live")
    tagged = batch([post(hour=NOW_H - 1, id="tweet", network="x")])
    tagged.tally.unknown_cashtags = {"ZQXW": 1}
    market.owner.commit(admit(market.access, "tagged", tagged)[0])
    market.feed([post(hour=NOW_H - back) for back in (72, 48, 30, 3, 2, 1)])

    def kept():
        ranking = redis.Redis.from_url(store_url).zcard("tickerstorm:ranking") if "redis:" in store_url else 1
        return market.bars("minute"), market.store.counters(UNKNOWN_CASHTAGS), market.store.texts(["tweet"]), ranking

    before = kept()
    set_clock(NOW_H + 30 * 24)
    market.feed([post(hour=NOW_H + 30 * 24, companies=["KO"])])
    set_clock(NOW_H)
    market.tidy()
    assert all(before) and kept() == before
    since_ms, until_ms = stored_period(market.store, "24h", None)
    assert len(news(market.store, NewsQuery(companies=("AAPL",), since_ms=since_ms, until_ms=until_ms)).stories) == 4


def test_a_clock_that_stays_ahead_is_believed(open_market, set_clock, monkeypatch):
    market = open_market(mode="live")
    market.feed([post(hour=NOW_H, id="tweet", network="x")])
    set_clock(NOW_H + 3 * 24)
    monkeypatch.setattr(retention, "LEAP_DOUBTED_S", 0)
    market.tidy()
    set_clock(NOW_H)
    assert market.store.texts(["tweet"]) == {}
