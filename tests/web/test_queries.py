import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.market import post
from tests.web.support import GLOOM, beat, service
from tickerstorm.settings import Settings
from tickerstorm.web.posts import post_url


def test_the_board_and_history_are_those_of_the_commands(open_market, store_url, cli):
    market = open_market(store_url)
    market.feed([post(n % 3 - 0.5, n / 4, [company]) for n in range(9) for company in ("AAPL", "UMI.BR", "F")[: n + 1]])
    with service(market.settings) as client:
        board = client.get("/api/board").json()
        assert len(board) == 3
        assert board == json.loads(cli("board", "--json", "--store", store_url).stdout)
        bars = client.get("/api/companies/Umicore/history").json()
        assert bars == json.loads(cli("history", "UMI.BR", "--json", "--store", store_url).stdout)
        table = client.get("/api/companies/UMI.BR/history", params={"format": "csv"}).text
        assert table == cli("history", "UMI.BR", "--csv", "--store", store_url).stdout
        lines = client.get("/api/sparklines", params={"companies": "UMI.BR"}).json()
        assert [score for _, score, _ in lines["UMI.BR"]] == [bar["score"] for bar in bars]


def test_a_watchlist_narrows_the_board(open_market):
    market = open_market()
    market.feed([post(companies=["AAPL", "F"])])
    with service(market.settings, watch=("Ford",)) as client:
        assert [update["company"] for update in client.get("/api/board").json()] == ["F"]
        assert len(client.get("/api/board", params={"all": "true"}).json()) == 2
        assert client.get("/api/setup").json()["watchlist"] == [{"company": "F", "name": "Ford"}]


def test_posts_come_strongest_first_and_lose_their_text_when_deleted(open_market, store_url):
    market = open_market(store_url)
    market.feed([post(0.5, id="mild", text="fine"), post(-2, id="grim", text="awful"), post(1, 0.1, id="gone")])
    market.feed([], deleted=["gone"])
    with service(market.settings) as client:

        def posts(**params):
            return [(one["id"], one["text"]) for one in client.get("/api/companies/AAPL/posts", params=params).json()]

        assert posts() == [("grim", "awful"), ("gone", None), ("mild", "fine")]
        assert posts(order="negative") == [("grim", "awful")]
        assert posts(order="newest", limit=1) == [("gone", None)]


def test_alerts_are_filtered_by_company(open_market, store_url):
    market = open_market(store_url, alerts=GLOOM)
    market.feed([post(-2, companies=["F", "AAPL"]) for _ in range(4)])
    with service(market.settings) as client:
        assert len(client.get("/api/alerts").json()) == 2
        assert [alert["company"] for alert in client.get("/api/alerts", params={"company": "Ford"}).json()] == ["F"]


def test_topics_related_terms_and_events_explain_a_move(cli, store_url):
    endings = ["today", "in Ohio", "this spring", "says the agency", "after complaints", "across Canada"]
    texts = [f"$F recalls trucks over faulty brakes {ending}" for ending in endings] + ["$AAPL ships a new phone"]
    lines = [json.dumps({"text": text, "author": f"a{n}", "lang": "en"}) for n, text in enumerate(texts)]
    assert cli("replay", "-", "--model", "words", "--store", store_url, input="\n".join(lines)).exit_code == 0
    with service(Settings(store=store_url)) as client:
        assert "brake" in " ".join(topic["term"] for topic in client.get("/api/companies/F/topics").json())
        assert "truck" in " ".join(term["term"] for term in client.get("/api/related?word=brakes").json())
        assert "recall" in [event["event"] for event in client.get("/api/companies/F/events").json()]
        assert "F" in [event["company"] for event in client.get("/api/events").json()]


def test_a_mistake_gets_one_sentence(open_market):
    with service(open_market().settings) as client:
        for path, status, words in (
            ("/api/companies/Umicorr/posts", 404, "Umicore"),
            ("/api/companies/F/history?since=yesterday", 422, "2026-03-02"),
            ("/api/companies/F/history?interval=year", 422, "interval"),
            ("/api/alerts?limit=0", 422, "limit"),
            ("/api/sparklines?companies=" + "F," * 300, 413, "200"),
            ("/api/stream?companies=Umicorr", 404, "Umicore"),
        ):
            answer = client.get(path)
            assert answer.status_code == status
            assert words in answer.json()["detail"]


def test_an_empty_store_gives_empty_answers(store_url):
    with service(Settings(store=store_url)) as client:
        for path in ("board", "alerts", "events", "related?word=brakes"):
            assert client.get(f"/api/{path}").json() == []
        for part in ("history", "posts", "topics", "events"):
            assert client.get(f"/api/companies/F/{part}?since=6h").json() == []


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_health_and_metrics_follow_the_source_and_the_store(open_market, redis_server):
    market = open_market(redis_server.url)
    market.feed([post(), post()])
    beat(market.store, lag_s=1.5)
    with service(market.settings) as client:
        assert metrics(client)["tickerstorm_posts_total", "scored"] == 2
        assert metrics(client)["tickerstorm_source_lag_seconds", "bluesky"] == 1.5
        beat(market.store, age_s=60)
        assert client.get("/healthz").json() == {"ok": True, "sources_ok": False}
        assert client.get("/api/status").json()["sources"][0]["state"] == "silent"

        redis_server.stop()
        assert client.get("/healthz").status_code == client.get("/api/board").status_code == 503
        assert metrics(client)["tickerstorm_store_up",] == 0
        redis_server.start()
        assert client.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    ("network", "post_id", "url"),
    [
        ("x", "123", "https://x.com/i/status/123"),
        ("bluesky", "at://did:plc:abc/app.bsky.feed.post/3k", "https://bsky.app/profile/did:plc:abc/post/3k"),
        ("x", "1/../../logout", None),
        ("bluesky", "javascript:alert(1)", None),
        ("plain", "123", None),
    ],
)
def test_only_a_well_formed_id_makes_a_link(network, post_id, url):
    assert post_url(network, post_id) == url
