"""Which items are one story, what each weighs, and which alert. Their readings are given, so no model is needed."""

import random

import pytest

from stand_ins.market import ALWAYS, headline, post
from tickerstorm.queries import events as event_queries
from tickerstorm.queries.rule_trial import times_fired
from tickerstorm.settings import AlertRule
from tickerstorm.signals import stories

SAME = {
    "other words": ("layoffs", "Apple to cut 17,000 jobs as losses deepen", "Apple will slash 17,000 posts"),
    "another language": ("guidance", "Apple lowers its outlook for 2027", "Apple verlaagt zijn vooruitzichten"),
    "a rounded sum": ("merger", "Apple to buy a chip maker for $43 billion", "Apple paie 39,5 milliards d'euros"),
    "a sum and a price": ("merger", "Apple gets a $5 billion bid", "Apple to be acquired at $62 a share"),
    "other figures of the results": ("earnings", "Apple's revenue falls to $90B", "Apple's profit slips to $20 bln"),
    "one broker": ("analyst", "BofA Cuts Apple to Neutral", "Apple downgraded by Bank of America"),
    "one partner": ("agreement", "Apple loses its deal with Qualcomm", "Qualcomm ends chip contract with Apple"),
}
DIFFERENT = {
    "another count": ("recall", "Apple recalls 120,000 phones over fires", "Apple recalls 45,000 phones over fires"),
    "another sum": ("agreement", "Apple loses $2 billion Navy contract", "Apple loses $700 million Army contract"),
    "another broker": ("analyst", "Goldman Sachs Cuts Apple to Neutral", "Morgan Stanley Cuts Apple to Neutral"),
    "another target": ("analyst", "Analyst cuts Apple's target to $200", "Analyst cuts Apple's target to $210"),
    "another name": ("trial", "Apple halts its late trial of Zorvatide", "Apple halts its late trial of Quilumab"),
    "nothing in common": ("legal", "Apple is sued over batteries", "Regulator fines Apple for its store's rules"),
}


@pytest.mark.parametrize("case", [*SAME, *DIFFERENT])
def test_one_happening_is_one_story_and_another_is_another(open_market, case):
    event, *texts = (SAME | DIFFERENT)[case]
    market = open_market()
    market.feed([headline(text, -2, 1 + n, impact=0.35, event=event) for n, text in enumerate(texts)])
    first, second = market.rows()
    assert (first.story == second.story) == (case in SAME)
    assert first.weight == 3_500_000 and (second.weight == first.weight) == (case in DIFFERENT)


def test_a_story_weighs_as_its_gravest_item_and_is_shown_by_it(open_market):
    market = open_market()
    first = headline("Apple reports its third quarter", 0, 1, impact=0.3, event="earnings", outlet="Wire")
    grave = headline("Apple cuts its forecast as sales collapse", -2, 1.1, event="guidance", outlet="Wire", id="grave")
    market.feed([first, grave, headline("Apple stock sinks 9%", -2, 1.2, event="move", id="move")])
    (story,) = stories.weightiest(market.rows(), 9)
    assert sum(row.weight for row in market.rows()[:2]) == 10_000_000
    assert (story.posts, story.shown.post_id, story.impact, story.event, story.sign) == (
        *(3, "grave", 1, "guidance", "negative"),
    )


@pytest.mark.parametrize("opinions", [1, 10, 60])
def test_one_decisive_headline_outweighs_the_opinions_before_it(open_market, opinions):
    market, rng = open_market(), random.Random(1)
    words = "cheap solid loved growing rich safe great strong proven steady bright mighty modern famous".split()  # noqa: SIM905
    texts = [f"Apple is {' '.join(rng.sample(words, 3))}" for _ in range(opinions)]
    market.feed([headline(text, 1.8, 3 * n / opinions, impact=0.05) for n, text in enumerate(texts)])
    assert opinions > 1 or (market["AAPL"].thin and 0 < market["AAPL"].score < 0.5)
    market.feed([headline("Apple warns on profit", -2.2, 3, event="guidance")])
    assert market["AAPL"].score < -0.4 and not market["AAPL"].thin and market["AAPL"].evidence >= 10


def test_a_happening_alerts_once_in_any_order_and_a_second_one_alerts_again(open_market, store_url):
    warning = [
        headline("Apple issues a profit warning", -2, 1, event="guidance"),
        headline("Apple slashes its outlook", -2, 1.2, event="earnings"),
        headline("Apple stock craters", -2, 1.4, event="move"),
        headline("Apple verlaagt zijn prognose", -2, 20, event="guidance"),
    ]
    for seed, url in enumerate([store_url, None, None]):
        market = open_market(url)
        market.feed(random.Random(seed).sample(warning, 4), size=1)
        assert len(market.alerts()) == 1
        market.feed([headline("Apple's chief executive resigns", -2, 6, event="personnel")])
        assert [alert.event for alert in market.alerts()[1:]] == ["personnel"]


def test_one_set_of_results_alerts_once_though_outlets_disagree_and_a_cut_forecast_alerts_again(open_market):
    for event, signs in (("earnings", ["positive"]), ("guidance", ["positive", "negative"])):
        market = open_market()
        market.feed([headline("Apple beats", 2, 1, event="earnings"), headline("Apple lets down", -2, 2, event=event)])
        assert [alert.sign for alert in market.alerts()] == signs


