"""The routes that change the watchlist, the rules and the mutes, and that send a test."""

import json

import pytest

from stand_ins.market import headline
from stand_ins.phone_server import SECRET, PhoneServer
from tests.web.support import service

BROKERS_FILE = "Positions as of 03/02/2026\n\nSymbol;Description;Quantity\nf;FORD MOTOR CO;10\nZZQX;Zed Rockets;5\n"
ANALYST = {"name": "notes/all", "events": ["analyst"]}
WRITES = [
    ("POST", "/api/watchlist", ["AAPL"]),
    ("DELETE", "/api/watchlist/{company}", None),
    ("POST", "/api/companies", {"ticker": "ZZQX", "name": "Zed Rockets"}),
    ("POST", "/api/rules", ANALYST),
    ("PATCH", "/api/rules/{name}", {"on": False}),
    ("DELETE", "/api/rules/{name}", None),
    ("POST", "/api/mutes", {"kind": "phrase", "value": "top picks"}),
    ("DELETE", "/api/mutes", None),
    ("PUT", "/api/brief-time", {"at": "08:00"}),
    ("POST", "/api/test-message", None),
]


@pytest.fixture
def client(open_market):
    with service(open_market().settings) as client:
        yield client


def choices(client):
    return client.get("/api/choices").json()


def watched(client):
    return [one["company"] for one in choices(client)["watchlist"]]


def statuses_of_writes(client, headers=None):
    def send(method, path, body):
        return client.request(method, path.format(company="F", name="unusual-volume"), json=body, headers=headers)

    return {send(*write).status_code for write in WRITES}


def test_names_and_a_brokers_file_fill_the_watchlist_that_the_commands_see(open_market, store_url, cli):
    with service(open_market(store_url).settings) as client:
        assert not choices(client)["asked"]
        typed = client.post("/api/watchlist", json=["apple, Umicorr"]).json()
        assert [one["company"] for one in typed["added"]] == ["AAPL"]
        assert typed["unknown"][0]["suggestions"][0] == {"company": "UMI.BR", "name": "Umicore"}

        (unknown,) = client.post("/api/watchlist", content=BROKERS_FILE.encode("utf-16")).json()["unknown"]
        client.post("/api/companies", json={"ticker": unknown["entry"], "name": unknown["name"]})
        assert client.delete("/api/watchlist/Apple").status_code == 204

        assert watched(client) == ["F", "ZZQX"]
        assert client.get("/api/companies/ZZQX").json()["name"] == "Zed Rockets"
        assert client.post("/api/score", json={"text": "$ZZQX soars"}).json()["mentions"][0]["company"] == "ZZQX"
    assert [one["company"] for one in json.loads(cli("watchlist", "--json", "--store", store_url).stdout)] == [
        "F",
        "ZZQX",
    ]


def test_an_empty_list_only_ends_the_question(client):
    client.post("/api/watchlist", json=[])
    assert (choices(client)["asked"], watched(client)) == (True, [])


def test_a_rule_is_tried_added_changed_switched_off_and_removed(open_market):
    market = open_market()
    market.feed(
        [headline(f"Apple target raised to ${n}00", 1, n * 48, impact=0.35, event="analyst") for n in (1, 2, 3)]
    )
    with service(market.settings) as client:

        def in_force():
            return {rule["name"]: rule for rule in client.get("/api/rules").json()}.get("notes/all")

        assert client.post("/api/rule-trials", json=ANALYST).json() == {"times": 3, "days": 4}
        assert in_force() is None
        client.post("/api/rules", json=ANALYST)
        client.patch("/api/rules/notes%2Fall", json={"companies": ["Ford"]})
        assert (in_force()["companies"], in_force()["events"]) == (["F"], ["analyst"])
        assert client.post("/api/rule-trials", json=in_force()).json()["times"] == 0
        client.patch("/api/rules/notes%2Fall", json={"on": False})
        assert in_force() is None
        client.delete("/api/rules/notes%2Fall")
        assert "notes/all" not in [listed["rule"]["name"] for listed in choices(client)["rules"]]


