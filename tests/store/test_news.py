"""The news list and the search, on both stores."""

import json
import random

import pytest

from stand_ins.market import ALWAYS, post
from tickerstorm import TickerstormError
from tickerstorm.choices import Desk, Mute
from tickerstorm.index import segments
from tickerstorm.index.reading import records_of
from tickerstorm.queries import news as news_queries
from tickerstorm.queries import posts
from tickerstorm.queries.news import NewsQuery, first_stories, news
from tickerstorm.queries.stories import weightiest
from tickerstorm.state.records import Span

COMPANIES = "AAPL", "BA", "KO", "MSFT", "UMI.BR"
WARNING = "Boeing warns on profit\nThe planemaker’s outlook is cut."


@pytest.fixture
def market(open_market, store_url):
    market, warning = open_market(store_url), {"text": WARNING, "event": "guidance", "impact": 0.9, "network": "news"}
    market.feed(
        [
            post(-2, 1, ["BA"], author="Reuters", url="https://example.com/ba", **warning),
            post(-2, 2, ["BA"], author="CNBC", **warning),
            post(1, 3, ["AAPL"], text="Apple's résultats beat, says @tim_cook", event="financials", impact=0.4),
            post(1, 4, ["KO"], text="I like the profit of $KO, a marketplace star", author="Ann", impact=0.05),
            post(1, 5, ["KO"], text="Buy a can today", kind="advert", impact=0.0),
        ]
    )
    return market


def listed(market, **wanted):
    return [story.company for story in news(market.store, NewsQuery(**wanted)).stories]


def test_the_news_is_sorted_and_filtered(market):
    assert listed(market) == ["KO", "AAPL", "BA"]
    assert listed(market, sort="impact") == ["BA", "AAPL", "KO"]
    assert listed(market, companies=("KO", "BA")) == ["KO", "BA"]
    assert listed(market, events=("earnings", "recall")) == listed(market, events=("financials",)) == ["AAPL"]
    assert listed(market, sign="negative") == listed(market, source="news") == ["BA"]
    assert listed(market, min_impact=0.4) == ["AAPL", "BA"]
    (story,) = news(market.store, NewsQuery(companies=("BA",))).stories
    assert (story.name, story.headline, story.url) == ("Boeing", "Boeing warns on profit", "https://example.com/ba")
    assert (story.posts, story.outlets, story.event, story.impact) == (2, ("Reuters", "CNBC"), "guidance", 0.9)


def test_a_search_knows_names_phrases_apostrophes_accents_and_endings(market):
    expected = {
        "PROFIT": ["KO", "BA"],
        "profit warn": ["BA"],
        '"warns on profit"': ["BA"],
        "“the profit”": ["KO"],
        '"profit warns"': [],
        '"warn"': [],
        '"warns': ["BA"],
        "planemaker's": ["BA"],
        "Apple’s resultats": ["AAPL"],
        "@ann": ["KO"],
        "@Tim_Cook": ["AAPL"],
        "@tim": [],
        "@profit": [],
        "$ko": ["KO"],
        "reuters": ["BA"],
        "marketpl": ["KO"],
        "marketplan": [],
        "rofit": [],
        "🚀": [],
        "(.*": [],
    }
    assert {typed: listed(market, search=typed) for typed in expected} == expected
    for typed, companies in {**expected, "can": ["KO"]}.items():
        page = posts.find(market.store, market.settings, "KO", *ALWAYS, posts.PostFilter(search=typed))
        assert len(page.posts) == page.total == companies.count("KO"), typed


