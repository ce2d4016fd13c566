"""The bolts and the spout as Storm drives them: real processes that speak the multilang protocol."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from functools import cache

import pytest
import redis

from stand_ins.feed_server import FeedServer
from stormkit.plan import JAR
from stormkit.submit import make_plan
from stormkit.wire import FIELDS, pack, unpack
from tests.support import eventually
from tickerstorm.doctor.workers import problems
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tools.rig import finished

pytestmark = pytest.mark.slow

BRANCHES = ("sentiment", "retweets", "followers", "topics")


class Task:
    def __init__(self, target, conf, folder):
        command = [sys.executable, "-m", "streamparse.run", target]
        self.process = subprocess.Popen(command, cwd=JAR, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        streams = {name: {"default": FIELDS} for name in ("source", "relevance", *BRANCHES)}
        streams["fused"] = {"default": (*FIELDS, "shard")}
        context = {"taskid": 1, "task->component": {"1": "task"}, "source->stream->fields": streams}
        self.send(pidDir=str(folder), conf=conf, context=context)

    def send(self, **message):
        self.process.stdin.write(json.dumps(message) + "\nend\n")
        self.process.stdin.flush()

    def replies(self):
        """What the task does up to its next sync."""
        replies = []
        while (reply := json.loads(self.process.stdout.readline())).get("command") != "sync":
            assert self.process.stdout.readline() == "end\n"
            replies += [reply] if reply.get("command") in ("emit", "ack", "fail") else []
        self.process.stdout.readline()
        return replies

    def command(self, command, **fields):
        self.send(command=command, **fields)
        return self.replies()

    def give(self, component, values, stream="default"):
        self.send(id=component, comp=component, stream=stream, task=2, tuple=values)
        return self.beat()

    def beat(self):
        self.send(id="beat", comp="__system", stream="__heartbeat", task=-1, tuple=[])
        return self.replies()

    def feed(self, component, values, stream="default"):
        return [(reply["command"], reply.get("id")) for reply in self.give(component, values, stream)]


class Topology:
    """The fused topology, with this process in Storm's place."""

    def __init__(self, start, source, **settings):
        targets = "spouts.posts.PostSpout", "bolts.fused.FusedBolt", "bolts.publish.PublishBolt"
        self.spout, self.fused, self.publish = (start(target, source, **settings) for target in targets)

    def read(self):
        return eventually(lambda: self.spout.command("next"), 90)[0]

    def admit(self, emit):
        *shares, verdict = self.fused.give("source", emit["tuple"])
        assert verdict["command"] == "ack"
        return shares

    def commit(self, emit, shares):
        for share in shares:
            verdicts = self.publish.give("fused", share["tuple"]) or eventually(self.publish.beat)
            assert [verdict["command"] for verdict in verdicts] == ["ack"]
        self.spout.command("ack", id=emit["id"])

    def run_until(self, check):
        def step():
            for emit in self.spout.command("next"):
                self.commit(emit, self.admit(emit))
            return check()

        eventually(step, 90)


@pytest.fixture
def start(redis_server, tmp_path):
    tasks = []

    @cache
    def plan_for(source, **settings):
        given = Settings(store=redis_server.url, model="words", source=str(source), **settings)
        return make_plan(given, tmp_path / "carried")

    def started(target, source="demo", **settings):
        plan = plan_for(source, **settings)
        tasks.append(Task(target, plan.to_conf() | {"topology.message.timeout.secs": 0}, tmp_path))
        return tasks[-1]

    yield started
    for task in tasks:
        task.process.kill()
        task.process.communicate()


@pytest.fixture
def store(redis_server):
    with open_store(Settings(store=redis_server.url)) as store:
        yield store


@pytest.fixture(scope="module")
def parts():
    steps = Steps(Settings(model="words"))
    work = steps.language(steps.tickers(Batch([Post("1", "$AAPL beats estimates", datetime.now(UTC), "en")])))
    work = steps.relevance(work)
    return {"relevance": pack(work)} | {name: pack(getattr(steps, name)(work)) for name in BRANCHES}


def test_a_join_that_never_completes_is_failed_and_forgotten(start, parts):
    combine = start("bolts.combine.CombineBolt")
    assert combine.feed("relevance", ["try", "batch", "", parts["relevance"]]) == []
    assert combine.feed("__system", [5], "__tick") == [("fail", "relevance"), ("ack", "__system")]
    assert [combine.feed(name, ["try", "batch", "", parts[name]]) for name in BRANCHES] == [[]] * 4


def test_an_outage_fails_a_batch_without_dead_letters_and_its_replays_count_once(start, parts, redis_server, store):
    combine = start("bolts.combine.CombineBolt")

    def attempt(key):
        return [command for name in parts for command, _ in combine.feed(name, [key, "batch", "", parts[name]])]

    redis_server.stop()
    assert attempt("first") == ["fail"] * 5
    redis_server.start()
    assert attempt("second") == attempt("third") == ["emit"] + ["ack"] * 5
    assert store.counts() == {"scored": 1}


