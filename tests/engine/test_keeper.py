import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.market import MONDAY, post
from tickerstorm.engine import keeper
from tickerstorm.engine.keeper import Keeper, saved_position
from tickerstorm.engine.webhook import Webhook
from tickerstorm.records import SourceHealth
from tickerstorm.settings import AlertRule

RULES = (AlertRule("up", "score", above=1, min_evidence=1),)


class Reporting:
    """A source that only has a state."""

    name, mode, state, detail = "x", "live", "running", ""

    def health(self):
        return SourceHealth(self.name, self.state, self.detail, {"cost_today_usd": 1.5})

    def committed(self, position):
        self.position = position


def test_status_shows_the_heartbeat_and_fails_once_the_source_does(open_market, store_url, cli):
    market, source = open_market(store_url, mode="live"), Reporting()
    assert cli("status", "--store", store_url).exit_code == 1
    market.feed([post(id="1"), post(id="1")])
    beside = Keeper(market.publisher, source, lambda: 0.25)
    beside.committed("42")
    beside.beat()
    assert saved_position(market.store, source) == source.position == "42"
    well = cli("status", "--store", store_url)
    assert well.exit_code == 0 and all(part in well.stdout for part in ("1 duplicate", "$1.50", "model-a"))

    source.state, source.detail = "failed", "The token was refused."
    beside.beat()
    failed = cli("status", "--store", store_url, "--json")
    assert failed.exit_code == 1 and "token was refused" in failed.stderr
    assert json.loads(failed.stdout)["heartbeats"][0]["posts_in"] == 2


def test_status_fails_when_the_heartbeat_is_stale(open_market, store_url, cli, monkeypatch):
    Keeper(open_market(store_url, mode="live").publisher, Reporting(), lambda: 0).beat()
    monkeypatch.setattr("tickerstorm.engine.health.SILENT_AFTER_S", -1)
    result = cli("status", "--store", store_url)
    assert result.exit_code == 1 and "stale" in result.stderr


def test_a_lost_source_and_a_spent_budget_are_each_one_alert(open_market, store_url, monkeypatch):
    market, source = open_market(store_url, mode="live"), Reporting()
    beside = Keeper(market.publisher, source, lambda: 0)
    source.state = "reconnecting"
    beside.beat()
    assert market.alerts() == []
    monkeypatch.setattr(keeper, "LOST_AFTER_S", -1)
    for source.state in ("reconnecting", "reconnecting", "running", "budget-spent", "budget-spent"):
        beside.beat()
    Keeper(market.publisher, source, lambda: 0).beat()
    assert [alert.rule for alert in market.alerts()] == ["source-lost", "budget-spent"]


@pytest.fixture
def receiver(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.statuses = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TICKERSTORM_WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/secret-path")
        yield server
        server.shutdown()


def hours_to_now():
    return (datetime.now(UTC) - MONDAY).total_seconds() / 3600


def send(market):
    Webhook(market.store, market.settings, threading.Event(), first_pause_s=0).send_new()


def test_a_fresh_live_alert_is_retried_until_it_reaches_the_webhook_and_is_sent_once(open_market, store_url, receiver):
    market = open_market(store_url, mode="live", alerts=RULES)
    market.feed([post(2, hours_to_now(), ["T"]), post(2, hours_to_now() - 1, ["MSFT"])])
    receiver.statuses = [503, 429]
    send(market)
    send(market)
    assert [body["alert"]["company"] for body in receiver.bodies] == ["T"] * 3
    assert "AT&amp;T" in receiver.bodies[0]["text"]


def test_a_replayed_alert_never_reaches_the_webhook(open_market, receiver):
    market = open_market(alerts=RULES)
    market.feed([post(2, hours_to_now())])
    send(market)
    assert len(market.alerts()) == 1 and receiver.bodies == []


def test_a_webhook_that_refuses_is_reported_without_its_address(open_market, receiver, caplog):
    caplog.set_level("DEBUG")
    market = open_market(mode="live", alerts=RULES)
    market.feed([post(2, hours_to_now())])
    receiver.statuses = [404]
    send(market)
    assert "404" in caplog.text and "secret-path" not in caplog.text and len(receiver.bodies) == 1
