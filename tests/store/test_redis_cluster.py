"""The store on a real Redis Cluster, through failovers and a resharding."""

import json
import threading
import time
from contextlib import suppress

import pytest
import redis

from stand_ins.market import post
from tests.store.test_stores import busy_fortnight
from tests.support import RedisServer, eventually, free_port, require
from tickerstorm import Alert, Gap, Update
from tickerstorm.client import Feed
from tickerstorm.errors import StoreUnavailable
from tickerstorm.settings import AlertRule
from tickerstorm.state.keys import shard_of
from tickerstorm.store import redis_nodes
from tickerstorm.store.redis_keys import Keys
from tickerstorm.store.redis_public import Relay
from tools.redis_cluster import RedisCluster

pytestmark = pytest.mark.slow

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
        market, posts = open_market(cluster.url, alerts=RULES, prior_weight=0), [post(2) for _ in range(3)]
        with monkeypatch.context() as dying:
            dying.setattr(Relay, "send", lambda _, outboxes, __: outboxes and 1 / 0)
            with pytest.raises(ZeroDivisionError):
                market.feed(posts)
        assert client.hgetall("tickerstorm:latest") == {}
        for _ in range(2):
            open_market(cluster.url, alerts=RULES, prior_weight=0).feed(posts)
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


def test_a_new_process_finds_the_cluster_when_the_named_node_has_died(cluster, open_market, cli, monkeypatch, tmp_path):
    named = cluster.primary_of(APPLE)
    other = cluster.replica_of(named)
    feed(open_market(cluster.url_of(named)), [post(1)], "first")
    cluster.wait_for_replica(named)
    cluster.fail_over(named)

    feed(open_market(cluster.url_of(named)), [post(1)], "second")

    def board(url):
        return cli("board", "--json", "--store", url)

    assert json.loads(board(cluster.url_of(named)).stdout)[0]["mentions"] == 2
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another machine"))
    assert "check that it is up" in board(cluster.url_of(named)).stderr
    for url in (cluster.url_of(named, other), f"{cluster.url_of(named)}/0, {cluster.url_of(other)}/0"):
        assert json.loads(board(url).stdout)[0]["mentions"] == 2


@pytest.fixture
def behind_a_proxy(tmp_path):
    """A server that does not say that it has slots, but keeps each command to one, as Redis Enterprise does."""
    hidden = "--cluster-enabled", "yes", "--cluster-port", str(free_port()), "--rename-command", "HELLO", ""
    with RedisServer(tmp_path / "proxy", *hidden) as server, redis.Redis(port=server.port, protocol=2) as client:
        client.execute_command("cluster", "ADDSLOTSRANGE", 0, 16383)
        eventually(lambda: b"cluster_state:ok" in client.execute_command("cluster", "INFO"))
        yield server


def test_shards_behind_a_proxy_give_the_same_figures_and_reach_a_subscriber(behind_a_proxy, open_market):
    posts, alone, market = busy_fortnight(count=100), open_market(), open_market(behind_a_proxy.url)
    subscriber = Feed(open_market(behind_a_proxy.url).store)
    alone.feed(posts)
    market.feed(posts)
    assert market.figures() == alone.figures() and market.rows() == alone.rows()
    assert market["AAPL"] in subscriber.poll(0.01)
    assert subscriber.poll(0.01) == []


def test_a_remembered_address_that_has_gone_to_another_cluster_is_not_used(behind_a_proxy, cli):
    dead = f"127.0.0.1:{free_port()}"
    redis_nodes.remember(dead, {"the id of a node that has gone": ("127.0.0.1", behind_a_proxy.port)})
    assert "check that it is up" in cli("board", "--store", f"redis://{dead}").stderr


def test_of_several_plain_servers_the_primary_is_written_to_also_after_they_swap(redis_server, tmp_path, open_market):
    with RedisServer(tmp_path / "replica", "--replicaof", "127.0.0.1", str(redis_server.port)) as replica:
        store = open_market(RedisCluster.url_of(replica.port, redis_server.port)).store
        store.write_notes("book", {"first": "1"})
        with redis.Redis(port=replica.port) as promoted, redis.Redis(port=redis_server.port) as demoted:
            assert demoted.hkeys("tickerstorm:notes:book") == [b"first"]
            promoted.replicaof("NO", "ONE")
            demoted.replicaof("127.0.0.1", replica.port)
            patiently(lambda: store.write_notes("book", {"second": "2"}))
            assert b"second" in promoted.hkeys("tickerstorm:notes:book")
