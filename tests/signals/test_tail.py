"""Between checkpoints a company's newest rows are in its tail, and nobody can tell the difference."""

from stand_ins.market import ALWAYS, post
from tickerstorm.commit.owner import CHECKPOINTS_AT_A_TIME
from tickerstorm.queries import topics
from tickerstorm.signals import sums, tail
from tickerstorm.state.records import Span


def commit(market, posts):
    market.owner.commit(market.admit(posts)[0])


def talk(number, first=0):
    posts = [post(n % 3 - 0.5, 0.1 + n / 1000, author=f"a{n % 7}") for n in range(first, first + number)]
    for n, one in enumerate(posts):
        one.entries["AAPL"].terms = "$AAPL", "recall", f"word{n}"
    return posts


def tail_of(market, company="AAPL"):
    return list(market.store.walk(Span(tail.SERIES, company)))


def stored_mentions(market):
    cells = market.store.scan(sums.DAYS.name, "AAPL", *ALWAYS)
    return sum(part.mentions for cell in cells for part in sums.DAYS.decode(cell.value).values())


def seen(market):
    return market.figures(), topics.topics(market.store, market.settings, "AAPL", *ALWAYS)


def test_a_reader_sees_the_same_before_and_after_a_checkpoint(open_market, store_url):
    market = open_market(store_url)
    for one in talk(10):
        commit(market, [one])
    before = seen(market)
    assert (stored_mentions(market), market.bars("day")[0].mentions, before[1][0].count) == (1, 10, 10)

    market.owner.checkpoint()
    assert (stored_mentions(market), tail_of(market), seen(market)) == (10, [], before)


def test_a_new_owner_goes_on_from_the_tail(open_market, store_url):
    posts, whole = talk(12), open_market()
    whole.feed(posts)
    # The late post changes the weights of rows that are in the tail.
    for some in (posts[:2], posts[3:9], posts[2:3], posts[9:]):
        commit(market := open_market(store_url), some)
    assert tail_of(market)
    market.owner.checkpoint()
    assert (tail_of(market), seen(market)) == ([], seen(whole))


def test_the_tail_of_a_writer_that_died_is_ended_without_a_new_post(open_market, store_url):
    died = open_market(store_url)
    commit(died, talk(1))
    commit(died, talk(5, first=1))
    update = died["AAPL"]
    market = open_market(store_url)
    market.tidy()
    assert (stored_mentions(market), tail_of(market), market["AAPL"]) == (6, [], update)


def test_a_checkpoint_in_the_middle_of_a_read_counts_nothing_twice(open_market, store_url, monkeypatch):
    market, reader = open_market(store_url), open_market(store_url)
    commit(market, talk(1))
    commit(market, talk(5, first=1))
    pages = reader.store.pages

    def overtaken(*arguments):
        found = pages(*arguments)
        market.owner.checkpoint()
        return found

    monkeypatch.setattr(reader.store, "pages", overtaken)
    assert reader.bars("hour")[0].mentions == 6


def test_a_tail_stays_short_and_within_one_hour(open_market):
    market = open_market()
    for first in range(0, 3 * tail.MAX_ROWS, 30):
        commit(market, talk(30, first))
        assert first + 30 - stored_mentions(market) < tail.MAX_ROWS
    assert tail_of(market)
    commit(market, [post(hour=1.5)])
    assert tail_of(market) == []


def test_a_busy_owner_ends_a_few_tails_at_a_time_and_an_idle_one_all(open_market):
    market, companies = open_market(), [f"C{n}" for n in range(3 * CHECKPOINTS_AT_A_TIME)]
    for hour in (0.1, 0.2):
        commit(market, [post(1, hour, [company]) for company in companies])
    left = []
    for _ in range(2):
        market.owner.refresh()
        left.append(sum(bool(tail_of(market, company)) for company in companies))
    assert left == [2 * CHECKPOINTS_AT_A_TIME, 0]
    assert {bar.mentions for bar in market.bars("hour", None)} == {2}
