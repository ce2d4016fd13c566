from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from tickerstorm.choices import CurrentChoices, Desk, Mute, Watched, rule_from
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import DEFAULT_ALERTS, AlertRule, Settings
from tickerstorm.store import open_store

UP = AlertRule("up", "score", above=1)


def test_an_unknown_name_is_reported_and_does_not_refuse_the_rest(desk):
    result = desk.watch("apple, Zorblax\nUmicore")
    assert [one.company for one in result.added] == ["AAPL", "UMI.BR"] == list(desk.choices().watchlist)
    assert [one.entry for one in result.unknown] == ["Zorblax"]


def test_a_brokers_file_can_take_the_place_of_the_list(desk):
    desk.watch("Apple")
    desk.watch(b"Symbol;Quantity\nMSFT;3\nBRK-B;1\n", replace=True)
    desk.watch("Zorblax", replace=True)
    assert desk.watched() == ("MSFT", "BRK.B")


def test_an_added_company_is_in_an_engines_registry_while_it_is_watched(desk, store):
    engine = CurrentChoices(Settings(), store)
    assert desk.add_company("zrbx", "Zorblax") == Watched("ZRBX", "Zorblax", False)
    assert engine.get().watchlist == ("ZRBX",) and engine.get().registry.resolve("zorblax").id == "ZRBX"
    desk.unwatch("Zorblax")
    assert engine.get().added == ()


def test_an_engine_without_funds_follows_one_that_was_watched(store):
    Desk(Settings(funds=True, coins=True), store).watch("SPY, Bitcoin")
    choices = CurrentChoices(Settings(), store).get()
    assert [choices.registry[id].id for id in choices.watchlist] == ["SPY", "BTC"]


def test_the_first_visit_asks_once(desk):
    assert not desk.overview().asked
    desk.skip_watchlist()
    assert desk.overview().asked


def test_a_default_rule_can_be_changed_switched_off_and_put_back(desk):
    def listed():
        return next(each for each in desk.overview().rules if each.rule.name == "unusual-volume")

    usual = listed().rule
    desk.change_rule("unusual-volume", {"above": "9", "companies": "Apple; $FB"})
    assert (listed().origin, listed().rule.above, listed().rule.companies) == ("changed", 9, ("AAPL", "META"))
    desk.switch_rule("unusual-volume", False)
    assert "unusual-volume" not in [rule.name for rule in desk.choices().rules]
    desk.switch_rule("unusual-volume", True)
    desk.remove_rule("unusual-volume")
    assert listed().rule == usual and desk.choices().rules == DEFAULT_ALERTS


WRONG = {
    "a name in use": lambda desk: desk.add_rule(UP),
    "no threshold": lambda desk: desk.change_rule("up", {"above": None}),
    "no number": lambda desk: desk.change_rule("up", {"below": "much"}),
    "no finite number": lambda desk: desk.change_rule("up", {"above": "nan"}),
    "no such field": lambda desk: desk.change_rule("up", {"abov": 1}),
    "no such company": lambda desk: desk.change_rule("up", {"above": 2, "companies": ["Zorblax"]}),
    "a name on two lines": lambda desk: desk.add_rule(rule_from({"name": "a\nb", "above": 0.5})),
    "no such rule": lambda desk: desk.switch_rule("down", False),
    "removing a default": lambda desk: desk.remove_rule("unusual-volume"),
    "one of two not watched": lambda desk: desk.unwatch("AAPL", "MSFT"),
    "no names": lambda desk: desk.watch(" , ", replace=True),
    "no ticker": lambda desk: desk.add_company("$?!", "Zorblax"),
    "another's ticker": lambda desk: desk.add_company("MSFT", "Zorblax"),
    "a mute with no word": lambda desk: desk.mute(Mute("phrase", " ... ")),
    "not muted": lambda desk: desk.unmute(Mute("author", "nobody")),
    "no time": lambda desk: desk.set_brief_time("25:00"),
    "no zone": lambda desk: desk.set_brief_time("08:00 Mars/Olympus"),
}


@pytest.mark.parametrize("wrong", WRONG)
def test_a_wrong_value_changes_nothing(desk, wrong):
    desk.watch("AAPL")
    desk.add_rule(UP)
    before = desk.overview()
    with pytest.raises(TickerstormError):
        WRONG[wrong](desk)
    assert desk.overview() == before


def test_changes_at_the_same_time_all_hold(store_url):
    def mute_ten(who):
        with open_store(Settings(store=store_url)) as store:
            for n in range(10):
                Desk(Settings(), store).mute(Mute("author", f"{who}-{n}"))

    with open_store(Settings(store=store_url)) as store, ThreadPoolExecutor(4) as pool:
        list(pool.map(mute_ten, "abcd"))
        assert len(Desk(Settings(), store).overview().mutes) == 40


def test_an_engines_settings_hold_and_a_reader_shows_them(desk, store):
    desk.watch("MSFT")
    desk.add_rule(AlertRule("up", "score", above=2))
    desk.add_rule(AlertRule("down", "score", below=-2))
    engine = CurrentChoices(Settings(watch=("Apple",), alerts=(UP,), brief_at="7:30 am"), store)
    engine.announce()

    assert engine.get() == desk.choices()
    assert (engine.get().watchlist, engine.get().brief_at) == (("AAPL", "MSFT"), "07:30")
    assert [(each.rule.name, each.origin) for each in desk.overview().rules] == [("up", "fixed"), ("down", "own")]
    assert engine.get().rules[0] == UP
    for change in (
        lambda: desk.unwatch("AAPL"),
        lambda: desk.switch_rule("up", False),
        lambda: desk.set_brief_time("9"),
    ):
        with pytest.raises(TickerstormError, match="always wins"):
            change()
    assert Desk(Settings(watch=("Umicore",)), store).watched() == ("UMI.BR",)


def test_an_engine_keeps_the_same_choices_until_they_change_and_while_the_store_is_away(redis_server):
    with open_store(Settings(store=redis_server.url)) as store:
        engine = CurrentChoices(Settings(), store)
        assert engine.get() is engine.get()
        Desk(Settings(), store).watch("AAPL")
        choices = engine.get()
        redis_server.stop()
        assert engine.get() is choices and choices.watchlist == ("AAPL",)
        redis_server.start()


@pytest.mark.parametrize("meanwhile", [(), ("MSFT",)])
def test_an_engine_gives_an_emptied_store_its_choices_back(redis_server, meanwhile):
    with open_store(Settings(store=redis_server.url)) as store, redis.from_url(redis_server.url) as client:
        desk, engine = Desk(Settings(), store), CurrentChoices(Settings(), store)
        desk.watch("AAPL")
        desk.add_rule(UP)
        desk.mute(Mute("outlet", "Zacks"))
        before = engine.get()
        client.flushall()
        for entry in meanwhile:
            desk.watch(entry)

        assert engine.get() == desk.choices()
        assert (engine.get().rules, engine.get().mutes) == (before.rules, before.mutes)
        desk.unwatch("AAPL")
        assert engine.get().watchlist == meanwhile
