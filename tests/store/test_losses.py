"""Mistakes and faults that must erase or miscount nothing, and never pass for success."""

import json
import resource
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import timedelta

import pytest
import redis

from stand_ins.market import MONDAY, post
from tests.support import TICKERSTORM, RedisServer
from tickerstorm import Alert, Gap, TickerstormError, subscribe
from tickerstorm.client import Feed
from tickerstorm.commit.owner import Owner
from tickerstorm.errors import StoreRefused
from tickerstorm.state.keys import key_of, shard_of
from tickerstorm.store import base
from tickerstorm.store.redis_keys import Keys

KEYS = Keys("tickerstorm")
YEAR_H = 365 * 24


def lines(count, step=timedelta(hours=8), start=MONDAY - timedelta(days=4000)):
    posts = (
        {
            "id": f"{start:%s}-{n}",
            "text": f"$AAPL battery recall, part {n}",
            "created_at": (start + n * step).isoformat(),
        }
        for n in range(count)
    )
    return "".join(json.dumps({"lang": "en", **one}) + "\n" for one in posts)


def replay(cli, url, text, *flags):
    return cli("replay", "-", "--model", "words", "--jobs", 1, "--json", "--store", url, *flags, input=text)


STRAYS = {
    "no date": '{"text": "$MSFT beats"}',
    "no company": '{"text": "good morning"}',
    "a mistyped year": '{"text": "$MSFT beats", "created_at": "2025-03-02T10:00:00Z"}',
    "an hour far ahead": '{"hours": [9999999]}\n{"hours": [490000]}',
}


@pytest.mark.parametrize("retention", [(), ("--set", "day_retention_days=200", "--set", "topic_retention_days=200")])
def test_no_stray_post_erases_history_or_moves_the_clock(cli, store_url, retention):
    def history():
        questions = "history AAPL --interval day", "history AAPL --since 2d", "events AAPL --since 2015-01-01"
        return [json.loads(cli(*one.split(), "--json", "--store", store_url).stdout) for one in questions]

    replay(cli, store_url, lines(360), *retention)
    before = history()
    assert len(before[0]) == 120 and len(before[1]) == 7 and before[2]
    for stray in STRAYS.values():
        replay(cli, store_url, stray, *retention)
        assert history() == before, stray


def test_a_replay_keeps_its_whole_span_and_a_live_run_counts_back_days_that_have_posts(open_market):
    posts = [post(hour=24 * day - 5 * YEAR_H) for day in range(100)] + [post()]
    replayed, live = open_market(), open_market(mode="live")
    for market in (replayed, live):
        market.feed(posts)
    assert [len(replayed.bars(interval)) for interval in ("minute", "hour", "day")] == [101, 101, 101]
    assert [len(live.bars(interval)) for interval in ("minute", "hour", "day")] == [3, 91, 101]


def test_rows_age_out_within_a_busy_day_and_a_post_seconds_late_still_counts(open_market, store_url):
    market = open_market(store_url, max_rows=100)
    day = [post(hour=24 * n / 1000) for n in range(1000)]
    for start in range(0, 1000, 250):
        market.feed(day[start : start + 250])
        assert 90 <= len(market.rows()) == market.store.row_count() <= 100
    assert len(market.store.texts([one.row.post_id for one in day])) == market.store.row_count()
    market.feed([post(hour=24.001) for _ in range(300)])
    assert market.feed([post(hour=23.9975)]) == {"scored": 1}
    assert market["AAPL"].mentions == sum(bar.mentions for bar in market.bars("day")) == 1301
    assert market.feed(day[:990]) == {"too-late": 990}


def test_a_batch_that_comes_again_after_its_rows_aged_out_is_not_counted_again(open_market, store_url):
    market, posts = open_market(store_url, max_rows=10), [post(hour=1) for _ in range(30)]
    market.owner.commit(market.admit(posts, batch_id="again")[0])
    market.tidy()
    again = open_market(store_url, max_rows=10)
    again.owner.commit(again.admit(posts, batch_id="again")[0])
    assert (market["AAPL"].mentions, market.store.counts()) == (30, {"scored": 30})


