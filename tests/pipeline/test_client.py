import threading

import pytest

from stand_ins.market import post
from tests.support import free_port
from tickerstorm import Alert, Gap, TickerstormError, subscribe
from tickerstorm.client import Feed
from tickerstorm.settings import AlertRule
from tickerstorm.store import base


def seen(messages):
    return [(message.company, message.seq) if hasattr(message, "seq") else message for message in messages]


def test_a_feed_gives_the_latest_state_and_then_each_message_once(open_market, store_url):
    market = open_market(store_url, alerts=(AlertRule("up", "score", above=1, min_evidence=1),), prior_weight=0)
    market.feed([post(0), post(0)], size=1)
    feed = Feed(market.store)
    assert seen(feed.poll(0)) == [("AAPL", 2)]
    assert feed.poll(0.01) == []
    market.feed([post(0), post(2, companies=["KO"])], size=1)
    *updates, alert = feed.poll(0)
    assert seen(updates) == [("AAPL", 3), ("KO", 1)] and isinstance(alert, Alert)


def test_a_feed_may_start_before_the_first_writer(open_market, store_url):
    market = open_market(store_url)
    feed = Feed(market.store)
    assert feed.poll(0) == []
    market.feed([post(), post()], size=1)
    assert seen(feed.poll(0)) == [("AAPL", 1), ("AAPL", 2)]


def test_a_feed_reports_a_gap_that_the_stream_no_longer_covers_and_reloads(open_market, store_url, monkeypatch):
    monkeypatch.setitem(base.STREAM_CAPS, "updates", 5)
    market = open_market(store_url)
    market.feed([post()])
    feed = Feed(market.store)
    feed.poll(0)
    market.feed([post(companies=["KO"])] + [post() for _ in range(150)], size=1)
    gap, *updates = feed.poll(0)
    assert gap == Gap("updates", "trimmed") and sorted(seen(updates)) == [("AAPL", 151), ("KO", 1)]
    assert feed.poll(0) == []


def test_a_subscriber_survives_a_restart_of_redis_and_a_new_epoch(open_market, redis_server):
    market = open_market(redis_server.url)
    market.feed([post(), post(companies=["KO"])])
    messages = subscribe(redis_server.url, ["AAPL"])
    assert next(messages).seq == 1

    def come_back():
        redis_server.start()
        market.feed([post(), post(companies=["KO"]), post()], size=1)

    redis_server.stop()
    restart = threading.Timer(0.3, come_back)
    restart.start()
    assert seen([next(messages), next(messages)]) == [("AAPL", 2), ("AAPL", 3)]
    restart.join()
    market.store.client.one("FLUSHALL")
    market.feed([post()])
    assert seen([next(messages), next(messages)]) == [Gap("updates", "new-store"), ("AAPL", 1)]
    messages.close()


def test_subscribing_to_a_redis_that_is_not_there_is_an_error():
    with pytest.raises(TickerstormError, match="Redis"):
        next(subscribe(f"redis://127.0.0.1:{free_port()}"))
