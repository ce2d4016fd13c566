"""From a story, topic or event to its posts."""

import json
import random
from datetime import timedelta

import pytest

from stand_ins.market import ALWAYS, MONDAY
from stand_ins.market import post as made_post
from tests.topics.conftest import post, steps, talk  # noqa: F401
from tickerstorm import TickerstormError
from tickerstorm.queries import posts, topics
from tickerstorm.queries.events import events, events_within
from tickerstorm.queries.history import SPAN_MS, bars, by_source
from tickerstorm.queries.posts import PostFilter
from tickerstorm.queries.stories import stories_of
from tickerstorm.settings import AlertRule
from tickerstorm.signals import rows
from tickerstorm.times import DAY_MS, HOUR_MS, to_ms

RECALL = "$F recalls pickup trucks over terrible brakes"


@pytest.fixture
def market(talk, open_market, store_url):  # noqa: F811
    told = [post(RECALL, n / 100, id=f"r{n:02d}", network="bluesky") for n in range(25)]
    others = [
        post(
            "$F beats estimates, a great quarter",
            1,
            id="beat",
            author="Ann",
            network="news",
            url="https://example.com/a",
        ),
        post("$F and $GM had a brake audit", 2, id="audit", url="javascript:alert(1)"),
    ]
    return talk(told + others, open_market(store_url, alerts=(AlertRule("bad", "score", below=-0.1, min_evidence=2),)))


def found(market, order="newest", limit=7, **wanted):
    pages, after = [], None
    while not pages or after:
        page = posts.find(market.store, market.settings, "F", *ALWAYS, PostFilter(**wanted), order, after, limit)
        pages.append(page.posts)
        after = page.next
    return [one.id for page in pages for one in page]


def test_posts_are_filtered_searched_and_paged_to_the_end(market, monkeypatch):
    recalls = [f"r{n:02d}" for n in range(25)][::-1]
    story = market.rows("F")[0].story
    assert found(market) == ["audit", "beat", *recalls]
    assert sorted(found(market, "impact")) == sorted(found(market))
    assert found(market, story=story) == found(market, event="recall") == found(market, source="bluesky") == recalls
    assert found(market, term="Brakes") == ["audit", *recalls]
    assert found(market, term="$GM") == ["audit"]
    assert found(market, sign="positive") == found(market, search="GREAT ann") == ["beat"]
    assert found(market, kind="advert") == []
    monkeypatch.setattr(posts, "MAX_ROWS_READ", 4)
    assert found(market, search="pickup") == recalls
    with pytest.raises(TickerstormError, match="first page"):
        posts.find(market.store, market.settings, "F", *ALWAYS, PostFilter(), after="not a place")


def test_only_a_web_address_becomes_a_link(market):
    audit, beat = posts.find(market.store, market.settings, "F", *ALWAYS, PostFilter(), limit=2).posts
    assert (audit.url, beat.url) == (None, "https://example.com/a")


def test_stories_come_weightiest_first_and_an_alert_names_its_own(market, cli):
    def ask(*words):
        return cli(*words, "--store", market.settings.store).stdout

    def recall():
        (story,) = [one for one in json.loads(ask("stories", "Ford", "--json")) if one["network"] == "bluesky"]
        return story

    listed, first = json.loads(ask("stories", "F", "--json")), recall()
    assert len(listed) == 3 and listed[-1]["post_id"] == "audit"
    assert (first["text"], first["posts"], first["authors"]) == (RECALL, 25, 25)
    assert first["first_at"] == "2026-03-02T00:00:00Z" and first["sentiment"] < 0
    (alert,) = market.alerts()
    leading, fired = stories_of(market.store, [market["F"], alert])
    assert alert.story == first["id"] == fired.id and fired.posts < 25 and leading.post_id in ("r00", "beat")
    assert RECALL in ask("stories", "F") and RECALL in ask("alerts")
    market.feed([], deleted=["r00", "r24"])
    assert recall().items() >= {"post_id": "r01", "text": RECALL}.items()
    market.feed([], deleted=[f"r{n:02d}" for n in range(25)])
    assert recall()["text"] is None


def test_status_lists_the_cashtags_that_name_no_known_company(cli, store_url):
    lines = [{"text": f"${tag} is up", "id": str(n)} for n, tag in enumerate(["ZQXW", "ZQXW", "QQZZ", "AAPL"])]
    cli("replay", "-", "--model", "words", "--store", store_url, input="\n".join(map(json.dumps, lines)))
    assert json.loads(cli("status", "--json", "--store", store_url).stdout)["unknown_cashtags"] == {
        "ZQXW": 2,
        "QQZZ": 1,
    }
    assert "$ZQXW (2)" in cli("status", "--store", store_url).stdout


