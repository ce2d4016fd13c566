import json
import re
import threading
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from stand_ins.http_server import Handler, HttpServer
from stand_ins.market import MONDAY, post
from tickerstorm.delivery.webhook import Webhook
from tickerstorm.records import Alert
from tickerstorm.settings import AlertRule, Settings


class _Receiver(Handler):
    """Refuses what Discord refuses."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        if not 0 < len(body.get("content", "").encode("utf-16-le")) <= 2 * 2000:
            return self.answer(400, {"message": "Cannot send this message"})
        status, headers = self.server.answers.pop(0) if self.server.answers else (204, {})
        self.server.taken += [body] * (status == 204)
        return self.answer(status, None, headers)


class Waits(threading.Event):
    """Notes each wait, and does not sit it out."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, timeout=None):
        self.seconds += [round(timeout)] * (timeout > 0)
        return False


@pytest.fixture
def receiver(monkeypatch):
    with HttpServer(_Receiver) as server:
        server.bodies, server.taken, server.answers = [], [], []
        monkeypatch.setenv("TICKERSTORM_WEBHOOK_URL", f"{server.url}/secret-path")
        yield server


@pytest.fixture
def store(open_market):
    return open_market(mode="live").store


def fire(store, id="1", reason="AT&T is up.", age=timedelta(), mode="live", **fields):
    alert = Alert(id=id, mode=mode, at=datetime.now(UTC) - age, rule="up", reason=reason, **fields)
    store.once(id, {}, [("alerts", msgspec.json.encode(alert))])


def send(store):
    """Gives the pauses that were made."""
    waits = Waits()
    Webhook(store, Settings(), waits).send_new()
    return waits.seconds


def test_one_message_suits_slack_and_discord_and_is_sent_once(store, receiver):
    fire(store)
    send(store)
    send(store)
    (body,) = receiver.taken
    assert (body["text"], body["content"], body["alert"]["id"]) == ("AT&amp;T is up.", "AT&T is up.", "1")


def test_an_old_or_replayed_alert_is_not_sent(store, receiver):
    fire(store, "1", age=timedelta(minutes=16))
    fire(store, "2", mode="replay")
    send(store)
    assert receiver.bodies == []


def test_a_failure_is_retried_no_sooner_than_the_receiver_asks(store, receiver):
    receiver.answers = [(503, {}), (429, {"Retry-After": "42"})]
    fire(store)
    assert send(store) == [1, 42]
    assert len(receiver.taken) == 1


def test_a_wait_that_outlasts_an_alert_holds_for_the_next_too(store, receiver):
    receiver.answers = [(429, {"Retry-After": "600"})]
    fire(store, "1", age=timedelta(minutes=10))
    fire(store, "2")
    assert send(store) == [600]
    assert [body["alert"]["id"] for body in receiver.taken] == ["2"]


def test_other_peoples_words_stay_text(store, receiver):
    topics = ("@everyone <!channel>", "[click](https://made-up.example)", "\x1b[2J\u202e\x00", "🚀" * 3000)
    fire(store, topics=topics, name="Bell\x07")
    send(store)
    (body,) = receiver.taken
    assert not re.search(r"\\u(00[01]|202e)", json.dumps(body))
    assert "<" not in body["text"] and "[click]" not in body["content"]
    assert body["allowed_mentions"] == {"parse": []}


@pytest.mark.parametrize("answer", [(404, {}), (307, {"Location": "/elsewhere"})])
def test_a_refusal_is_reported_without_the_address(store, receiver, caplog, answer):
    caplog.set_level("DEBUG")
    receiver.answers = [answer]
    fire(store)
    send(store)
    assert str(answer[0]) in caplog.text and "secret-path" not in caplog.text and len(receiver.bodies) == 1


def test_an_address_that_is_none_is_reported_at_once(store, monkeypatch, caplog):
    monkeypatch.setenv("TICKERSTORM_WEBHOOK_URL", "secret-path")
    fire(store)
    assert send(store) == []
    assert "not an http(s) URL" in caplog.text and "secret-path" not in caplog.text


@pytest.fixture
def sent_about(open_market, store_url, receiver):
    """The message for an alert that one story sets off, told on each of these networks in turn."""

    def sent(*networks, deleted=(), **fields):
        market = open_market(store_url, mode="live", alerts=(AlertRule("up", "score", above=1, min_evidence=1.1),))
        hour = (datetime.now(UTC) - MONDAY).total_seconds() / 3600
        fields |= {"text": "Apple soars\nA summary", "fingerprint": "5f3a"}
        market.feed([post(2, hour, id=str(n), network=each, **fields) for n, each in enumerate(networks, 1)])
        market.feed([], deleted=deleted)
        send(market.store)
        (body,) = receiver.taken
        return body

    return sent


def test_a_headline_is_sent_with_its_link(sent_about):
    body = sent_about("news", "news", url="https://wire.example/a_b?c=(d)")
    assert body["content"].endswith("Leading story, 2 posts: “Apple soars” https://wire.example/a_b?c=%28d%29")
    assert (body["story"]["text"], body["story"]["authors"]) == ("Apple soars", 2)


def test_of_a_post_on_x_only_the_link_is_sent(sent_about):
    body = sent_about("x", "x")
    assert body["text"].endswith("2 posts on x. https://x.com/i/status/1")
    assert "soars" not in json.dumps(body) and body["story"]["author"] is None


def test_a_copy_on_x_does_not_stand_in_for_a_deleted_first_post(sent_about):
    assert "soars" not in json.dumps(sent_about("bluesky", "x", deleted=["1"]))