def test_the_crowd_that_follows_a_headline_brings_no_second_alert_unless_it_disagrees(open_market):
    calm = [post((-1) ** n * 0.5, n / 2) for n in range(2 * 72)]
    for mood, rules in ((-2, []), (2, ["unusual-sentiment"])):
        market = open_market()
        crowd = [post(mood, 72.2 + n / 200) for n in range(150)]
        market.feed([*calm, headline("Apple warns on profit", -2, 72.1, event="guidance"), *crowd])
        assert market["AAPL"].buzz > 6
        found = [alert.rule for alert in market.alerts()]
        assert found[0] == "breaking-news" and len(found) == 1 + len(rules)


@pytest.mark.parametrize(("mood", "impact", "alerts"), [(0, 0.1, 2), (-2, 0.1, 2), (-2, 0.9, 1)])
def test_a_crowds_previews_do_not_swallow_the_news_itself(open_market, mood, impact, alerts):
    market = open_market()
    calm = [post((-1) ** n * 0.5, n / 2) for n in range(2 * 72)]
    market.feed([*calm, *[post(mood, 72.2, event="earnings", impact=impact) for _ in range(90)]])
    market.feed([headline("Apple misses estimates", -2, 74, event="earnings")])
    assert len(market.alerts()) == alerts


def test_an_item_that_is_listed_days_late_by_two_outlets_alerts_once(open_market):
    market = open_market()
    for batch in ([headline("Apple warns", -2, 1), post(0, 99)], [post(0, 100)], [headline("Apple warns", -2, 1.5)]):
        market.feed(batch)
    assert len(market.alerts()) == 1


def test_a_rule_can_name_events_and_a_watchlist_is_more_eager(open_market):
    notes = AlertRule("notes", events=("analyst", "financing"))
    posts = [
        headline("Barclays keeps Apple at Hold", 0, 1, impact=0.05, event="analyst"),
        headline("Mizuho upgrades Apple", 2, 2, impact=0.35, event="analyst"),
        headline("Apple opens a store", 1, 3, impact=0.35, event="product"),
        post(2, 4, event="analyst", impact=1.0),
    ]
    market = open_market(alerts=(notes,))
    market.feed(posts)
    assert [alert.value for alert in market.alerts()] == [0.05, 0.35]
    eager = AlertRule("eager", above=0.5, above_if_watched=0.3)
    for watchlist, times in (((), 0), (("AAPL",), 2)):
        trial = times_fired(market.store, market.settings, [notes, eager], watchlist)
        assert trial.times == {"notes": 2, "eager": times}


def test_a_trial_counts_the_alerts_that_a_rule_on_a_figure_gives(open_market, store_url):
    rule, rng = AlertRule("high", "score", above=0.6, min_evidence=3, cooldown_s=3600), random.Random(2)
    market = open_market(store_url, alerts=(rule,), half_life_s=7200)
    market.feed([post(rng.gauss(0.6 * (-1) ** (n // 40), 1.5), n / 4) for n in range(400)])
    assert times_fired(market.store, market.settings, [rule], ()).times == {"high": len(market.alerts())}
    assert len(market.alerts()) > 2


def test_stories_and_weights_do_not_depend_on_the_order_of_arrival(open_market, store_url):
    rng, cases = random.Random(3), [*SAME.values(), *DIFFERENT.values()]
    posts = [
        headline(text, rng.choice([-2, 0, 2]), rng.uniform(0, 60), impact=rng.choice([0.05, 0.35, 1]), event=event)
        for event, *texts in cases * 3
        for text in texts
    ]
    in_order, shuffled = open_market(), open_market(store_url)
    in_order.feed(posts)
    shuffled.feed(rng.sample(posts, len(posts)), size=3)
    assert shuffled.rows() == in_order.rows() and shuffled.figures() == in_order.figures()


def test_posts_of_next_to_no_words_are_weighed_as_copies_and_make_no_great_story(open_market):
    market = open_market()
    bare = [post(0.5, n / 100, text="$AAPL :)", impact=0.05, is_bare=True) for n in range(50)]
    market.feed([*bare, post(1, 1, id="news", impact=0.35)])
    found = stories.weightiest(market.rows(), 3)
    assert [(story.first.post_id == "news", story.posts) for story in found] == [(True, 1), (False, 1), (False, 1)]
    assert market.bars("day")[0].weight < 7


def test_an_event_is_dated_by_its_news_and_not_by_its_previews(open_market):
    market = open_market()
    previews = [headline(f"Apple preview {n}", 0, 12 * n, impact=0.08, event="earnings") for n in range(6)]
    market.feed(
        [*previews, headline("Apple beats estimates", 2, 64, event="earnings", url="https://a.example/")], size=1
    )
    newest = event_queries.events(market.store, market.settings, "AAPL", *ALWAYS)[0]
    assert (newest.first_seen.day, newest.first_seen.hour) == (4, 16)
    assert (newest.sign, newest.impact, newest.url) == ("positive", 1, "https://a.example/")
    assert newest.id.encode() in market.store.newest("events", 1)[0][1]