def test_a_deleted_text_stays_out_after_its_rows_have_aged_out(open_market, store_url):
    market = open_market(store_url, max_rows=1)
    market.feed([post(id="1", text="regret")])
    market.feed([post(hour=50), post(hour=51)], deleted=["1"])
    market.feed([post(hour=52, text="regret", original_id="1")])
    assert market.store.texts(["1"]) == {}


def test_a_deletion_in_the_same_batch_as_its_post_is_remembered_for_long(open_market, store_url, monkeypatch):
    monkeypatch.setattr(base, "DELETED_UNSEEN_TTL_S", 1)
    market = open_market(store_url)
    market.feed([post(id="1", text="regret")], deleted=["1", "never seen"])

    def retweeted(original):
        market.tidy()
        market.feed([post(original_id=original)])
        return market.store.texts([original])

    time.sleep(1.1)  # Only the clock can end the short memory.
    assert retweeted("never seen") and not retweeted("1")


def test_a_batch_that_comes_again_after_any_outage_changes_no_count(open_market, store_url, monkeypatch):
    monkeypatch.setattr(base, "TOKEN_TTL_S", -10)
    market, posts = open_market(store_url), [*[post(id="1")] * 2, post()]
    for _ in range(2):
        market.admit(posts, deleted=["0"], batch_id="slow")
        market.tidy()
    assert market.store.counts() == {"scored": 2, "duplicate": 1, "deletion": 1}
    monkeypatch.setattr(base, "TOKENS_KEPT", 0)
    market.tidy()
    assert not market.store.has_used("slow")
    market.admit(posts, batch_id="slow")
    assert market.store.counts()["scored"] == 2


def as_user(server, *rules):
    with redis.Redis.from_url(server.url) as client:
        client.execute_command("ACL", "SETUSER", "desk", "reset", "on", ">secret", *rules)
    return server.url.replace("//", "//desk:secret@")


@pytest.mark.parametrize(
    ("rules", "right"),
    [("~* resetchannels +@all", "PUBLISH"), ("~* &* +@all -xadd", "XADD"), ("~* &* +@all -@scripting", "evalsha")],
)
def test_a_missing_right_is_named_before_anything_is_read(cli, redis_server, rules, right):
    result = replay(cli, as_user(redis_server, *rules.split()), lines(3))
    assert result.exit_code == 1 and right in result.stderr and "secret" not in result.stderr


def test_the_rights_that_the_message_asks_for_are_enough(cli, redis_server):
    url = as_user(redis_server, "~tickerstorm:*", "&tickerstorm:*", "+@all", "-@dangerous")
    assert json.loads(replay(cli, url, lines(30), "--set", "max_rows=5").stdout)[0]["mentions"] == 30


def test_a_commit_is_refused_whole_when_a_right_is_taken_away_in_mid_run(open_market, redis_server):
    market = open_market(as_user(redis_server, "~*", "&*", "+@all"))
    market.feed([post()])
    entries, _ = market.admit([post()])
    as_user(redis_server, "~*", "&tickerstorm:scores:KO", "+@all")
    with pytest.raises(StoreRefused, match="PUBLISH tickerstorm:scores:AAPL"):
        market.owner.commit(entries)
    assert (market["AAPL"].mentions, len(market.rows())) == (1, 1)
    as_user(redis_server, "~*", "&*", "+@all")
    market.owner.commit(entries)
    assert (market["AAPL"].mentions, market["AAPL"].seq, len(market.rows())) == (2, 2, 2)


@pytest.mark.parametrize("after_batches", [1, 3])
def test_a_replay_fails_when_redis_is_emptied_under_it(cli, redis_server, monkeypatch, after_batches):
    batches, commit = [], Owner.commit

    def empty_once(owner, entries):
        commit(owner, entries)
        batches.append(None)
        if len(batches) == after_batches:
            redis.Redis.from_url(redis_server.url).flushall()

    monkeypatch.setattr(Owner, "commit", empty_once)
    result = replay(cli, redis_server.url, lines(30), "--set", "batch_size=10")
    assert result.exit_code == 1 and "was emptied" in result.stderr and not result.stdout


@pytest.mark.parametrize(("policy", "cause"), [("allkeys-lru", "maxmemory"), ("noeviction", "is full")])
def test_a_replay_into_a_redis_that_is_too_small_fails_with_the_cause(cli, tmp_path, policy, cause):
    with RedisServer(tmp_path / "small", "--maxmemory", "2500kb", "--maxmemory-policy", policy) as server:
        result = replay(cli, server.url, lines(3000, timedelta(hours=1)), "--set", "batch_size=200")
    assert result.exit_code == 1 and cause in result.stderr, result.stderr


