from datetime import UTC, datetime

import pytest

from stand_ins.feed_server import item, rss
from tests.live.support import stays
from tickerstorm.sources.halts import HaltsSource

WINTER = datetime(2026, 1, 29, 18, 25, 32, tzinfo=UTC)


@pytest.fixture
def start_halts(halts, start):
    return lambda **options: start(HaltsSource, **options)


@pytest.mark.parametrize("at", [WINTER, WINTER.replace(month=7)], ids=["winter", "summer"])
def test_a_halt_is_a_notice_with_its_reason_in_words(halts, start_halts, at):
    halts.halt("GERN", "T1", at.timestamp(), "Geron Corporation")
    (post,) = start_halts().read(1)
    assert post.text == "Trading in Geron Corporation (GERN) is halted: news is pending (code T1)"
    assert (post.created_at, post.companies, post.event, post.is_notice) == (at, ("GERN",), "halt", True)


def test_a_halt_for_news_is_decisive_and_a_pause_is_not(halts, start_halts):
    for symbol, code in (("A", "T1"), ("B", "T3"), ("C", "H10"), ("D", "LUDP"), ("E", "M"), ("F", "NEW")):
        halts.halt(symbol, code)
    assert [post.impact for post in start_halts().read(6)] == [1, 1, 1, 0.1, 0.1, 0.35]


def test_a_halt_is_told_once_though_its_code_changes_and_its_end_once(halts, start_halts, clock):
    halt = halts.halt("AAPL", "T1", WINTER.timestamp())
    clock.now = WINTER.timestamp() + 600
    reader = start_halts()
    reader.read(1)
    halts.resume(halt, clock.now + 3600, "T3")
    reader.tick_until(clock, lambda: halts.requests >= 4)
    began, ended = reader.read(2)
    assert ended.event == "resumption"
    assert ended.text == "Trading in AAPL Common Stock (AAPL) resumes at 14:35 New York time on 2026-01-29"
    assert (began.fresh, ended.fresh, ended.impact) == (False, True, 0.35) and ended.created_at.timestamp() <= clock.now


def test_the_feed_is_asked_once_a_minute_at_most(halts, start_halts, clock):
    start_halts(feed_interval_s=1).state("running")
    clock.now += 59
    assert stays(lambda: halts.requests) == 1


def test_a_wrong_entry_is_counted_once_and_stops_no_other(halts, start_halts, clock):
    halts.halt("AAPL")
    halts.halt("KO")["HaltTime"] = "soon"
    halts.halt("PEP")["HaltTime"] = "09:31:00                      .123"
    reader = start_halts()
    reader.tick_until(clock, lambda: halts.requests >= 3 and reader.dropped)
    assert reader.posts[0].companies == ("AAPL",) and reader.dropped == {"malformed": 1}


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((200, b"<html>Busy</html>"), "not RSS"),
        ((200, rss("News", [item("Nike")])), "not one of halts"),
        ((503, None), "503"),
    ],
    ids=["page", "news", "status"],
)
def test_a_bad_reply_is_named_and_loses_nothing(halts, start_halts, clock, answer, told):
    halts.halt("AAPL")
    halts.answer = answer
    reader = start_halts()
    assert told in reader.state("reconnecting")
    halts.answer = None
    reader.tick_until(clock, lambda: reader.posts)
