"""The store on a real Redis Cluster, through failovers and a resharding."""

import json
import threading
import time
from contextlib import suppress

import pytest
import redis

from stand_ins.market import post
from tests.store.test_stores import busy_fortnight
from tests.support import eventually, require
from tickerstorm import Alert, Gap, Update
from tickerstorm.client import Feed
from tickerstorm.errors import StoreUnavailable
from tickerstorm.settings import AlertRule
from tickerstorm.state.keys import shard_of
from tickerstorm.store.redis_keys import Keys
from tickerstorm.store.redis_public import Relay
from tools.redis_cluster import RedisCluster

RULES = (AlertRule("up", "score", above=1, min_evidence=1),)
APPLE = Keys("tickerstorm").in_shard(shard_of("AAPL"), "state")


@pytest.fixture
def cluster(tmp_path):
    require("redis-server")
    with RedisCluster(tmp_path / "cluster") as started:
        yield started


def patiently(action):
    """Tries again while the Cluster settles, as both engines do."""
    deadline = time.monotonic() + 60
    while True:
        try:
            return action()
        except StoreUnavailable:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def feed(market, posts, name):
    entries, _ = patiently(lambda: market.admit(posts, batch_id=name))
    patiently(lambda: market.owner.commit(entries))
    patiently(market.tidy)


def test_the_contracts_keys_and_channels_work_as_on_one_redis_and_a_dead_writers_commit_is_relayed(
    cluster, open_market, cli, monkeypatch
):
    client = redis.RedisCluster.from_url(cluster.url, decode_responses=True)
    with redis.Redis.from_url(cluster.url).pubsub(ignore_subscribe_messages=True) as listener:
        listener.psubscribe("tickerstorm:scores:*", "tickerstorm:alerts")
        listener.ping()
        eventually(listener.get_message)
        market, posts = open_market(cluster.url, alerts=RULES), [post(2) for _ in range(3)]
        with monkeypatch.context() as dying:
            dying.setattr(Relay, "send", lambda _, outboxes, __: outboxes and 1 / 0)
            with pytest.raises(ZeroDivisionError):
                market.feed(posts)
        assert client.hgetall("tickerstorm:latest") == {}
        for _ in range(2):
            open_market(cluster.url, alerts=RULES).feed(posts)
        heard = {
            message["channel"]: message["data"].decode() for message in (eventually(listener.get_message) for _ in "ab")
        }

    ((_, update),), ((_, alert),) = client.xrange("tickerstorm:updates"), client.xrange("tickerstorm:alerts")
    assert heard == {b"tickerstorm:scores:AAPL": update["data"], b"tickerstorm:alerts": alert["data"]}
    assert client.hgetall("tickerstorm:latest") == {"AAPL": update["data"]}
    assert client.zrange("tickerstorm:ranking", 0, -1) == ["AAPL"]
    assert json.loads(cli("board", "--json", "--store", cluster.url).stdout) == [json.loads(update["data"])]
    client.close()


def test_a_resharding_and_a_failover_lose_and_double_nothing(cluster, open_market):
    posts, alone, market = busy_fortnight(count=300), open_market(max_rows=200), open_market(cluster.url, max_rows=200)
    for start in (0, 100, 200):
        alone.feed(posts[start : start + 100])
    feed(market, posts[:100], "first")
    epoch = market["AAPL"].epoch

    during = threading.Thread(target=feed, args=(market, posts[100:200], "second"))
    cluster.move(APPLE, between=lambda: (during.start(), during.join(0.5)))
    cluster.move("tickerstorm:updates")
    during.join()
    cluster.wait_for_replica(primary := cluster.primary_of(APPLE))
    cluster.fail_over(primary)
    feed(market, posts[200:], "third")

    assert market.figures() == alone.figures() and market.rows() == alone.rows()
    assert market.store.counts() == {"scored": 300} and market["AAPL"].epoch == epoch
    updates = [json.loads(data) for _, data in market.store.read("updates", "", 1000)]
    assert [u["seq"] for u in updates if u["company"] == "AAPL"] == list(range(1, market["AAPL"].seq + 1))


@pytest.mark.parametrize("writer", ["the same", "a new one"])
def test_subscribers_are_told_when_a_failover_loses_commits(cluster, open_market, writer):
    market = open_market(cluster.url, mode="live")
    if cluster.primary_of(APPLE) == cluster.primary_of("tickerstorm:updates"):
        cluster.move(APPLE)
    feed(market, [post(1), post(1, companies=["KO"])], "kept")
    subscriber = Feed(open_market(cluster.url).store)
    cluster.cut_replication(primary := cluster.primary_of(APPLE))
    feed(market, [post(1)], "lost")
    before = {update.company: update for update in subscriber.poll(0)}
    assert before["AAPL"].mentions == 2

    cluster.fail_over(primary)
    market = market if writer == "the same" else open_market(cluster.url, mode="live")
    patiently(market.tidy)

    heard = patiently(lambda: subscriber.poll(0))
    assert heard[0] == Gap("updates", "new-store")
    assert [message.rule for message in heard if isinstance(message, Alert)] == ["data-lost"]
    after = {message.company: message for message in heard if isinstance(message, Update)}
    assert (after["AAPL"].mentions, after["KO"].mentions) == (1, 1)
    assert before["AAPL"].epoch != after["AAPL"].epoch == after["KO"].epoch


def test_a_commit_that_replaces_a_series_only_cell_is_whole_while_its_slot_is_moving(cluster, open_market):
    market = open_market(cluster.url)
    first, second = post(1), post(1)
    feed(market, [first], "first")
    source = cluster.primary_of(APPLE)
    target = next(port for key in "abcdefgh" if (port := cluster.primary_of(key)) != source)
    with redis.Redis("127.0.0.1", source) as node, redis.Redis("127.0.0.1", target) as other:
        slot, target_id = node.execute_command("cluster", "KEYSLOT", APPLE), other.execute_command("cluster", "MYID")
        entries, _ = market.admit([second], batch_id="second")
        node.execute_command("cluster", "SETSLOT", slot, "MIGRATING", target_id)
        with suppress(StoreUnavailable):
            market.owner.commit(entries)
        node.execute_command("cluster", "SETSLOT", slot, "STABLE")
    patiently(lambda: market.owner.commit(entries))
    assert (market["AAPL"].mentions, len(market.rows())) == (2, 2)