def test_a_live_run_goes_on_in_a_new_epoch_and_says_so(open_market, redis_server):
    market = open_market(redis_server.url, mode="live")
    market.feed([post(), post()])
    subscriber, before = Feed(market.store), market["AAPL"]
    subscriber.poll(0)
    redis.Redis.from_url(redis_server.url).flushall()
    market.feed([post()])
    gap, update, alert = subscriber.poll(0)
    assert gap == Gap("updates", "new-store") and (update.seq, update.mentions) == (1, 1)
    assert update.epoch != before.epoch and isinstance(alert, Alert) and alert.rule == "data-lost"


def test_a_restart_from_an_older_snapshot_begins_a_new_epoch(open_market, tmp_path):
    with RedisServer(tmp_path / "redis", "--appendonly", "no") as server:
        market = open_market(server.url, mode="live")
        market.feed([post()])
        redis.Redis.from_url(server.url).save()
        market.feed([post()])
        before = market["AAPL"]
        server.stop()
        server.start()
        market.tidy()
        assert (market["AAPL"].mentions, [alert.rule for alert in market.alerts()]) == (1, ["data-lost"])
        assert market["AAPL"].epoch != before.epoch


def test_a_full_disk_ends_a_replay_with_the_cause_and_the_remedy(tmp_path):
    (tmp_path / "posts.jsonl").write_text(lines(1500))
    command = [*TICKERSTORM, "replay", "posts.jsonl", "--model", "words", "--jobs", "1", "--store", "sqlite:///full.db"]

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    result = subprocess.run(command, cwd=tmp_path, preexec_fn=small_disk, capture_output=True, text=True, timeout=100)
    assert result.returncode == 1 and "free some space" in result.stderr and "Traceback" not in result.stderr


def damage(url, part):
    if url.startswith("sqlite"):
        changes = {"head": "UPDATE heads SET head = 'x'", "latest": "UPDATE heads SET latest = '{'"}
        changes |= {
            "cells": "UPDATE series SET value = x'c1'",
            "header": "INSERT OR REPLACE INTO header VALUES ('hours', 'x')",
        }
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as db, db:
            db.execute(changes[part])
        return
    with redis.Redis.from_url(url) as client:
        if part == "cells":
            client.set(KEYS.series("hour", "AAPL"), "x")
            client.zadd(KEYS.series("rows", "AAPL"), {key_of(10**12, "x") + b"\xc1": 0})
        else:
            places = {"head": (KEYS.in_shard(shard_of("AAPL"), "heads"), "AAPL"), "header": (KEYS.header, "hours")}
            client.hset(*places.get(part, (KEYS.public("latest"), "AAPL")), "x")


@pytest.mark.parametrize(
    ("part", "commands"),
    [
        ("head", ["replay - --model words", "export signals"]),
        ("latest", ["board"]),
        ("header", ["board", "status"]),
        ("cells", ["history AAPL", "stories AAPL", "export mentions", "replay - --model words"]),
    ],
)
def test_a_damaged_value_gets_a_message_with_the_remedy(cli, store_url, part, commands):
    replay(cli, store_url, lines(3))
    damage(store_url, part)
    for command in commands:
        result = cli(*command.split(), "--store", store_url, input=lines(4))
        assert result.exit_code == 1 and "damaged" in result.stderr and "backup" in result.stderr, command


@pytest.mark.parametrize(
    ("name", "company"), [("GOOGL", "GOOG"), ("aapl", "AAPL"), ("Apple", "AAPL"), ("OWN1", "OWN1")]
)
def test_a_subscriber_may_name_a_company_as_the_command_line_does(open_market, name, company):
    market = open_market()
    market.feed([post(companies=["GOOG", "AAPL", "OWN1", "KO"])])
    with closing(subscribe(market.settings.store, [name])) as messages:
        assert next(messages).company == company
    with pytest.raises(TickerstormError, match="Appel Inc Zq"):
        next(subscribe(market.settings.store, [name, "Appel Inc Zq"]))
