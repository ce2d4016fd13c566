import random

from tests.topics.conftest import ALWAYS, announced, day, many, post
from tickerstorm.pipeline.steps import Steps
from tickerstorm.queries import events as event_queries
from tickerstorm.records import Batch
from tickerstorm.settings import Settings

RECALL = "$F recalls pickup trucks"


def events(market, company=None, period=ALWAYS):
    return event_queries.events(market.store, market.settings, company, *period)


def test_a_dropped_post_has_its_event_too(steps):
    scored = steps.score(post("Zorblat Holdings declares $0.25 quarterly dividend"))
    assert (scored.dropped, scored.event) == ("no-company", "dividend")


def test_an_event_is_found_at_the_end_of_a_long_post(steps):
    assert steps.score(post("and so on " * 2500 + RECALL)).event == "recall"


def test_topics_and_events_can_each_be_switched_off():
    one = post(RECALL)
    for settings in (Settings(model="words", events=False), Settings(model="words", topics=False)):
        (entry,) = Steps(settings).process(Batch([one])).posts[0].entries.values()
        assert (entry.row.event == "recall", "trucks" in entry.terms) == (settings.events, settings.topics)


def test_many_posts_across_midnight_make_one_event_that_is_announced_once(talk, open_market, store_url):
    posts = (
        many(2, RECALL, hour=22.4) + many(30, RECALL, hour=23) + many(30, RECALL, hour=24) + many(3, RECALL, hour=40)
    )
    market = talk(posts + posts, open_market(store_url), size=7)
    (event,) = events(market, "F")
    assert (event.event, event.mentions, event.first_seen) == ("recall", 65, posts[0].created_at)
    assert event.posts[0] == posts[0].id
    assert [message["id"] for message in announced(market)] == [event.id]
    assert events(market, period=day(1)) == [event]
    assert events(market, period=day(2)) == events(market, "AAPL") == []


def test_a_day_of_silence_ends_an_event(talk):
    market = talk(many(3, RECALL) + many(2, RECALL, hour=30), size=1)
    assert [event.mentions for event in events(market)] == [2, 3]
    assert len(announced(market)) == 2


def test_a_surge_amid_chatter_is_a_new_event(talk):
    chatter = [one for hour in range(0, 72, 6) for one in many(1, RECALL, hour)]
    market = talk(chatter + many(20, RECALL, hour=73) + many(40, RECALL, hour=74), size=4)
    assert [event.mentions for event in events(market)] == [60, 12]
    assert [message["id"] for message in announced(market)] == [event.id for event in events(market)][::-1]


def test_late_posts_move_the_start_of_an_event_without_announcing_it_again(talk):
    posts = [one for hour in range(20, 30) for one in many(2, RECALL, hour)]
    market = talk(random.Random(3).sample(posts, len(posts)), size=1)
    assert events(market) == events(talk(posts))
    assert len(announced(market)) == 1


def test_reported_figures_and_earnings_are_one_happening(talk, steps):
    posts = [post("$KO GAAP EPS of $0.46 beats by $0.03, revenue of $11B"), post("$KO reports Q2 earnings")]
    assert [steps.score(one).event for one in posts] == ["financials", "earnings"]
    assert [(event.event, event.mentions) for event in events(talk(posts))] == [("earnings", 2)]
