import json
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from stand_ins.market import post
from tests.web.filled import RECALL
from tests.web.support import GLOOM, beat, service
from tickerstorm.settings import Settings
from tickerstorm.signals.rows import url_of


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


@pytest.mark.parametrize(
    "options",
    [{}, {"sort": "impact", "min_impact": 0.01}, {"until": "2026-02-02", "event": "recall"}, {"search": "soars"}],
    ids=["all", "weightiest", "event", "search"],
)
def test_the_news_is_that_of_the_command_page_after_page(filled, filled_settings, cli, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    answer = filled.get("/api/news", params={"limit": 3, **options})
    stories = answer.json()
    while "next" in answer.links:
        answer = filled.get(answer.links["next"]["url"])
        stories += answer.json()
    assert stories
    assert stories == json.loads(cli("news", "--json", "--store", filled_settings.store, *flags).stdout)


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


def test_topics_related_terms_events_and_stories_explain_a_move(filled):
    def found(path):
        return filled.get(f"/api/{path}until=2026-02-02").json()

    assert "brake" in " ".join(topic["term"] for topic in found("companies/F/topics?"))
    assert "truck" in " ".join(term["term"] for term in found("related?word=brakes&"))
    assert "recall" in [event["event"] for event in found("companies/F/events?")]
    assert "F" in [event["company"] for event in found("events?")]
    first, second = found("companies/Ford/stories?limit=2&")
    assert (first["text"], first["posts"], first["url"]) == (RECALL, 6, "https://x.com/i/status/0")
    assert found("companies/Ford/stories?limit=1&offset=1&") == [second]
    (alert,) = found("alerts?stories=true&")
    assert alert["leading_story"]["id"] == alert["story"] == first["id"]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("order=newest", 23),
        ("order=impact", 18),
        ("order=strongest&copies=true", 23),
        ("term=brake", 8),
        ("term=brake&copies=false", 3),
        ("sign=positive&source=x", 3),
        ("kind=consumer", 0),
        ("event=recall&order=newest", 6),
        ("search=%24F+ohio", 1),
    ],
)
def test_the_link_header_leads_through_all_of_the_posts_that_pass_a_filter(filled, query, count):
    ids, address = [], f"/api/companies/Ford/posts?limit=4&{query}"
    while address:
        answer = filled.get(address)
        ids += [one["id"] for one in answer.json()]
        address = answer.links.get("next", {}).get("url")
    assert len(ids) == len(set(ids)) == count


def test_figures_and_history_can_be_had_by_source(filled):
    sources = filled.get("/api/companies/F/sources").json()
    assert {one["source"]: one["mentions"] for one in sources} == {"x": 21, "bluesky": 1, "news": 1}
    assert [bar["mentions"] for bar in filled.get("/api/companies/F/history?source=news").json()] == [1]


@pytest.mark.parametrize("route", ["sparklines", "leading-stories"])
def test_a_list_of_companies_takes_any_name_that_the_commands_take(filled, route):
    found = filled.get(f"/api/{route}", params={"companies": "aapl,Ford,$FB"}).json()
    assert list(found) == ["AAPL", "F", "META"]
    assert all(found.values())


def test_a_mistake_gets_one_sentence(open_market):
    market = open_market()
    market.feed([post()])
    with service(market.settings) as client:
        for path, status, words in (
            ("/api/companies/Umicorr/posts", 404, "Umicore"),
            ("/api/companies/F/history?since=yesterday", 422, "2026-03-02"),
            ("/api/companies/F/history?interval=year", 422, "interval"),
            ("/api/alerts?limit=0", 422, "limit"),
            ("/api/sparklines?companies=" + "F," * 300, 413, "200"),
            ("/api/stream?companies=Umicorr", 404, "Umicore"),
            ("/api/sparklines?companies=F,Umicorr", 404, "Umicore"),
            ("/api/companies/F/posts?after=nowhere", 422, "first page"),
            ("/api/companies/F/posts?kind=gossip", 422, "market"),
            ("/api/nothing", 404, "/docs"),
        ):
            answer = client.get(path)
            assert answer.status_code == status
            assert words in answer.json()["detail"]


def test_an_empty_store_gives_empty_answers(store_url):
    with service(Settings(store=store_url)) as client:
        for path in ("news", "board", "alerts", "events", "related?word=brakes"):
            assert client.get(f"/api/{path}").json() == []
        for part in ("history", "posts", "stories", "sources", "topics", "events"):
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
    [("x", "1/../../logout", None), ("bluesky", "javascript:go()", None), ("news", "1", "javascript:go()")],
)
def test_only_what_is_well_formed_makes_a_link(network, post_id, url):
    assert url_of(SimpleNamespace(network=network, text_id=post_id, url=url)) is None
