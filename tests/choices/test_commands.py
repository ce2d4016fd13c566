import json

import pytest

from stand_ins.market import headline
from tickerstorm.choices import Desk, Mute


def listed(cli, command, *flags):
    return json.loads(cli(command, "--json", *flags).stdout)


def test_the_watchlist_takes_names_or_a_file_and_offers_an_unknown_one(cli, tmp_path):
    result = cli("watchlist", "add", "Berkshire Hathaway", "zorblax")
    assert result.exit_code == 0 and "'zorblax'" in result.stderr and "watchlist add-company" in result.stderr
    assert cli("watchlist", "add", "zorblax").exit_code == 1
    cli("watchlist", "add-company", "ZRBX", "Zorblax", "Labs")
    (positions := tmp_path / "positions.csv").write_text("Symbol,Quantity\nAAPL,3\nMSFT,1\n", encoding="utf-16")
    cli("watchlist", "add", positions)
    cli("watchlist", "remove", "microsoft")
    assert [one["name"] for one in listed(cli, "watchlist")] == ["Berkshire Hathaway", "Zorblax Labs", "Apple"]
    assert "Zorblax Labs" in cli("watchlist").stdout
    assert "Cannot read the watchlist" in cli("watchlist", "add", tmp_path / "missing.csv").stderr


def test_a_rule_is_tried_added_changed_switched_off_and_removed(cli, open_market, monkeypatch):
    market = open_market()
    monkeypatch.setenv("TICKERSTORM_STORE", market.settings.store)
    market.feed(
        [
            headline("Citi upgrades Apple", 1, 1, impact=0.35, event="analyst"),
            headline("UBS cuts Tesla to sell", -1, 2, impact=0.35, event="analyst", company="TSLA", name="Tesla"),
        ]
    )

    def brokers():
        rules = listed(cli, "rules")
        return [(one["on"], one["times_fired"]) for one in rules if one["rule"]["name"] == "brokers"]

    assert json.loads(cli("rules", "try", "--events", "analyst", "--json").stdout)[0]["times_fired"] == 2
    assert "any item of analyst" in cli("rules", "add", "brokers", "--events", "analyst").stdout
    assert brokers() == [(True, 2)]
    cli("rules", "change", "brokers", "--companies", "Tesla")
    cli("rules", "off", "brokers")
    assert cli("rules", "change", "brokers", "--events", "analist").exit_code == 1
    assert "`above` must be a number." in cli("rules", "change", "brokers", "--above", "lots").stderr
    assert brokers() == [(False, 1)]
    cli("rules", "remove", "brokers")
    assert brokers() == []


def test_a_mute_is_added_once_and_removed_in_any_spelling(cli):
    for words in (["Class", "action"], ["class-action"]):
        cli("mute", "add", "phrase", *words)
    assert listed(cli, "mute") == [{"kind": "phrase", "value": "class-action"}]
    assert "class-action" in cli("mute").stdout
    cli("mute", "remove", "phrase", "CLASS ACTION")
    assert listed(cli, "mute") == []


@pytest.mark.parametrize("mute", [Mute("outlet", "Tipster"), Mute("phrase", "going bust")], ids=["outlet", "phrase"])
def test_a_muted_item_is_stored_but_moves_nothing_and_sets_off_no_alert(open_market, mute):
    market = open_market()
    Desk(market.settings, market.store).mute(mute)
    market.feed([headline("Apple is going bust", -2, 1, outlet="Tipster")])
    assert (market["AAPL"].mentions, market["AAPL"].score, market.alerts()) == (1, 0, [])
    market.feed([headline("Apple warns on profit", -2, 2, outlet="Wire")])
    assert len(market.alerts()) == 1
