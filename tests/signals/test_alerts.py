import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from stand_ins.market import post
from tests.signals.test_figures import steady
from tickerstorm.settings import AlertRule
from tickerstorm.signals.leeway import Leeway


def rule(**options):
    return (AlertRule("high", "score", **{"above": 1.0, "min_evidence": 1, "cooldown_s": 0, **options}),)


def swings(*scores):
    """One post every half hour: with a half-life of a minute, the score is each one's in turn."""
    return [post(score, n / 2) for n, score in enumerate(scores)]


def test_a_rule_fires_again_only_after_its_figure_has_come_well_back(open_market):
    market = open_market(alerts=rule(), half_life_s=60, prior_weight=0)
    market.feed(swings(0, 1.1, 0.9, 1.2, 0.5, 1.3), size=1)
    assert [alert.value for alert in market.alerts()] == [1.1, 1.3]


def test_a_rule_keeps_quiet_during_its_cooldown(open_market):
    market = open_market(alerts=rule(cooldown_s=7200), half_life_s=60, prior_weight=0)
    market.feed(swings(1.1, 0, 1.2, 0, 1.3), size=1)
    assert [alert.value for alert in market.alerts()] == [1.1, 1.3]


def test_a_rule_waits_for_its_evidence_which_a_flood_does_not_give(open_market):
    market = open_market(alerts=rule(min_evidence=5))
    market.feed([post(3, author="bot") for _ in range(100)] + [post(3) for _ in range(2)])
    assert market.alerts() == []
    market.feed([post(3)])
    assert len(market.alerts()) == 1


def test_a_rule_covers_its_own_companies_or_else_the_watchlist(open_market):
    own = AlertRule("own", "score", above=1, min_evidence=1, companies=("Microsoft",))
    market = open_market(alerts=(*rule(), own), watch=("$FB",), prior_weight=0)
    market.feed([post(2, companies=["AAPL", "MSFT", "META"])])
    assert {(alert.rule, alert.company) for alert in market.alerts()} == {("own", "MSFT"), ("high", "META")}


def test_the_default_rules_catch_a_shock_inside_a_long_batch_once_and_say_why(open_market):
    market, quiet = open_market(), steady(6)
    worst = post(-3.3, 72.99, id="a-worst")
    market.feed([*quiet, worst, *[post(-2, 72.99) for _ in range(99)]])
    (sentiment,) = market.alerts()
    assert (sentiment.figure, sentiment.sign, sentiment.at.day) == ("z", "negative", 5)
    assert sentiment.value == sentiment.z < sentiment.threshold < 0
    assert sentiment.posts[0] == "a-worst" and len(sentiment.posts) == 5
    assert "Apple" in sentiment.reason and "negative posts by" in sentiment.reason and sentiment.evidence > 8


def test_a_further_step_of_the_same_figure_is_another_alert(open_market):
    steps = [AlertRule(name, "score", above=above, min_evidence=1) for name, above in (("a", 1), ("b", 1), ("c", 2))]
    market = open_market(alerts=tuple(steps), half_life_s=60, prior_weight=0)
    market.feed(swings(1.5, 2.5))
    assert [alert.rule for alert in market.alerts()] == ["a", "c"]


def test_a_rule_on_a_figure_that_names_events_waits_for_one_of_them(open_market):
    market = open_market(alerts=rule(events=("recall",)), prior_weight=0)
    market.feed([post(2, 1, event="earnings"), post(2, 9, ["MSFT"], event="recall")])
    assert [(alert.company, alert.event) for alert in market.alerts()] == [("MSFT", "recall")]


def test_alerts_do_not_depend_on_how_posts_were_batched(open_market):
    posts = steady(3) + [post(-2, 72 + n / 50) for n in range(100)]
    whole, pieces = open_market(), open_market()
    whole.feed(posts)
    pieces.feed(posts, size=7)
    assert whole.alerts() == pieces.alerts() != []


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_that_spares_working_out_the_figures_changes_no_alert(open_market, seed, monkeypatch):
    rng = random.Random(seed)
    rules = [AlertRule("z", "z", 2, -2, cooldown_s=0), AlertRule("buzz", "buzz", 2.5, cooldown_s=0)][seed % 2 :]
    hours = [(hour, 50 if hour in (35, 47, 48) else 2, rng.choice([0, -0.7, 0.7])) for hour in range(50)]
    posts = [post(rng.gauss(mood, 0.7), hour + rng.random()) for hour, n, mood in hours for _ in range(n)]
    posts.sort(key=lambda one: one.row.time_ms)
    bounded, exact = open_market(alerts=tuple(rules)), open_market(alerts=tuple(rules))
    bounded.feed(posts, size=20)
    monkeypatch.setattr(Leeway, "allows", lambda *_: False)
    exact.feed(posts)
    assert bounded.alerts() == exact.alerts() != []


def test_redelivery_and_parallel_writers_fire_an_alert_once(open_market, store_url):
    posts = [post(2) for _ in range(20)]
    writers = [open_market(store_url, alerts=rule()) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda writer: writer.feed(posts, size=2), writers))
    assert len(writers[0].alerts()) == 1
