"""All the sources that need no key at once, from their stand-ins to a subscriber and a receiver."""

import json
import subprocess
import threading
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
import redis

from stand_ins.phone_server import PhoneServer
from tests.support import eventually, free_port
from tickerstorm import Alert, Update, subscribe
from tickerstorm.companies import load_registry
from tickerstorm.queries.health import read_status
from tickerstorm.records import Heartbeat, SourceHealth
from tickerstorm.settings import Settings
from tickerstorm.sources.edgar import EdgarSource
from tickerstorm.sources.halts import HaltsSource
from tickerstorm.sources.tickertick import TickerTickSource
from tickerstorm.store import open_store

pytestmark = pytest.mark.slow

WARNING = "{} shares plunge 25% after it cuts its full-year forecast"


@pytest.fixture
def store(redis_server, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_STORE", redis_server.url)
    with open_store(Settings.load()) as opened:
        yield opened


@pytest.fixture
def outlets(news, halts, tickertick, edgar, monkeypatch):
    """Every default source has a stand-in, but for Bluesky, which is at a port where nothing listens."""
    monkeypatch.setenv("TICKERSTORM_FEEDS", news.address())
    monkeypatch.setenv("TICKERSTORM_BLUESKY_URL", f"ws://127.0.0.1:{free_port()}")
    monkeypatch.setenv("TICKERSTORM_WATCH", "AAPL,BA,NKE,NVDA,PFE,INTC")


def mentions(store):
    return {update.company: update.mentions for update in store.latest()}


def test_each_source_reaches_a_subscriber_and_alerts_once(
    outlets, news, halts, tickertick, edgar, store, run, monkeypatch
):
    headline = WARNING.format("Nvidia")
    release = f"<p>{headline}</p><p>SANTA CLARA, Jan. 5, 2026 -- Nvidia today announced a lower forecast.</p>"
    news.publish(WARNING.format("Boeing"), at=time.time() - 3600)
    news.publish(headline)
    halts.halt("AAPL", "T1")
    halts.halt("KO", "LUDP")
    tickertick.publish(WARNING.format("Nike"), ["nke"])
    edgar.file("PFIZER INC", 78003, ["1.03"])
    edgar.file("NVIDIA CORP", 1045810, ["7.01", "9.01"], release=release)
    heard, messages = [], subscribe()

    def listen():
        for message in messages:
            heard.append(message)
            if len({each.company for each in heard if isinstance(each, Alert) and each.company}) == 6:
                return

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    with PhoneServer() as phone:
        monkeypatch.setenv("TICKERSTORM_WEBHOOK_URL", phone.webhook)
        process = run("--source", "auto,-", stdin=subprocess.PIPE)
        with process.stdin:
            process.stdin.write(json.dumps({"text": WARNING.format("Intel"), "network": "news", "author": "Desk"}))
        expected = {"AAPL": 1, "BA": 1, "INTC": 1, "KO": 1, "NKE": 1, "NVDA": 2, "PFE": 1}
        eventually(lambda: mentions(store) == expected, 90)
        listener.join(30)
        eventually(lambda: all(name in str(phone.messages) for name in ("AAPL", "INTC", "NKE", "NVDA", "PFE")))
    assert "Boeing" not in str(phone.messages), "a first run's backlog sends nothing"
    alerts = [json.loads(data)["company"] for _, data in store.newest("alerts", 100)]
    assert Counter(filter(None, alerts)) == dict.fromkeys(expected.keys() - {"KO"}, 1)
    assert {each.company for each in heard if isinstance(each, Update)} >= expected.keys() - {"KO"}


def test_kills_in_mid_run_and_an_emptied_redis_leave_each_item_counted_once(
    outlets, news, halts, tickertick, edgar, store, run, redis_server
):
    for number in range(150):
        news.publish(f"Boeing wins order {number}", at=time.time() - number)
        tickertick.publish(f"Nike opens store {number}", ["nke"], time.time() - number)
        halts.halt("AAPL", "LUDP", time.time() - 10 * number)
    for _ in range(8):
        edgar.file("PFIZER INC", 78003, ["8.01"])
    expected = {"AAPL": 150, "BA": 150, "NKE": 150, "PFE": 8}
    for count in (20, 200):
        process = run("--set", "batch_size=5")
        eventually(lambda n=count: sum(mentions(store).values()) >= n, 60)
        process.kill()
        process.wait()
    run("--source", "news,halts,tickertick,edgar")
    eventually(lambda: mentions(store) == expected and store.counts()["scored"] == 458, 60)

    with redis.Redis(host="127.0.0.1", port=redis_server.port) as client:
        client.flushall()
    eventually(lambda: mentions(store).get("BA") == 150, 60)


def test_a_watchlist_of_200_stays_within_every_services_limits(halts, tickertick, edgar, start, clock):
    registry = load_registry(Settings())
    companies = [company.id for company in registry if company.id.isalpha()][:200]
    tickertick.clock, began = clock, clock.now
    for cik in (320193, 1045810, 78003) * 3:
        edgar.file("Company", cik, ["2.02"], release="<p>Slides</p>")
    options = {"watch": [f"${company}" for company in companies], "feed_interval_s": 1}
    readers = [start(kind, **options) for kind in (TickerTickSource, HaltsSource, EdgarSource)]
    readers[0].tick_until(clock, lambda: len(tickertick.requests) >= 12, step_s=2)
    readers[2].read(9)
    first_round = [ticker for _, tickers in tickertick.requests[:4] for ticker in tickers]
    assert sorted(first_round) == sorted(company.lower() for company in companies) and not tickertick.refused
    assert halts.requests <= 1 + (clock.now - began) // 60
    assert all(later - earlier > 0.1 for (earlier, _), (later, _) in pairwise(edgar.asked))


def test_a_heartbeat_from_before_the_clock_was_set_back_is_no_sign_of_life(open_market):
    market = open_market(mode="live")
    counts = {"posts_in": 0, "scored": 0, "dropped": {}, "malformed": 0, "dead_letters": 0, "lag_s": 0}
    for name, ahead in (("dead", timedelta(hours=2)), ("live", timedelta()), ("retired", timedelta(days=30))):
        origin = {"mode": "live", "epoch": market.access.header().epoch, "scorer": "", "newest_post_at": None}
        market.store.beat(
            Heartbeat(at=datetime.now(UTC) + ahead, source=SourceHealth(name, "running"), **origin, **counts)
        )
    states = {source.name: source.state for source in read_status(market.store).sources}
    assert states == {"dead": "silent", "live": "running"}
