"""The user's choices and delivery in the spout and bolts, with this process in Storm's place."""

import time

import pytest

from stand_ins.feed_server import FeedServer
from tests.storm.test_bolts import Topology, start  # noqa: F401
from tickerstorm.choices import Desk, Mute
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.store import open_store


@pytest.mark.slow
def test_a_running_topology_takes_a_new_company_rule_and_mute_to_the_phone(start, redis_server, phone):  # noqa: F811
    with FeedServer() as news, open_store(Settings(store=redis_server.url)) as store:
        for feed in ("wire", "tipster"):
            news.publish("Apple beats estimates", feed=feed, at=time.time() - 3600)
        topology = Topology(start, "news", feeds=news.environment["TICKERSTORM_FEEDS"], feed_interval_s=0.2)
        topology.run_until(lambda: [update.mentions for update in store.latest()] == [2])

        desk = Desk(Settings(), store)
        desk.mute(Mute("outlet", "Tipster"))
        desk.switch_rule("breaking-news", False)
        desk.add_rule(AlertRule("anything", above=0))
        desk.add_company("ZRBX", "Zorblax")
        # The bolts read the choices once a second.
        time.sleep(1.5)
        news.publish("Zorblax files for bankruptcy", feed="tipster")
        topology.run_until(lambda: "ZRBX" in store.companies())
        news.publish("Zorblax shares plunge after profit warning")
        topology.run_until(lambda: phone.messages)

    (sent,) = phone.messages
    assert "Zorblax (ZRBX)" in sent["title"] and sent["message"].startswith("Zorblax shares plunge")
