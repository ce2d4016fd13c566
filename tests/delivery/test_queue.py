from contextlib import ExitStack
from datetime import timedelta

import pytest
import redis

from stand_ins.phone_server import PhoneServer
from tests.delivery.support import fire, ids
from tests.support import eventually
from tickerstorm.delivery import courier, queue
from tickerstorm.queries.receivers import receiver_states


def test_backlog_and_what_came_before_the_receiver_are_not_sent(store, hook, delivering):
    fire(store, "before")
    with delivering(store):
        fire(store, "backlog", seen_at=None)
        fire(store, "new")
    assert ids(hook) == ["new"]


def test_an_alert_stays_owed_over_restarts_and_is_sent_once(open_market, store_url, hook, delivering, caplog):
    store, hook.status = open_market(store_url, mode="live").store, 503
    with delivering(store):
        fire(store, age=timedelta(days=3))
    (state,) = receiver_states(store)
    assert (state.receiver, state.problem) == ("webhook", "it answered 503") and "by the next run" in caplog.text

    hook.status = 200
    for _ in range(2):
        with delivering(store):
            pass
    assert ids(hook) == ["1"] and receiver_states(store)[0].problem is None


def test_an_alert_that_found_no_taker_for_a_week_is_given_up_aloud(store, hook, delivering, caplog):
    with delivering(store):
        fire(store, age=timedelta(days=8))
    assert hook.tries == [] and "The alert 1 is given up" in caplog.text


def test_several_runs_on_one_store_send_each_alert_once_and_in_order(open_market, store_url, hook, delivering):
    stores = [open_market(store_url, mode="live").store for _ in range(3)]
    hook.answers = [(503, {})] * 2
    with ExitStack() as stack:
        for store in stores:
            stack.enter_context(delivering(store))
        for n in range(30):
            fire(stores[n % 3], str(n))
        eventually(lambda: len(hook.messages) >= 30)
    assert ids(hook) == [str(n) for n in range(30)]


def test_a_slow_receiver_does_not_cost_a_run_its_turn(store, hook, delivering, monkeypatch):
    monkeypatch.setattr(queue, "TURN_LAPSES_S", 1.5)
    monkeypatch.setattr(courier, "MARK_EVERY_S", 0.05)
    hook.delay_s = 2.5
    with delivering(store), delivering(store):
        fire(store)
    assert ids(hook) == ["1"]


def test_a_receiver_that_hangs_holds_up_no_other(store, hook, phone, delivering):
    hook.delay_s = 60
    with delivering(store):
        fire(store, "1")
        eventually(lambda: hook.tries and phone.messages)
        fire(store, "2")
        eventually(lambda: len(phone.messages) == 2)
        assert len(hook.tries) == 1
        hook.stopping.set()


def test_a_corrected_address_gets_what_the_wrong_one_was_owed(store, hook, delivering, tmp_path, caplog):
    (secret := tmp_path / "secret").write_text("secret-path")
    with delivering(store, webhook_url_file=str(secret)) as delivery:
        eventually(lambda: "not an http(s) URL" in caplog.text and receiver_states(store)[0].problem)
        fire(store)
        secret.write_text(hook.webhook)
        delivery.tend()
    assert ids(hook) == ["1"] and "secret-path" not in caplog.text


def test_a_second_phone_is_not_sent_what_the_first_has_had(store, phone, delivering, monkeypatch):
    with delivering(store):
        fire(store, "1")
    with PhoneServer() as second:
        monkeypatch.setenv("TICKERSTORM_NOTIFY_URL", f"{second.address} {phone.address}")
        with delivering(store):
            fire(store, "2", reason="The second.")
    assert len(phone.messages) == 2 and [one["message"] for one in second.messages] == ["The second."]


@pytest.mark.parametrize("lost", ["everything", "the stream"])
def test_delivery_goes_on_after_redis_has_lost_data(open_market, redis_server, hook, delivering, lost):
    store = open_market(redis_server.url, mode="live").store
    with delivering(store), redis.from_url(redis_server.url) as client:
        fire(store, "1")
        eventually(lambda: receiver_states(store)[0].delivered_at)
        client.flushall() if lost == "everything" else client.delete("tickerstorm:alerts")
        fire(store, "2")
        eventually(lambda: len(hook.messages) == 2)
    assert ids(hook) == ["1", "2"]


def test_an_owed_alert_that_redis_loses_is_given_up_aloud(open_market, redis_server, hook, delivering, caplog):
    store, hook.status = open_market(redis_server.url, mode="live").store, 503
    with delivering(store), redis.from_url(redis_server.url) as client:
        fire(store)
        eventually(lambda: receiver_states(store)[0].problem)
        client.flushall()
        eventually(lambda: "owed to webhook are given up" in caplog.text)


def test_a_message_that_left_while_the_store_was_away_is_not_sent_again(open_market, redis_server, hook, delivering):
    store, hook.delay_s = open_market(redis_server.url, mode="live").store, 60
    with delivering(store):
        fire(store)
        eventually(lambda: hook.tries)
        redis_server.stop()
        hook.stopping.set()
        redis_server.start()
    assert ids(hook) == ["1"] and receiver_states(store)[0].delivered_at
