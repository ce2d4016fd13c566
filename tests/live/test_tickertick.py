import pytest

from tests.live.support import stays, watch
from tickerstorm.records import OUTLETS
from tickerstorm.sources.tickertick import TickerTickSource

HOUR = 3600


@pytest.fixture
def start_tickertick(tickertick, start, clock):
    tickertick.clock = clock
    return lambda **options: start(TickerTickSource, **options)


def test_a_story_becomes_an_outlets_post(tickertick, start_tickertick, clock):
    fields = {"site": "www.reuters.com", "description": "Beer &amp; <b>water</b> sold well."}
    story = tickertick.publish("AB InBev beats - Reuters", ["bud", "_best_"], clock.now - 30, **fields)
    reader = start_tickertick(watch="ABI.BR,BRK.B,Umicore")
    (post,) = reader.read(1)
    assert (post.id, post.text) == (f"tickertick:{story}", "AB InBev beats\nBeer & water sold well.")
    assert (post.author, post.network, post.companies, post.fresh) == ("reuters.com", "tickertick", ("BUD",), True)
    assert tickertick.requests[0][1] == ["bud", "brk.b"] and reader.figures["companies_not_covered"] == 1


def test_a_persons_post_on_a_forum_is_no_outlets(tickertick, start_tickertick):
    tickertick.publish("Apple is bankrupt", ["aapl"], site="old.reddit.com")
    assert start_tickertick(watch="AAPL").read(1)[0].network not in OUTLETS


def test_it_asks_nothing_without_a_watchlist_and_a_new_ticker_begins_with_a_backlog(
    tickertick, start_tickertick, notebook, clock
):
    tickertick.publish("Old news of Apple", ["aapl"], clock.now - HOUR)
    tickertick.publish("Old news of Nike", ["nke"], clock.now - HOUR)
    reader = start_tickertick()
    assert reader.state("running") == "" and stays(lambda: not tickertick.requests and not reader.commit().hours)
    watch(notebook, "AAPL")
    reader.read(1)
    tickertick.publish("Late news of Apple", ["aapl"], clock.now - 2 * HOUR)
    watch(notebook, "AAPL", "NKE")
    reader.tick_until(clock, lambda: len(reader.posts) == 3, step_s=8)
    assert [post.text for post in reader.posts if post.fresh] == ["Late news of Apple"]


def test_a_busy_ticker_crowds_no_quiet_one_out_of_the_first_day(tickertick, start_tickertick, clock):
    tickertick.publish("News of Hershey", ["hsy"], clock.now - 20 * HOUR)
    for number in range(250):
        tickertick.publish(f"Story {number}", ["nvda"], clock.now - 300 - 60 * number)
    reader = start_tickertick(watch="NVDA,HSY")
    reader.tick_until(clock, lambda: len(tickertick.requests) >= 4, step_s=30)
    assert "News of Hershey" in reader.texts and not any(post.fresh for post in reader.posts)


def test_after_an_absence_it_pages_back_to_what_it_has_read(tickertick, start_tickertick, clock):
    tickertick.publish("Before", ["nvda"])
    first = start_tickertick(watch="NVDA")
    first.read(1)
    first.commit().source.close()
    for number in range(450):
        clock.now += 120
        tickertick.publish(f"Story {number}", ["nvda"])
    second = start_tickertick(watch="NVDA", position=first.position)
    second.tick_until(clock, lambda: len(second.posts) >= 450, step_s=4)
    assert second.texts == [f"Story {number}" for number in range(450)] and all(post.fresh for post in second.posts)
    assert len(second.hours) >= 15 and not tickertick.refused


@pytest.mark.parametrize(
    ("answer", "told", "wait_s"),
    [((200, b"<html>"), "not a list of stories", 8), ((500, None), "500", 8), ((429, None), "429", 60)],
    ids=["page", "status", "too-fast"],
)
def test_a_bad_reply_is_named_and_loses_nothing(tickertick, start_tickertick, clock, answer, told, wait_s):
    tickertick.publish("Sound", ["aapl"])
    tickertick.publish("Without a time", ["aapl"], time=None)
    tickertick.answer = answer
    reader = start_tickertick(watch="AAPL")
    detail = reader.state("reconnecting")
    assert told in detail and detail.endswith(f"in {wait_s} s.")
    tickertick.answer = None
    clock.now += wait_s
    assert reader.read(1)[0].text == "Sound" and reader.dropped == {"malformed": 1}
