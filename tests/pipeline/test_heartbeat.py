import json

from stand_ins.market import post
from tickerstorm.pipeline import heartbeat
from tickerstorm.pipeline.heartbeat import Pulse
from tickerstorm.pipeline.position import Position
from tickerstorm.records import SourceHealth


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
    market.feed([post(id="1")] * 2)
    beside = Pulse(market.access, source, lambda: 0.25)
    beside.beat()
    well = cli("status", "--store", store_url)
    assert well.exit_code == 0 and all(part in well.stdout for part in ("1 duplicate", "$1.50", "model-a"))

    source.state, source.detail = "failed", "The token was refused."
    beside.beat()
    failed = cli("status", "--store", store_url, "--json")
    assert failed.exit_code == 1 and "token was refused" in failed.stderr
    assert json.loads(failed.stdout)["heartbeats"][0]["posts_in"] == 2


def test_status_fails_when_the_heartbeat_is_stale(open_market, store_url, cli, monkeypatch):
    Pulse(open_market(store_url, mode="live").access, Reporting(), lambda: 0).beat()
    monkeypatch.setattr("tickerstorm.queries.health.SILENT_AFTER_S", -1)
    result = cli("status", "--store", store_url)
    assert result.exit_code == 1 and "stale" in result.stderr


def test_a_lost_source_and_a_spent_budget_are_each_one_alert(open_market, store_url, monkeypatch):
    market, source = open_market(store_url, mode="live"), Reporting()
    beside = Pulse(market.access, source, lambda: 0)
    source.state = "reconnecting"
    beside.beat()
    assert market.alerts() == []
    monkeypatch.setattr(heartbeat, "LOST_AFTER_S", -1)
    for source.state in ("reconnecting", "reconnecting", "running", "budget-spent", "budget-spent"):
        beside.beat()
    Pulse(market.access, source, lambda: 0).beat()
    assert [alert.rule for alert in market.alerts()] == ["source-lost", "budget-spent"]


def test_a_source_that_may_ask_only_once_a_minute_gets_a_second_try_before_it_is_lost(open_market, monkeypatch):
    market, source = open_market(mode="live"), Reporting()
    source.state, source.min_interval_s = "reconnecting", 60
    monkeypatch.setattr(heartbeat, "LOST_AFTER_S", -1)
    Pulse(market.access, source, lambda: 0).beat()
    assert market.alerts() == []


def test_a_committed_position_is_told_to_the_source_and_saved(open_market, store_url):
    source = Reporting()
    position = Position(open_market(store_url).store, source)
    position.reach("42")
    position.reach(None)
    assert (source.position, position.stored()) == ("42", None)
    position.save()
    assert position.stored() == "42"