def test_the_spout_names_a_missing_recording_takes_it_up_and_saves_its_position_on_the_way_out(start, store, tmp_path):
    recording = tmp_path / "late.jsonl"
    spout = start("spouts.posts.PostSpout", recording)
    assert spout.command("next") == []
    eventually(lambda: not spout.command("next") and any("late.jsonl" in problem for problem in problems(store)))

    odd = [{"text": "$AAPL 🚀\nend\n"}, {"text": "$AAPL", "followers": 10**30}, {"text": "$AAPL \ud83d"}]
    recording.write_text("".join(json.dumps(post) + "\n" for post in odd))
    [emit] = eventually(lambda: spout.command("next"))
    batch = unpack(emit["tuple"][3], Batch)
    assert any(post.text.startswith("$AAPL 🚀\nend") for post in batch.posts)
    assert len(batch.posts) + sum(batch.dropped.values()) == len(odd)

    spout.command("ack", id="an-earlier-life:1:0")
    spout.command("fail", id=emit["id"])
    [again] = eventually(lambda: spout.command("next"))
    assert again["tuple"][1:] == emit["tuple"][1:]
    assert store.notes("positions") == {}
    spout.command("ack", id=again["id"])
    spout.process.terminate()
    spout.process.wait()
    assert list(store.notes("positions").values()) == [batch.position]


@pytest.fixture
def recording(tmp_path):
    posts = [{"id": n, "text": f"$AAPL is up {n}%", "lang": "en", "created_at": f"2026-03-0{n}"} for n in range(1, 7)]
    (tmp_path / "six.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts))
    return tmp_path / "six.jsonl"


def mentions(store):
    return {update.company: update.mentions for update in store.latest()}


def rules_of_alerts(store):
    return [json.loads(data)["rule"] for _, data in store.newest("alerts", 10)]


def test_an_emptied_store_gets_a_recording_again_from_its_start_and_no_batch_before_that(
    start, store, recording, redis_server
):
    topology = Topology(start, recording, batch_size=2)
    first = topology.read()
    topology.commit(first, topology.admit(first))
    second, third = topology.read(), topology.read()
    shares = topology.admit(second)
    with redis.Redis.from_url(redis_server.url) as client:
        client.flushall()

    topology.commit(second, shares)
    topology.commit(third, topology.admit(third))
    assert (mentions(store), store.counts()) == ({}, {})

    topology.run_until(lambda: finished(store))
    assert (mentions(store), store.counts()) == ({"AAPL": 6}, {"scored": 6})
    assert "data-lost" in rules_of_alerts(store)


def test_batches_that_wait_for_the_publish_bolt_are_committed_together_and_each_is_acked(
    start, store, recording, redis_server
):
    topology = Topology(start, recording, batch_size=1)
    for _ in range(2):
        topology.commit(emit := topology.read(), topology.admit(emit))
    shares = [share for _ in range(3) for share in topology.admit(topology.read())]
    with redis.Redis.from_url(redis_server.url) as client:
        client.client_pause(60_000, all=False)
        verdicts = [verdict for share in shares for verdict in topology.publish.feed("fused", share["tuple"])]
        assert verdicts == []
        client.client_unpause()
    eventually(lambda: verdicts.extend(topology.publish.beat()) or len(verdicts) == 3)
    [apple] = store.latest()
    assert ({verdict["command"] for verdict in verdicts}, apple.mentions) == ({"ack"}, 5)
    assert apple.seq < 5


def test_a_position_that_was_saved_before_the_store_lost_data_is_not_resumed_from(start, store, recording):
    topology = Topology(start, recording, batch_size=2)
    topology.run_until(lambda: finished(store))
    topology.spout.process.kill()
    store.amend({"epoch": "later"}, only_if=("epoch", store.header().epoch))

    topology.spout = start("spouts.posts.PostSpout", recording, batch_size=2)
    again = topology.read()
    assert [post.id for post in unpack(again["tuple"][3], Batch).posts] == ["1", "2"]
    topology.commit(again, topology.admit(again))
    topology.run_until(lambda: list(store.notes("positions").values()) == ["sorted:6"])
    assert (mentions(store), store.counts()) == ({"AAPL": 6}, {"scored": 6})


def test_a_live_source_goes_on_in_an_emptied_store_with_what_was_in_flight(start, store, redis_server):
    with FeedServer() as news:
        news.publish("Apple beats estimates and raises its outlook", tickers=["Nasdaq:AAPL"])
        topology = Topology(start, "news", feeds=news.address(), feed_interval_s=0.2)
        topology.run_until(lambda: mentions(store) == {"AAPL": 1})
        news.publish("Tesla misses estimates and cuts its outlook", tickers=["Nasdaq:TSLA"])
        while not unpack((emit := topology.read())["tuple"][3], Batch).posts:
            topology.commit(emit, topology.admit(emit))
        with redis.Redis.from_url(redis_server.url) as client:
            client.flushall()

        topology.commit(emit, topology.admit(emit))
        topology.run_until(lambda: "news" in store.notes("positions") and "data-lost" in rules_of_alerts(store))
        topology.run_until(lambda: mentions(store) == {"AAPL": 1, "TSLA": 1})