@pytest.mark.parametrize("by_story", [False, True])
def test_a_ranking_by_impact_stops_reading_where_no_older_post_could_enter_it(open_market, monkeypatch, by_story):
    market, rng = open_market(half_life_s=3 * 3600), random.Random(0)
    market.feed([made_post(rng.uniform(-3, 3), n, text=f"t{rng.randrange(40)}") for n in range(300)])
    stored, half_life_s = market.rows()[::-1], market.settings.half_life_s
    whole = rows.strongest(stored, 8, half_life_s, by_story)
    monkeypatch.setattr(rows, "_ROWS_AT_A_TIME", 10)
    unread = iter(stored)
    assert rows.strongest(unread, 8, half_life_s, by_story) == whole
    assert len(list(unread)) > 200


def test_an_event_of_the_demo_stays_marked_when_a_live_run_takes_the_store(open_market):
    demo = open_market(mode="demo")
    demo.feed([made_post(event="recall", network="demo")])
    live = open_market(demo.settings.store, mode="live", take_store=True)
    live.feed([made_post(companies=["MSFT"], event="recall")])
    found = events(live.store, live.settings, None, *ALWAYS)
    assert {event.company: event.mode for event in found} == {"AAPL": "demo", "MSFT": "live"}


def test_a_list_of_posts_says_how_many_match(market, monkeypatch):
    def first_page(order, **wanted):
        page = posts.find(market.store, market.settings, "F", *ALWAYS, PostFilter(**wanted), order, limit=2)
        return page.total, page.partial

    for order in ("newest", "impact", "weightiest"):
        counted = [first_page(order, **wanted)[0] for wanted in ({}, {"source": "bluesky"}, {"search": "brake"})]
        assert counted == [27, 25, 26]
    monkeypatch.setattr(posts, "MAX_ROWS_READ", 10)
    assert first_page("newest") == (27, False) and first_page("newest", source="bluesky") == (8, True)


def test_a_terms_count_is_that_of_the_posts_which_it_opens(talk):  # noqa: F811
    texts = [f"$BABA falls as China {verb}" for verb in ("slows", "devalues", "wobbles", "stumbles")]
    texts += ["$AAPL and $BABA both depend on China", "$AAPL follows $BABA down today", texts[0]]
    market = talk([post(text, n, id=str(n)) for n, text in enumerate(texts)])
    asked = market.store, market.settings

    (alibaba,) = [one for one in topics.related(*asked, "china", *ALWAYS) if one.company == "BABA"]
    first = topics.related_posts(*asked, "china", "$BABA", *ALWAYS, limit=3, company="AAPL")
    rest = topics.related_posts(*asked, "china", "BABA", *ALWAYS, after=first.next)
    assert alibaba.count == first.total == 5 and not first.partial
    assert [(one.id, one.company) for one in first.posts + rest.posts] == [("4", "AAPL")] + [
        (n, "BABA") for n in "3210"
    ]
    listed = topics.topics(*asked, "BABA", *ALWAYS)
    assert listed and all(len(topics.topic_posts(*asked, "BABA", t.term, *ALWAYS).posts) == t.count for t in listed)


@pytest.mark.parametrize("seed", range(4))
def test_clipped_bars_sources_and_posts_count_the_same_in_any_period(open_market, seed):
    market, rng = open_market(), random.Random(seed)
    fields = [{}, {"kind": "consumer"}, {"kind": "advert"}, {"network": "news"}]
    market.feed([made_post(rng.uniform(-2, 2), n / 2, **rng.choice(fields)) for n in range(150)])
    for _ in range(8):
        step_ms = rng.choice([1, HOUR_MS // 2, DAY_MS])
        period = sorted(to_ms(MONDAY) + rng.randrange(3 * DAY_MS) // step_ms * step_ms for _ in range(2))
        inside = [row for row in market.rows() if period[0] <= row.time_ms <= period[1]]
        for figures in (
            *[list(bars(market.store, "AAPL", interval, *period, clipped=True)) for interval in SPAN_MS],
            by_source(market.store, "AAPL", *period, clipped=True),
        ):
            assert sum(one.mentions for one in figures) == len(inside)
            assert sum(one.positive for one in figures) == sum(row.counts and row.score > 0 for row in inside)
        assert posts.find(market.store, market.settings, "AAPL", *period, PostFilter()).total == len(inside)


def test_an_event_that_began_before_a_period_has_its_peak_within_it(open_market):
    market = open_market()
    market.feed([made_post(hour=hour, event="earnings") for hour in (1, 20, 30, 40.2, 40.3, 40.4, 50)])
    (event,) = events_within(market.store, market.settings, "AAPL", to_ms(MONDAY) + DAY_MS, to_ms(MONDAY) + 2 * DAY_MS)
    assert (event.first_seen.day, event.mentions, event.mentions_within) == (2, 7, 4)
    assert event.peak_at == MONDAY + timedelta(hours=40.2)
