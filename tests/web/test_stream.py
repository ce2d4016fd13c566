import socket

import msgspec

from stand_ins.market import post
from tests.support import eventually
from tests.web.support import GLOOM, service, stream
from tickerstorm.records import Alert
from tickerstorm.web import broadcast, limits


def seqs(events):
    return [(data["company"], data["seq"]) for name, data in events if name == "update"]


def test_the_board_comes_first_and_then_every_update_and_alert(open_market, store_url):
    market = open_market(store_url, alerts=GLOOM)
    market.feed([post()])
    with service(market.settings) as client, stream(client) as events:
        assert seqs(events.until("ready")) == [("AAPL", 1)]
        market.feed([post(-2, companies=["F"]) for _ in range(3)], size=1)
        assert seqs(events.until("alert", company="F")) == [("F", 1), ("F", 2), ("F", 3)]


def test_a_client_resumes_where_it_broke_off(open_market, store_url):
    market = open_market(store_url)
    market.feed([post(companies=["AAPL", "F"])])
    with service(market.settings) as client:
        with stream(client, companies="apple") as before:
            assert seqs(before.until("ready")) == [("AAPL", 1)]
        market.feed([post(companies=["F", "AAPL"]), post()], size=1)
        with stream(client, before.last_id, companies="apple") as after:
            missed = after.until("update", seq=3)
        assert len(missed) == 2
        assert seqs(missed) == [("AAPL", 2), ("AAPL", 3)]


def test_a_client_that_missed_too_much_is_told_and_gets_the_whole_board(open_market, monkeypatch):
    monkeypatch.setattr(broadcast, "BACKLOG", 4)
    market = open_market()
    market.feed([post(companies=["F"])])
    with service(market.settings) as client:
        with stream(client) as events:
            events.until("ready")
            old_id = events.last_id
            market.feed([post() for _ in range(10)], size=1)
            events.until("update", seq=10)
        for last_id in (old_id, "from-another-run"):
            with stream(client, last_id) as events:
                found = events.until("ready")
            assert found[0] == ("gap", {"stream": "updates", "reason": "trimmed"})
            assert sorted(seqs(found)) == [("AAPL", 10), ("F", 1)]


def test_an_interval_leaves_out_outdated_updates_but_no_alert(open_market):
    market = open_market(alerts=GLOOM)
    with service(market.settings) as client:
        with stream(client) as events:
            events.until("ready")
            start = events.last_id
            market.feed([post(-2) for _ in range(3)], size=1)
            events.until("alert")
            market.feed([post(-2) for _ in range(3)], size=1)
            events.until("update", seq=6)
        with stream(client, start, interval=0.1) as events:
            assert [name for name, _ in events.until("update")] == ["alert", "update"]


def test_a_stream_reports_a_redis_restart_and_carries_on(open_market, redis_server):
    market = open_market(redis_server.url)
    market.feed([post()])
    with service(market.settings) as client, stream(client) as events:
        events.until("ready")
        redis_server.stop()
        while not (status := events.until("status")[-1][1])["store_problem"]:
            pass
        assert "Redis" in status["store_problem"]
        assert (status["mode"], status["now"]) == ("replay", "2026-03-02T00:00:00Z")
        redis_server.start()
        market.feed([post()])
        assert seqs(events.until("update")) == [("AAPL", 2)]


def test_a_client_that_never_reads_holds_up_nobody(open_market):
    market = open_market()
    market.feed([post()])
    with service(market.settings) as client, stream(client) as events, socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect((client.base_url.host, client.base_url.port))
        stalled.sendall(b"GET /api/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
        eventually(lambda: "tickerstorm_stream_clients 2" in client.get("/metrics").text)
        events.until("ready")
        for n in range(100):  # Ten megabytes, which is more than the sockets between them hold.
            alert = Alert(id=str(n), mode="replay", at=market["AAPL"].as_of, rule="long", reason="x" * 100_000)
            market.store.once(alert.id, {}, [("alerts", msgspec.json.encode(alert))])
        assert len(events.until("alert", id="99")) == 100


def test_one_stream_too_many_gets_429_until_another_closes(open_market, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STREAMS", 1)
    with service(open_market().settings) as client:

        def status():
            with client.stream("GET", "/api/stream") as answer:
                return answer.status_code

        with stream(client):
            assert status() == 429
        eventually(lambda: status() == 200)
