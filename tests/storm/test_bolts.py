"""The bolts and the spout as Storm drives them: real processes that speak the multilang protocol."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from stormkit.plan import JAR
from stormkit.submit import make_plan
from stormkit.wire import FIELDS, pack, unpack
from tests.support import eventually
from tickerstorm.doctor.workers import problems
from tickerstorm.engine.steps import Steps
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings
from tickerstorm.store import open_store

BRANCHES = ("sentiment", "retweets", "followers", "topics")


class Task:
    def __init__(self, target, conf, folder):
        command = [sys.executable, "-m", "streamparse.run", target]
        self.process = subprocess.Popen(command, cwd=JAR, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        streams = {name: {"default": FIELDS} for name in ("language", *BRANCHES)}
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

    def feed(self, component, values, stream="default"):
        self.send(id=component, comp=component, stream=stream, task=2, tuple=values)
        self.send(id="beat", comp="__system", stream="__heartbeat", task=-1, tuple=[])
        return [(reply["command"], reply.get("id")) for reply in self.replies()]


@pytest.fixture
def start(redis_server, tmp_path):
    tasks = []

    def started(target, source="demo"):
        plan = make_plan(Settings(store=redis_server.url, model="words", source=str(source)), tmp_path / "carried")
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
    return {"language": pack(work)} | {name: pack(getattr(steps, name)(work)) for name in BRANCHES}


def test_a_join_that_never_completes_is_failed_and_forgotten(start, parts):
    combine = start("bolts.combine.CombineBolt")
    assert combine.feed("language", ["try", "batch", parts["language"]]) == []
    assert combine.feed("__system", [5], "__tick") == [("fail", "language"), ("ack", "__system")]
    assert [combine.feed(name, ["try", "batch", parts[name]]) for name in BRANCHES] == [[]] * 4


def test_an_outage_fails_a_batch_without_dead_letters_and_its_replays_count_once(start, parts, redis_server, store):
    combine = start("bolts.combine.CombineBolt")

    def attempt(key):
        return [command for name in parts for command, _ in combine.feed(name, [key, "batch", parts[name]])]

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
    batch = unpack(emit["tuple"][2], Batch)
    assert batch.posts[0].text.startswith("$AAPL 🚀\nend")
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