def test_the_command_leaves_out_what_is_muted_now(market, cli):
    def ask(*words):
        return cli("news", *words, "--store", market.settings.store)

    assert "negative  guidance  impact 0.90  Reuters, CNBC\n  Boeing warns on profit\n  https://" in ask().stdout
    (story,) = json.loads(ask("--json", "--watch", "Boeing,KO", "--min-impact", "0.5", "--event", "Guidance").stdout)
    assert (
        story.items() >= {"company": "BA", "text": WARNING, "impact": 0.9, "first_at": "2026-03-02T01:00:00Z"}.items()
    )
    assert "choose among" in ask("--event", "guidence").stderr and ask("--min-impact", "nan").exit_code == 2
    for mute in (Mute("outlet", "Reuters"), Mute("author", "ann"), Mute("phrase", "résultats beat")):
        Desk(market.settings, market.store).mute(mute)
    assert [(story["company"], story["outlets"]) for story in json.loads(ask("--json").stdout)] == [("BA", ["CNBC"])]


def six_weeks(seed):
    rng = random.Random(seed)
    return [
        post(1, hour, rng.sample(COMPANIES, 2), text=f"w{n % 3} t{n} d{hour // 60}", impact=n % 4 / 4)
        for hour in [rng.randrange(0, 42 * 24, 3) for _ in range(300)]
        for n in [rng.randrange(5)]
    ]


@pytest.mark.parametrize("sort", ["newest", "impact"])
def test_pages_give_every_story_once_and_in_order_whatever_order_posts_came_in(open_market, store_url, sort):
    in_order, shuffled, every = open_market(), open_market(store_url), six_weeks(1)
    in_order.feed(every)
    shuffled.feed(every, size=20)
    whole = first_stories(in_order.store, NewsQuery(sort=sort), None)
    own = [(name, one.id, one.posts) for name in COMPANIES for one in weightiest(in_order.store, name, *ALWAYS, 999)]
    assert sorted((story.company, story.id, story.posts) for story in whole) == sorted(own)
    order = [story.first_at if sort == "newest" else story.impact for story in whole]
    assert order == sorted(order, reverse=True) and max(story.posts for story in whole) > 1

    paged, cursor = [], None
    while cursor or not paged:
        page = news(shuffled.store, NewsQuery(sort=sort, limit=37, cursor=cursor))
        paged, cursor = paged + page.stories, page.next
        shuffled.feed([post(hour=2000, impact=1.0)])
    assert paged == whole


def test_a_large_story_is_counted_whole_and_told_by_its_outlet(open_market):
    market, same = open_market(), {"text": "The same words", "impact": 0.3}
    market.feed([post(1, n / 10, **same, **({"network": "news"} if n == 70 else {})) for n in range(100)])
    (story,) = news(market.store, NewsQuery()).stories
    assert (story.posts, story.authors, story.network) == (100, 100, "news")
    assert (story.last_at - story.first_at).seconds == 99 * 360


def test_a_page_ends_early_among_many_stories_that_do_not_match_and_the_next_goes_on(open_market, monkeypatch):
    monkeypatch.setattr(news_queries, "MAX_STORIES_PASSED_OVER", 5)
    market = open_market()
    market.feed([post(text="red fox"), *[post(hour=n, text=f"fox red {n}") for n in range(1, 30)]])
    page = news(market.store, query := NewsQuery(search='"red fox"', limit=2))
    assert not page.stories and page.next
    assert [story.text for story in first_stories(market.store, query, 2)] == ["red fox"]
    with pytest.raises(TickerstormError, match="first page"):
        news(market.store, NewsQuery(cursor=page.next, sort="impact"))


def test_the_index_is_merged_and_ages_out_with_its_rows(open_market, store_url, monkeypatch):
    monkeypatch.setattr(segments, "MERGED_EVERY", 8)
    market = open_market(store_url, max_rows=20)
    for hour in range(100):
        market.feed([post(hour=hour)])
    cells = market.store.pages([Span(segments.SERIES, owner) for owner in segments.OWNERS], 1000)
    assert sum(map(len, cells)) <= 12 and 20 <= len(records_of(market.store, "AAPL", *ALWAYS)) <= 28
    assert len(listed(market)) == len(market.rows()) == 20