def test_a_wrong_value_is_named_and_changes_nothing(client):
    client.post("/api/rules", json=ANALYST)
    before = choices(client)
    for method, path, body, status, words in (
        ("POST", "watchlist", b'{"names": 1}', 422, "array"),
        ("POST", "watchlist", b"[", 400, "JSON"),
        ("POST", "watchlist", b'[" "]', 422, "ticker"),
        ("POST", "watchlist", b" " * (2 << 20), 413, "bytes"),
        ("DELETE", "watchlist/F", b"", 422, "not on the watchlist"),
        ("POST", "companies", b'{"ticker": "F", "name": "Other"}', 422, "Ford"),
        ("POST", "rules", json.dumps(ANALYST), 422, "already"),
        ("POST", "rules", b'{"name": "a", "figure": "price", "above": 1}', 422, "score"),
        ("POST", "rules", b'{"name": "a", "above": "high"}', 422, "above"),
        ("POST", "rules", b'{"name": "a", "above": 0.5, "companies": ["F", "Umicorr"]}', 422, "Umicore"),
        ("POST", "rules", b'{"name": ' + b"[" * 100_000, 400, "JSON"),
        ("PATCH", "rules/notes%2Fall", b'{"events": []}', 422, "above"),
        ("PATCH", "rules/notes%2Fall", b'{"on": false, "above": 0.5}', 422, "by itself"),
        ("PATCH", "rules/none", b'{"on": false}', 422, "no rule"),
        ("POST", "mutes", b'{"kind": "colour", "value": "red"}', 422, "kind"),
        ("POST", "mutes", b'{"kind": "phrase", "value": " "}', 422, "letter"),
        ("PUT", "brief-time", b'{"at": "25:00"}', 422, "08:00"),
        ("POST", "test-message", b"", 422, "TICKERSTORM_NOTIFY_URL"),
    ):
        answer = client.request(method, f"/api/{path}", content=body, headers={"Content-Type": "application/json"})
        assert answer.status_code == status, (path, answer.text)
        assert words in answer.json()["detail"]
    assert choices(client) == before


def test_every_route_that_writes_is_shut_by_read_only(open_market):
    with service(open_market().settings, read_only=True) as client:
        before, paths = choices(client), client.get("/openapi.json").json()["paths"]
        others = {(method.upper(), path) for path in paths for method in paths[path] if method != "get"}
        assert others - {write[:2] for write in WRITES} == {("POST", "/api/score"), ("POST", "/api/rule-trials")}
        assert statuses_of_writes(client) == {403}
        assert choices(client) == before
        assert client.post("/api/rule-trials", json=ANALYST).status_code == 200


def test_writing_needs_the_token_and_is_refused_to_the_pages_of_other_sites(client, monkeypatch):
    before = choices(client)
    for headers in ({"Origin": "https://other.example"}, {"Sec-Fetch-Site": "same-site"}, {"Host": "rebound.example"}):
        assert statuses_of_writes(client, headers) == {403}
    with monkeypatch.context() as patch:
        patch.setenv("TICKERSTORM_SERVE_TOKEN", "sesame")
        assert statuses_of_writes(client, {"Authorization": "Bearer wrong"}) == {401}
    assert choices(client) == before


def test_a_test_message_reaches_the_phone_and_no_answer_shows_its_address(client, monkeypatch):
    with PhoneServer() as phone:
        monkeypatch.setenv("TICKERSTORM_NOTIFY_URL", phone.address)
        assert client.post("/api/test-message").json() == [{"receiver": "ntfy", "problem": None}]
        assert len(phone.messages) == 1
    failed = client.post("/api/test-message")
    assert failed.json()[0]["problem"]
    assert SECRET not in failed.text
