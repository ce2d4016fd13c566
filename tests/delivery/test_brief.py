import json
from datetime import timedelta

import pytest

from stand_ins.market import MONDAY, headline, post
from tests.support import eventually
from tickerstorm.choices import CurrentChoices, Desk, Mute
from tickerstorm.delivery import dispatch
from tickerstorm.delivery.schedule import BriefSchedule
from tickerstorm.settings import Settings


@pytest.fixture
def tuesday(open_market):
    """Brussels closed at 16:30 UTC on the Monday, and New York at 21:00."""
    market = open_market()
    umicore = {"company": "UMI.BR", "name": "Umicore"}
    market.feed(
        [
            headline("Umicore names a chief", 0, 16, **umicore),
            headline("Umicore wins an order", 1, 17, impact=0.4, **umicore),
            headline("Apple opens a shop", 1, 20),
            headline("Apple warns on profit", -2, 22, event="guidance", url="https://wire.example/1"),
            headline("Is Apple a buy?", 1, 23, impact=0.05, outlet="Tipster"),
            headline("Tesla recalls cars", -2, 20, company="TSLA", name="Tesla"),
            post(1, 30, id="7", network="x", text="words from X", impact=0.3),
            post(2, 30, ("TSLA",), text="$TSLA to the moon", impact=0.05),
        ]
    )
    desk = Desk(market.settings, market.store)
    desk.watch("Apple, Umicore, Tesla")
    desk.mute(Mute("outlet", "Tipster"))
    return market


def test_the_brief_has_the_news_since_each_exchanges_close_and_says_who_had_none(tuesday, cli):
    def brief(*flags):
        made = json.loads(cli("brief", "--json", "--store", tuesday.settings.store, *flags).stdout)
        return [story["text"] for story in made["stories"]], [one["company"] for one in made["no_news"]]

    assert brief() == (["Apple warns on profit", "Umicore wins an order", "words from X"], ["TSLA"])
    assert brief("--watch", "TSLA,MSFT", "--since", "1d") == (["Tesla recalls cars"], ["MSFT"])
    shown = cli("brief", "--store", tuesday.settings.store).stdout
    assert "▼ Apple (AAPL): negative, guidance" in shown and "No news: Tesla (TSLA)" in shown


def test_chatter_does_not_crowd_out_an_outlets_item(tuesday, cli):
    tuesday.feed([post(2, 29, ("TSLA",), impact=0.1) for _ in range(9)])
    tuesday.feed([headline("Is Tesla cheap?", 1, 29, impact=0.05, company="TSLA", name="Tesla")])
    made = json.loads(cli("brief", "--json", "--watch", "TSLA", "--store", tuesday.settings.store).stdout)
    assert [story["text"] for story in made["stories"]] == ["Is Tesla cheap?"]


def test_a_brief_that_is_sent_is_one_message_without_the_words_of_x(tuesday, cli, phone, hook):
    assert cli("brief", "--send", "--store", tuesday.settings.store).exit_code == 0
    for (sent,), field in ((phone.messages, "message"), (hook.messages, "content")):
        assert "Apple warns on profit" in sent[field] and sent[field].endswith("No news: TSLA")
        assert "https://x.com/i/status/7" in sent[field] and "words from X" not in json.dumps(sent)


def test_the_daily_brief_is_due_at_its_time_and_after_a_sleep_once_the_sources_have_caught_up(tuesday):
    now = [0.0]
    choices = CurrentChoices(Settings(brief_at="08:00 Europe/Brussels"), tuesday.store)
    schedule = BriefSchedule(tuesday.store, choices, 60, lambda: now[0])

    def due_after(hours, awake_s, last_day="2026-03-02"):
        for second in range(0, awake_s + 1, 10):
            now[0] = (MONDAY + timedelta(hours=hours, seconds=second)).timestamp()
            schedule.tick()
        return schedule.due_day(last_day)

    assert due_after(30.9, 300) is None
    assert due_after(30.9, 400) == "2026-03-03"
    assert due_after(46, 30) is None
    assert due_after(46, 70) == "2026-03-03" and due_after(46, 70, "2026-03-03") is None
    # New York has closed again by then.
    assert "Apple warns on profit" in schedule.message().body(4000)


def test_live_runs_send_the_days_brief_once_between_them(market, cli, phone, delivering, monkeypatch):
    monkeypatch.setattr(dispatch, "MIN_CATCH_UP_S", 0)
    assert cli("brief", "--daily", "00:00", "--store", market.settings.store).exit_code == 0
    phone.answers = [(503, {})]
    for _ in range(2):
        with delivering(market.store, feed_interval_s=1e-9), delivering(market.store, feed_interval_s=1e-9):
            eventually(lambda: phone.messages)
    assert [sent["title"].split(" since ")[0] for sent in phone.messages] == ["Brief: no stories"]
