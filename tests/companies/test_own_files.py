import json

import pytest

from tickerstorm.companies import Linker, load_registry, load_watchlist
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings

OWN = """id,name,names,products,cashtags,about,remove
ZORB.BR,Zorblax,@zorb_hq|Anvil,Rocket Skates,ZRBX,explosives roadrunner,
AAPL,Apple Computer,,Pippin Console,,,Siri
"""
LIST = """Symbol;Name
AAPL;Apple Inc.
BOEI.BR;Boeing Company (The)
QUUX.BR;Quuxa Biosciences SA/NV
QUUX30.BR;QUUXA 3.5% BDS 2030
ZZZE;Zorblax Momentum ETF
"""


def saved(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return str(folder / name)


def linked(settings, text):
    return [link.company for link in Linker(settings).link(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("zorblax is great", ["ZORB.BR"]),
        ("thanks @zorb_hq", ["ZORB.BR"]),
        ("$ZRBX", ["ZORB.BR"]),
        ("my rocket skates", ["ZORB.BR"]),
        ("a Pippin console", ["AAPL"]),
        ("my iPhone", ["AAPL"]),
        ("I asked Siri", []),
    ],
)
def test_a_users_file_adds_companies_and_changes_shipped_ones(tmp_path, text, expected):
    assert linked(Settings(companies_file=saved(tmp_path, "own.csv", OWN)), text) == expected


def test_a_users_row_wins_a_name_and_a_second_listing_from_the_registry(tmp_path):
    settings = Settings(companies_file=saved(tmp_path, "own.csv", "id,name\nENB.TO,Enbridge\nPRYS,Prysmian"))
    assert linked(settings, "Enbridge, $ENB.TO and Prysmian") == ["ENB.TO", "PRYS"]
    assert linked(Settings(), "Enbridge, $ENB.TO and Prysmian") == ["ENB", "PRY.MI"]


def test_a_users_everyday_name_needs_the_words_of_its_description(tmp_path):
    settings = Settings(companies_file=saved(tmp_path, "own.csv", "id,name,about\nHMMR,Hammer,explosives detonators"))
    assert linked(settings, "Hammer ships faulty explosives") == ["HMMR"]
    assert linked(settings, "pass me the hammer") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name\nAcme\n", "no header that names id or symbol"),
        ("id,name\n,Acme\nnot a ticker!,Acme\n", "line 2: the id must be a ticker"),
        ("id,names\nACME,🚀\n", "line 2: .* needs Latin letters"),
        ('{"fields": 3}', "not one of the SEC's ticker lists"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, text, message):
    with pytest.raises(TickerstormError, match=message):
        load_registry(Settings(companies_file=saved(tmp_path, "own.csv", text)))


def test_an_import_keeps_own_rows_and_equals_using_the_list_directly(tmp_path, cli, registry):
    own, official = saved(tmp_path, "own.csv", OWN), saved(tmp_path, "list.csv", LIST)
    assert "2 new or extended" in cli("companies", "--import", official, "--companies", own).stderr
    assert "0 new or extended" in cli("companies", "--import", official, "--companies", own).stderr
    imported, direct = (load_registry(Settings(companies_file=path)) for path in (own, official))
    assert (len(direct), len(imported)) == (len(registry) + 1, len(registry) + 2)
    assert imported.get("QUUX.BR") == direct.get("QUUX.BR")
    assert (imported.by_ticker("BOEI.BR"), imported.name("AAPL")) == ("BA", "Apple Computer")
    assert linked(Settings(companies_file=own), "Quuxa Biosciences and @zorb_hq") == ["QUUX.BR", "ZORB.BR"]


@pytest.mark.parametrize(
    "name", ["company_tickers.json", "company_tickers_exchange.json", "sp500.csv", "euronext-brussels.csv"]
)
def test_the_official_lists_import_without_changing_ids_or_adding_funds(name, public_data, tmp_path, cli, registry):
    printed = cli("companies", "--import", public_data / "companies" / name).stdout
    settings = Settings(companies_file=saved(tmp_path, "own.csv", printed))
    assert len(load_registry(settings)) > len(registry) or name == "sp500.csv"
    assert linked(settings, "$SPY $GOOGL $BUD Microsoft, a popular option") == ["GOOG", "ABI.BR", "MSFT"]


def test_the_command_searches(cli):
    assert cli("companies", "neuhaus").stdout.startswith("COMB.BR  Bois Sauvage  XBRU")
    assert [c["id"] for c in json.loads(cli("companies", "UCB", "--json").stdout)][:2] == ["UCB.BR", "UCB"]
    assert cli("companies", "qqqqzzzz").exit_code == 1


@pytest.mark.parametrize(
    "text",
    [
        "AAPL\r\n\r\nUmicore  # batteries\r\nEBR:UCB",
        "\ufeffAAPL, Umicore; EBR:UCB\n",
        "My list\nTicker;Shares\nAAPL;10\nUmicore;5\nEBR:UCB;1\n",
    ],
)
def test_a_watchlist_file_gives_each_entry_as_typed(tmp_path, text):
    path = saved(tmp_path, "watch", text)
    for settings in (Settings(watch=(path,)), Settings(watch_file=path)):
        found = {entry: company.id for entry, company in load_watchlist(settings).items()}
        assert found == {"AAPL": "AAPL", "Umicore": "UMI.BR", "EBR:UCB": "UCB.BR"}


def test_a_watchlist_reports_all_its_bad_entries_at_once():
    assert load_watchlist(Settings()) == {}
    with pytest.raises(TickerstormError, match=r"'UCB' is ambiguous.*'Umicor'"):
        load_watchlist(Settings(watch=("AAPL", "UCB", "Umicor")))
    with pytest.raises(TickerstormError, match="Cannot read the watchlist"):
        load_watchlist(Settings(watch=("missing.txt",)))
