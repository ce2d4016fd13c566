"""Whole runs, from a feed or a pipe to a receiver."""

import json
import signal
import subprocess
import time

import pytest

from stand_ins.feed_server import FeedServer
from tests.support import TICKERSTORM, eventually

pytestmark = pytest.mark.slow

WARNING = "Apple shares plunge after profit warning"


@pytest.fixture
def news(monkeypatch):
    monkeypatch.setenv("TICKERSTORM_MODEL", "words")
    # Any item alerts, whatever the model makes of it.
    monkeypatch.setenv("TICKERSTORM_ALERTS", '[{"name": "any", "figure": "score", "below": -0.01, "min_evidence": 0}]')
    with FeedServer() as server:
        server.publish("Tesla shares plunge after profit warning", at=time.time() - 3600)
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def start(request, cli):
    def started():
        """Returns once the feed's backlog is on the board."""
        process = subprocess.Popen([*TICKERSTORM, "run", "--no-serve", "--source", "news"])
        request.addfinalizer(lambda: (process.kill(), process.wait()))
        eventually(lambda: json.loads(cli("board", "--json").stdout), 60)
        return process

    return started


def texts(hook):
    return [body["story"]["text"] for body in hook.messages]


def test_an_item_that_is_listed_late_is_sent_and_a_first_runs_backlog_is_not(news, hook, start):
    start()
    news.publish(WARNING, at=time.time() - 20 * 60)
    eventually(lambda: hook.messages)
    assert texts(hook) == [WARNING]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_an_alert_that_was_refused_is_sent_by_the_next_run(news, hook, start, cli, ending):
    hook.status, process = 503, start()
    news.publish(WARNING)
    eventually(lambda: len(hook.tries) > 1)
    status = cli("status")
    process.send_signal(ending)
    process.wait(10)
    hook.status = 200
    start()
    eventually(lambda: hook.messages)
    assert texts(hook) == [WARNING]
    assert status.exit_code == 1 and "it answered 503" in status.output


def test_a_company_that_is_added_during_a_run_is_found_and_reaches_the_phone(news, phone, start, cli):
    start()
    cli("watchlist", "add-company", "ZRBX", "Zorblax")
    # The engine reads the choices once a second, and an item that comes before that names no company.
    eventually(lambda: phone.messages or news.publish("Zorblax shares plunge after profit warning") or time.sleep(0.5))
    assert "Zorblax (ZRBX)" in phone.messages[0]["title"]


def test_a_run_on_a_pipe_sends_what_it_owes_before_it_ends(news, hook, phone):
    hook.answers = [(503, {})] * 2
    command = [*TICKERSTORM, "run", "--no-serve", "--source", "-"]
    subprocess.run(command, input=json.dumps({"text": WARNING, "network": "news"}), text=True, check=True)
    assert texts(hook) == [WARNING] and WARNING in phone.messages[0]["message"]
