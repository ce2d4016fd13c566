import json
import re

import pytest

from stand_ins.market import post
from tests.delivery.support import fire, ids, this_hour
from tickerstorm.settings import AlertRule
from tools.redis_server import free_port


def test_one_body_suits_slack_and_discord(store, hook, delivering):
    with delivering(store):
        fire(store)
    (body,) = hook.messages
    assert (body["text"], body["content"], body["alert"]["id"]) == ("AT&amp;T is up.", "AT&T is up.", "1")


def test_a_failure_is_retried_no_sooner_than_the_receiver_asks(store, hook, delivering):
    hook.answers = [(503, {}), (429, {"Retry-After": "1"})]
    with delivering(store):
        fire(store, "1")
        fire(store, "2")
    assert ids(hook) == ["1", "2"] and hook.tries[2] - hook.tries[1] >= 1


def test_other_peoples_words_stay_text(store, hook, delivering):
    topics = ("@everyone <!channel>", "[click](https://made-up.example)", "\x1b[2J\u202e\x00", "🚀" * 3000)
    with delivering(store):
        fire(store, topics=topics, name="Bell\x07")
    (body,) = hook.messages
    assert not re.search(r"\\u(00[01]|202e)", json.dumps(body))
    assert "<" not in body["text"] and "[click]" not in body["content"]
    assert body["allowed_mentions"] == {"parse": []}


@pytest.mark.parametrize("answer", [(404, {}), (307, {"Location": "/elsewhere"})])
def test_a_refusal_is_given_up_and_logged_without_the_address(store, hook, delivering, caplog, answer):
    caplog.set_level("DEBUG")
    hook.answers = [answer]
    with delivering(store):
        fire(store, "1")
        fire(store, "2")
    assert ids(hook) == ["2"] and "secret" not in caplog.text
    assert f"The alert 1 is given up, since webhook refuses it: it answered {answer[0]}." in caplog.text


def test_a_receiver_that_cannot_be_reached_stays_owed(store, delivering, monkeypatch, caplog):
    monkeypatch.setenv("TICKERSTORM_WEBHOOK_URL", f"http://127.0.0.1:{free_port()}/secret-path")
    with delivering(store):
        fire(store)
    assert "could not be reached" in caplog.text and "by the next run" in caplog.text and "secret" not in caplog.text


@pytest.fixture
def sent_about(open_market, store_url, hook, delivering):
    """The body for an alert that one story sets off, told on each of these networks in turn."""

    def sent(*networks, deleted=(), **fields):
        rule = AlertRule("up", "score", above=1, min_evidence=1.1)
        market = open_market(store_url, mode="live", alerts=(rule,), prior_weight=0)
        fields |= {"text": "Apple soars\nA summary", "fingerprint": "5f3a"}
        hook.status = 503
        with delivering(market.store):
            hour = this_hour()
            market.feed([post(2, hour, id=str(n), network=each, **fields) for n, each in enumerate(networks, 1)])
            market.feed([], deleted=deleted)
        hook.status = 200
        with delivering(market.store):
            pass
        (body,) = hook.messages
        return body

    return sent


def test_a_headline_is_sent_with_its_link(sent_about):
    body = sent_about("news", "news", url="https://wire.example/a_b?c=(d)")
    assert body["content"].endswith("Leading story, 2 posts: “Apple soars” https://wire.example/a_b?c=%28d%29")
    assert body["story"].keys() == {"post_id", "network", "url", "text", "author", "posts", "authors"}
    assert (body["story"]["text"], body["story"]["authors"]) == ("Apple soars", 2)


def test_of_a_post_on_x_only_the_link_is_sent(sent_about):
    body = sent_about("x", "x")
    assert body["text"].endswith("2 posts on x. https://x.com/i/status/1")
    assert "soars" not in json.dumps(body) and body["story"]["author"] is None


def test_a_copy_on_x_does_not_stand_in_for_a_deleted_post(sent_about):
    assert "soars" not in json.dumps(sent_about("bluesky", "x", deleted=["1"]))
