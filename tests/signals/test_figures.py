import pytest
from hypothesis import given
from hypothesis import strategies as st

from stand_ins.market import ALWAYS, MONDAY, post
from tickerstorm.scoring.combine import combine, score_parts
from tickerstorm.scoring.reach import follower_reach, retweet_reach
from tickerstorm.settings import Settings
from tickerstorm.signals.ranking import ranked, reader_now


def steady(days, per_hour=2, skip=()):
    """Every hour has the same number of posts, half of them at +0.5 and half at -0.5."""
    hours = [hour for hour in range(days * 24) if hour not in skip]
    return [post((-1) ** n * 0.5, hour + 0.99) for hour in hours for n in range(per_hour)]


def test_the_parts_of_the_example_combine_to_2_14():
    assert combine(0.8, -0.2, 0.6, Settings()) == 2.14


@given(st.floats(-1, 1), st.none() | st.integers(0, 10**12), st.none() | st.integers(0, 10**12))
def test_reach_never_makes_or_flips_an_opinion(sentiment, retweets, followers):
    sentiment = round(sentiment, 3)
    reaches = retweet_reach(retweets), follower_reach(followers, 300)
    score = score_parts(sentiment, *reaches, Settings())[2]
    assert (score > 0, score < 0) == (sentiment > 0, sentiment < 0)
    assert abs(score) <= 3.3


def test_a_typical_post_and_an_unknown_count_have_no_reach():
    assert follower_reach(300, 300) == follower_reach(None, 300) == retweet_reach(0) == retweet_reach(None) == 0
    assert follower_reach(3, 300) < 0 < follower_reach(30_000, 300) < follower_reach(10**9, 300) == 1


@pytest.mark.parametrize("half_life_s", [60, 1000, 3 * 3600, 86_400])
def test_a_post_one_half_life_older_weighs_half(open_market, half_life_s):
    market = open_market(half_life_s=half_life_s, prior_weight=0)
    market.feed([post(3, hour=0.95), post(0, hour=0.95 + half_life_s / 3600)])
    assert market["AAPL"].score == pytest.approx(1, abs=1e-3) and market["AAPL"].evidence == 1.5


def test_little_evidence_gives_a_small_score_and_the_change_is_from_the_score_as_it_stood(open_market):
    market = open_market(prior_weight=3, half_life_s=3600)
    market.feed([post(2, 0.5)])
    assert (market["AAPL"].score, market["AAPL"].evidence, market["AAPL"].thin) == (0.5, 1, True)
    market.feed([post(2, 50) for _ in range(9)])
    assert (market["AAPL"].score, market["AAPL"].change, market["AAPL"].thin) == (1.5, 1, False)


def test_two_busy_authors_are_thin_and_a_third_is_not(open_market):
    market = open_market()
    market.feed([post(2, n / 2, author=f"author {n % 2}") for n in range(10)])
    assert market["AAPL"].thin and market.bars("day")[0].weight > 3
    market.feed([post(2, 5)])
    assert not market["AAPL"].thin


def test_the_window_counts_labels_and_distinct_authors_and_change_is_since_its_start(open_market):
    market = open_market(half_life_s=10**9, spam_weights=False, prior_weight=0)
    market.feed([post(-1, 0), post(2, 10, author="a"), post(2, 11, author="a"), post(0, 12), post(-0.5, 12)])
    update = market["AAPL"]
    assert (update.positive, update.neutral, update.negative, update.authors, update.mentions) == (2, 1, 1, 3, 5)
    assert (update.score, update.change) == (0.5, 1.5)


def test_very_many_authors_are_estimated_closely_from_a_state_of_bounded_size(open_market):
    market = open_market()
    market.feed([post(3.3) for _ in range(12_000)], size=4000)
    assert market["AAPL"].authors == pytest.approx(12_000, rel=0.1)
    assert market["AAPL"].score == pytest.approx(3.3, abs=0.002)
    assert sum(len(cell.value) for cell in market.store.scan("authors", "AAPL", *ALWAYS)) <= 4096


def test_z_and_buzz_are_null_for_a_day_then_provisional_for_a_week(open_market):
    market, posts = open_market(), steady(8)
    market.feed(posts[: 2 * 23])
    assert (market["AAPL"].z, market["AAPL"].buzz) == (None, None)
    market.feed(posts[: 2 * 26])
    assert (market["AAPL"].z, market["AAPL"].buzz, market["AAPL"].provisional) == (0, pytest.approx(1, 0.02), True)
    market.feed(posts)
    assert not market["AAPL"].provisional


def test_a_burst_of_bad_news_shows_in_z_and_buzz(open_market):
    market = open_market()
    market.feed(steady(3) + [post(-2, 72.99) for _ in range(50)])
    assert market["AAPL"].z < -5
    assert market["AAPL"].buzz == pytest.approx(5, 0.02)


def test_buzz_is_against_the_same_time_of_day_and_week(open_market):
    def volume(hour):
        return 12 if 14 <= hour % 24 < 20 and hour // 24 % 7 < 5 else 1

    weekday, weekend = open_market(), open_market()
    history = [post(0, hour + 0.99) for hour in range(19 * 24) for _ in range(volume(hour))]
    weekday.feed([p for p in history if p.entries["AAPL"].row.time_ms < (MONDAY.timestamp() + 452 * 3600) * 1000])
    weekend.feed(history + [post(0, 19 * 24 + hour + 0.99) for hour in range(14, 20) for _ in range(12)])
    assert weekday["AAPL"].buzz == pytest.approx(1, abs=0.1)
    assert weekend["AAPL"].buzz > 6


def test_an_outage_is_not_silence(open_market):
    away = range(24, 120)
    outage, silence = open_market(), open_market()
    outage.feed(steady(5, skip=away) + steady(8)[2 * 168 :])
    silence.feed(steady(5, skip=away) + steady(8)[2 * 168 :] + [post(0, hour, ["MSFT"]) for hour in away])
    assert outage["AAPL"].buzz == pytest.approx(1, 0.02)
    assert silence["AAPL"].buzz > 3


@pytest.mark.parametrize("other", [{"model": "model-b"}, {"half_life_s": 600}])
def test_one_post_scored_in_another_way_leaves_the_baseline_and_the_alerts(open_market, store_url, other, caplog):
    open_market(store_url).feed(steady(3))
    open_market(store_url, **other).feed([post(0, 72.1)])
    market = open_market(store_url)
    assert "model-a" in caplog.text and None not in (market["AAPL"].z, market["AAPL"].buzz)
    market.feed([post(-2, 72.5) for _ in range(40)])
    assert [alert.rule for alert in market.alerts()] == ["unusual-sentiment"]


def test_a_larger_weight_of_sentiment_is_no_change_of_mood(open_market):
    first = open_market()
    first.feed([post(1 + (-1) ** n / 2, n / 4) for n in range(4 * 72)])
    tenfold = open_market(first.settings.store, sentiment_weight=20)
    tenfold.feed([post(10 + (-1) ** n * 5, 72 + n / 4) for n in range(24)])
    assert abs(tenfold["AAPL"].z) < 1 and tenfold.alerts() == []


def test_thin_and_stale_companies_never_lead(open_market):
    market = open_market()
    market.feed([post(3, 0, ["KO"]) for _ in range(9)] + [post(3, 40, ["MSFT"])] + [post(-1, 40) for _ in range(3)])
    board = ranked(market.store.latest(), reader_now(market.store.header()))
    assert [update.company for update in board] == ["AAPL", "MSFT", "KO"]
