import pytest

from stand_ins.x_server import x_line
from tests.live.support import stays
from tests.support import eventually
from tickerstorm.settings import Settings
from tickerstorm.sources.x.budget import DAY_S, Bill, Budget


@pytest.fixture(autouse=True)
def _free_users(_own_settings, monkeypatch):
    """Keeps the sums simple. A test of what users cost gives their price."""
    monkeypatch.setenv("TICKERSTORM_X_PRICE_PER_USER_USD", "0")


def watched(x):
    return {rule["tag"].removeprefix("tickerstorm:") for rule in list(x.rules.values())}


@pytest.mark.parametrize(("daily_usd", "user_usd", "posts"), [(5, 0.01, 333), (5, 0, 1000), (0.145, 0, 29)])
def test_a_budget_buys_whole_posts_with_their_authors_and_rounding_costs_none(daily_usd, user_usd, posts):
    budget = Budget(Settings(x_daily_budget_usd=daily_usd, x_price_per_user_usd=user_usd), [])
    while not budget.spent(0):
        budget.charge(Bill(posts=1, users=1), [], 0)
    assert budget.spending.posts == posts


def test_the_authors_and_originals_that_come_with_a_post_are_paid_for(x, start_x):
    for number in range(10):
        line = x_line("RT $AAPL", referenced_tweets=[{"type": "retweeted", "id": str(number)}])
        line["includes"]["tweets"] = [{"id": str(number), "text": "$AAPL beats estimates"}]
        x.send(line)
    reader = start_x(watch="AAPL", x_daily_budget_usd=0.05, x_price_per_user_usd=0.01)
    reader.state("budget-spent")
    names = ("posts_today", "originals_today", "users_today", "cost_today_usd")
    assert [reader.figures.get(name) for name in names] == [2, 2, 2, 0.04]


def test_a_clock_that_steps_back_over_midnight_opens_no_fresh_budget():
    budget = Budget(Settings(x_daily_budget_usd=0.015), ["AAPL"])
    budget.charge(Bill(posts=1, users=1), ["AAPL"], 100 * DAY_S + 1)
    assert budget.spent(100 * DAY_S - 1)
    assert not budget.spent(101 * DAY_S)


def test_a_spent_budget_closes_the_stream_through_a_restart_until_midnight(x, start_x, clock):
    for number in range(30):
        x.post(f"$AAPL {number}")
    first = start_x(watch="AAPL", x_daily_budget_usd=0.05)
    assert "$0.05, is spent on 10 posts" in first.state("budget-spent")
    assert len(first.read(10)) == 10
    assert (first.figures["posts_today"], first.figures["cost_today_usd"]) == (10, 0.05)
    eventually(lambda: not x.connected)
    first.source.close()

    second = start_x(watch="AAPL", x_daily_budget_usd=0.05, position=first.position)
    second.state("budget-spent")
    assert stays(lambda: len(x.connects)) == 1
    clock.now = (clock.now // DAY_S + 1) * DAY_S
    eventually(lambda: len(x.connects) == 2)


def test_with_no_budget_there_is_no_connection(x, start_x):
    start_x(x_daily_budget_usd=0).state("budget-spent")
    assert not x.connects


def test_a_busy_company_is_paused_at_its_share_and_returns_the_next_day(x, start_x, clock):
    reader = start_x(x_daily_budget_usd=0.05)
    for number in range(5):
        x.post(f"$TSLA {number}")
    eventually(lambda: reader.figures.get("paused_companies") and watched(x) == {"AAPL"})
    for number in range(50):
        x.post(f"$TSLA more {number}")
    x.post("$AAPL at last")
    assert reader.read(6)[5].text == "$AAPL at last"
    assert reader.figures["posts_today"] == 6

    clock.now += DAY_S
    eventually(lambda: watched(x) == {"AAPL", "TSLA"})
    assert reader.figures["posts_today"] == 0
    assert len(x.connects) == 1


def test_a_pause_outlives_a_restart(x, start_x):
    x.post("$TSLA one")
    first = start_x(x_daily_budget_usd=0.01)
    first.read(1)
    first.source.close()
    x.rules.clear()
    start_x(x_daily_budget_usd=0.01).state("running")
    assert watched(x) == {"AAPL"}


def test_a_post_about_two_companies_costs_each_half(x, start_x):
    for _ in range(3):
        x.post("$AAPL and $TSLA")
    reader = start_x(x_daily_budget_usd=0.02)
    reader.read(3)
    assert (reader.figures["posts_today"], reader.figures["paused_companies"]) == (3, 0)


def test_a_post_that_names_no_company_is_paid_for_by_the_rule_that_brought_it(x, start_x):
    x.send(x_line("Look at this") | {"matching_rules": [{"id": "1", "tag": "tickerstorm:TSLA"}, {"id": "2"}]})
    start_x(x_daily_budget_usd=0.01).read(1)
    eventually(lambda: watched(x) == {"AAPL"})


def test_a_process_that_waited_for_the_connection_knows_what_the_other_spent(x, start_x, clock):
    first = start_x(watch="AAPL", x_daily_budget_usd=0.01)
    first.state("running")
    second = start_x(watch="AAPL", x_daily_budget_usd=0.01)
    assert "TooManyConnections" in second.state("reconnecting")
    x.post("$AAPL one")
    x.post("$AAPL two")
    first.state("budget-spent")
    first.source.close()
    clock.now += 60
    second.state("budget-spent")


def test_a_post_or_user_is_paid_for_once_a_day_also_across_a_restart(x, start_x, clock):
    def retweet(reader, count):
        line = x_line("RT $AAPL", author="9", referenced_tweets=[{"type": "retweeted", "id": "1"}])
        line["includes"]["tweets"] = [{"id": "1", "text": "$AAPL beats estimates"}]
        x.send(line)
        x.send(line)
        reader.read(count)
        return [reader.commit().figures[name] for name in ("posts_today", "originals_today", "users_today")]

    first = start_x()
    assert retweet(first, 2) == [1, 1, 1]
    first.source.close()
    second = start_x(position=first.position)
    assert retweet(second, 2) == [2, 1, 1]
    clock.now += DAY_S
    assert retweet(second, 4) == [1, 1, 1]
