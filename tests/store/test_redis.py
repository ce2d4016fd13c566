"""What only Redis has: the keys and channels that downstream services read, passwords, TLS and prefixes."""

import json
import subprocess

import pytest
import redis

from stand_ins.market import post
from tests.support import RedisServer, eventually, free_port, require
from tickerstorm import TickerstormError
from tickerstorm.settings import AlertRule


def test_an_update_reaches_the_channel_the_hash_and_the_stream_without_its_text(open_market, redis_server):
    client = redis.Redis.from_url(redis_server.url)
    with client.pubsub() as listener:
        listener.subscribe("tickerstorm:scores:AAPL", "tickerstorm:alerts")
        eventually(lambda: (listener.get_message() or {}).get("data") == 2)
        market = open_market(
            redis_server.url, prior_weight=0, alerts=(AlertRule("up", "score", above=1, min_evidence=1),)
        )
        market.feed([post(1.27, hour=14.5, text="private words")])
        update, alert = (eventually(listener.get_message)["data"] for _ in range(2))
    assert update == client.hget("tickerstorm:latest", "AAPL") == client.xrange("tickerstorm:updates")[0][1][b"data"]
    assert alert == client.xrange("tickerstorm:alerts")[0][1][b"data"]
    assert b"private" not in update + alert
    contract = {"v": 1, "mode": "replay", "company": "AAPL", "name": "Apple", "score": 1.27, "mentions": 1}
    assert json.loads(update).items() >= {**contract, "as_of": "2026-03-02T14:30:00Z", "seq": 1}.items()


def test_the_ranking_holds_only_companies_that_are_neither_thin_nor_stale(open_market, redis_server):
    market, client = open_market(redis_server.url), redis.Redis.from_url(redis_server.url, decode_responses=True)
    market.feed([post(score, companies=[company]) for company, score in [("AAPL", 1), ("MSFT", 2)] * 3])
    market.feed([post(3, companies=["KO"])])
    assert client.zrevrange("tickerstorm:ranking", 0, -1) == ["MSFT", "AAPL"]
    market.feed([post(1, hour=30) for _ in range(3)])
    assert client.zrevrange("tickerstorm:ranking", 0, -1) == ["AAPL"]


def test_two_prefixes_share_a_server(open_market, redis_server):
    one, two = (open_market(redis_server.url, redis_prefix=prefix, prior_weight=0) for prefix in ("one", "two"))
    one.feed([post(1, id="1")])
    two.feed([post(-1, id="1")])
    assert (one["AAPL"].score, two["AAPL"].score) == (1, -1)
    assert {key.split(b":")[0] for key in redis.Redis.from_url(redis_server.url).scan_iter()} == {b"one", b"two"}


def test_posts_that_age_out_leave_no_key_behind(open_market, redis_server):
    market, client = open_market(redis_server.url, max_rows=1), redis.Redis.from_url(redis_server.url)
    market.feed([post(hour=1, id="old"), post(hour=100, id="new")])
    assert [key.rpartition(b":")[2] for key in client.keys("*:text:*")] == [b"new"]
    assert [post_id for key in client.keys("*:claims") for post_id in client.hkeys(key)] == [b"new"]
    assert sum(map(client.zcard, client.keys("*:claims-by-time"))) == 1


@pytest.mark.parametrize(("posts_an_hour", "companies"), [(100, 1), (1, 1), (100, 1000)])
def test_no_commit_grows_with_its_batch(open_market, redis_server, monkeypatch, posts_an_hour, companies):
    market, sizes = open_market(redis_server.url), []
    commit = market.store.commit

    def measured(commits):
        sizes.extend(len(one.writes) for one in commits)
        return commit(commits)

    monkeypatch.setattr(market.store, "commit", measured)
    market.feed([post(1, n / posts_an_hour, [f"C{n % companies}"]) for n in range(1000)])
    assert len(market.rows()) == 1000 and max(sizes) <= 1.1 * market.store.writes_per_commit


def test_a_rotated_password_is_read_at_the_next_connection(open_market, tmp_path):
    secret = tmp_path / "password"
    secret.write_text("first-secret\n")
    with RedisServer(tmp_path / "redis", "--requirepass", "first-secret") as server:
        market = open_market(server.url, redis_password_file=str(secret))
        market.feed([post()])
        with market.store.connection() as client:
            client.config_set("requirepass", "second-secret")
            client.connection_pool.disconnect()
        with pytest.raises(TickerstormError, match="TICKERSTORM_REDIS_PASSWORD") as refusal:
            market.feed([post()])
        assert "secret" not in str(refusal.value)
        secret.write_text("second-secret\n")
        market.feed([post()])
        assert market["AAPL"].mentions == 2


def test_tls_is_used_and_the_certificate_is_checked(open_market, tmp_path):
    cert, key, port = tmp_path / "cert.pem", tmp_path / "key.pem", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *request.split(), "-keyout", key, "-out", cert], check=True)
    tls = ["--tls-port", str(port), "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with RedisServer(tmp_path / "redis", *tls):
        market = open_market(f"rediss://127.0.0.1:{port}?ssl_ca_certs={cert}")
        market.feed([post()])
        assert market["AAPL"].mentions == 1
        with pytest.raises(TickerstormError, match="certificate"):
            open_market(f"rediss://127.0.0.1:{port}").feed([post()])


@pytest.mark.parametrize("address", ["redis://:hunter2@127.0.0.1:{port}", "redis://:hunter2@127.0.0.1:port"])
def test_a_bad_address_gives_one_sentence_without_its_password(cli, address):
    result = cli("board", "--store", address.format(port=free_port()))
    assert result.exit_code == 1
    assert len(result.stderr.splitlines()) == 1 and "Redis" in result.stderr and "hunter2" not in result.output
