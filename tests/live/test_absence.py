"""A source that starts, sleeps, loses its store or has its clock set: what is fresh, and which hours are heard."""

import random
from contextlib import closing
from string import ascii_lowercase

import pytest

from stand_ins.feed_server import item
from stand_ins.market import Market
from tests.live.support import Clock, stays
from tests.support import eventually
from tickerstorm.commit.admission import admit
from tickerstorm.pipeline.steps import Steps
from tickerstorm.settings import Settings
from tickerstorm.sources.catalogue import is_busiest
from tickerstorm.sources.news import NewsSource
from tickerstorm.sources.x.backoff import Backoff

HOUR, DAY = 3600, 24 * 3600
MONDAY = 1_772_409_600


@pytest.fixture
def clock():
    return Clock(MONDAY + 8 * HOUR + 300)


def fill(news, feed, clock, count, every_s):
    """The feed lists its last `count` items."""
    last = clock.now // every_s * every_s
    news.items[feed] = [
        item(f"Item {at}", guid=f"{feed}{at}", at=at) for at in (last - n * every_s for n in range(count))
    ]


def hours_ago(reader, clock):
    return sorted(int(clock.now // HOUR) - hour for hour in reader.hours)


def freshness(reader):
    return {post.text: post.fresh for post in reader.posts}


def test_a_first_reading_is_backlog_and_whatever_appears_later_is_fresh(news, start_news, clock):
    for title, at in (("Old", clock.now - 300), ("Undated", ""), ("Just now", clock.now - 30)):
        news.publish(title, at=at)
    first = start_news()
    first.read(3)
    news.publish("Late", at=clock.now - 1200)
    news.publish("Dug up", at=clock.now - 30 * DAY)
    first.tick_until(clock, lambda: len(first.posts) == 5).commit().source.close()
    assert freshness(first) == {"Old": False, "Undated": False, "Just now": True, "Late": True, "Dug up": False}

    news.publish("While away", at=clock.now + HOUR)
    news.publish("Of a new feed", "other", at=clock.now + HOUR)
    clock.now += 10 * HOUR
    second = start_news(position=first.position)
    second.read(2)
    assert freshness(second) == {"While away": True, "Of a new feed": False}


def test_a_backlog_that_a_kill_cut_short_stays_backlog(news, start_news, clock):
    fill(news, "wire", clock, 3, HOUR)
    first = start_news()
    first.read(3)
    first.source.committed("1")
    first.source.close()
    assert [post.fresh for post in start_news(position="1").read(2)] == [False, False]


def test_the_hours_of_a_backlog_come_with_its_first_item(news, start_news, clock):
    fill(news, "slow", clock, 20, DAY)
    fill(news, "busy", clock, 21, HOUR / 2)
    news.items["busy"].append(item("Pinned", at=clock.now - 20 * DAY))
    source = start_news().source
    batch = eventually(lambda: source.poll(1, 0.1))
    assert [int(clock.now // HOUR) - hour for hour in reversed(batch.hours)] == list(range(11))


def test_a_slow_feed_does_not_vouch_for_a_busy_one_that_is_late_to_answer(news, start_news, clock):
    def start_and_read(position):
        fill(news, "slow", clock, 20, DAY)
        fill(news, "busy", clock, 21, HOUR / 2)
        return start_news(position=position)

    first = start_and_read(None)
    first.read(41)
    first.commit().source.close()
    clock.now += 3 * DAY
    news.answers["busy"] = lambda handler: handler.answer(503, None)
    second = start_and_read(first.position)
    second.until(lambda: len(second.posts) == 3 and second.figures["broken_feeds"])
    assert hours_ago(second, clock) == [0]
    del news.answers["busy"]
    clock.now += 60
    second.read(24)
    assert hours_ago(second, clock) == list(range(11))


@pytest.mark.parametrize(
    ("name", "sources", "vouches"),
    [
        ("news", "news,halts,edgar,tickertick", True),
        ("news", "auto", False),
        ("tickertick", "news,tickertick", False),
        ("halts", "halts", False),
        ("desk", "desk:Notes,news", True),
    ],
)
def test_only_the_busiest_source_vouches_for_past_hours(name, sources, vouches):
    assert is_busiest(name, Settings(source=sources)) == vouches


def test_a_laptop_that_sleeps_sees_a_usual_volume_and_no_alert(news, clock, tmp_path):
    """It is awake from 8 to 16, with three days off. Apple has two items an hour, of which the feed lists twenty."""
    market = Market(f"sqlite:///{tmp_path / 'store.db'}", "live", model="words", source="news", feeds=news.address())
    steps, letters, buzz = Steps(Settings(model="words")), random.Random(1), []
    news.items["wire"], published, position = [], MONDAY - 2 * HOUR, None
    for day in (0, 1, 2, 3, 7, 8):
        with closing(NewsSource(market.settings, market.store, clock)) as source:
            for hour in (8, 9, 12, 16):
                clock.now = MONDAY + day * DAY + hour * HOUR + 300
                while published + HOUR / 2 < clock.now:
                    published += HOUR / 2
                    names = ("".join(letters.choices(ascii_lowercase, k=7)).title() for _ in range(3))
                    title = f"Apple (NASDAQ: AAPL) opens stores in the towns of {', '.join(names)}"
                    credit = f"<source>Outlet {published % 7}</source><dc:language>en</dc:language>"
                    news.publish(title, at=published, extra=credit)
                del news.items["wire"][20:]
                if hour == 8:
                    source.start(position)
                newest = 0
                while newest < published:
                    if batch := source.poll(200, 0.1):
                        market.owner.commit(admit(market.access, f"{clock.now} {newest}", steps.process(batch))[0])
                        newest = max([newest, *(post.created_at.timestamp() for post in batch.posts)])
                        source.committed(position := batch.position or position)
                buzz += [market["AAPL"].buzz] * (day > 1)
    with market.store:
        assert all(0.8 <= value <= 1.25 for value in buzz), buzz
        assert [alert.rule for alert in market.alerts() if alert.rule != "breaking-news"] == []


def test_what_a_feed_still_lists_is_given_again_after_the_store_is_emptied(news, start_news, notebook, clock):
    news.publish("Listed", at=clock.now - 2 * HOUR)
    reader = start_news()
    reader.read(1)
    reader.commit().hours.clear()
    eventually(lambda: notebook.books.get("seen:news"))
    notebook.books.clear()
    first, again = reader.read(2)
    assert (again.id, again.fresh) == (first.id, False) and reader.hours


def test_polling_goes_on_when_the_clock_is_set_back(news, start_news, clock):
    news.publish("Before", at=clock.now)
    reader = start_news()
    reader.read(1)
    news.publish("After", at=clock.now + 60)
    clock.now -= 2 * HOUR
    assert stays(lambda: len(news.requests["wire"])) == 1
    clock.now += 61
    assert reader.read(2)[1].fresh


def test_a_clock_that_leaps_forward_for_a_moment_leaves_no_lasting_trace(news, start_news, notebook, clock):
    fill(news, "wire", clock, 3, HOUR)
    reader = start_news()
    reader.read(3)
    reader.commit()
    clock.now += 30 * DAY
    reader.until(lambda: max(reader.hours) == clock.now // HOUR)
    clock.now -= 30 * DAY
    news.publish("After", at=clock.now)
    reader.tick_until(clock, lambda: "After" in reader.texts)
    assert len(reader.posts) == 4 and reader.posts[-1].fresh
    assert sum(hour > clock.now // HOUR for hour in reader.hours) == 1


def test_a_wait_for_x_is_no_longer_for_a_clock_that_is_set_back():
    backoff = Backoff()
    backoff.failed("http", 10 * HOUR)
    assert (backoff.wait_s(8 * HOUR), backoff.wait_s(8 * HOUR + 5)) == (5, 0)
