import pytest

from tickerstorm.companies import Linker, load_registry, load_watchlist
from tickerstorm.companies.loading import OPTIONAL, shipped_rows
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings

BOTH = Settings(funds=True, coins=True)


@pytest.fixture(scope="module")
def with_both():
    return Linker(BOTH)


def unknown_cashtags(linker, text):
    linker.link(text, unknown=(tags := set()))
    return tags


def found(linker, text):
    return " ".join(link.company for link in linker.link(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$SPY $qqq and $AAPL", "SPY QQQ AAPL"),
        ("SPY puts for Friday", "SPY"),
        ("he was a Russian spy, a SPY I tell you", ""),
        ("The S&P 500 closes at a record", "SPX"),
        ("$BTC $ETH.X $DOGE-USD $XRPUSD", "BTC ETH DOGE XRP"),
        ("Bitcoin slides, and Bitcoin Cash with it", "BTC BCH.X"),
        ("BTC looks bullish, buying the dip", "BTC"),
        ("DOGE fired another thousand federal workers", ""),
        ("$LINK $SUI pumping", "LINK.X SUI.X"),
        ("$SUI beats on earnings, raises its dividend", "SUI"),
        ("$SUI.X beats on earnings", "SUI.X"),
    ],
)
def test_funds_and_coins_are_linked_when_switched_on(with_both, text, expected):
    assert found(with_both, text) == expected


def test_each_setting_adds_only_its_own(linker):
    text = "$SPY $BTC Bitcoin"
    assert [found(each, text) for each in (linker, Linker(Settings(funds=True)), Linker(Settings(coins=True)))] == [
        "",
        "SPY",
        "BTC",
    ]
    assert unknown_cashtags(linker, text) == set()


@pytest.mark.parametrize(
    ("entry", "setting"), [("spy", "FUNDS"), ("AAPL QQQ", "FUNDS"), ("Bitcoin", "COINS"), ("BTC/USD", "COINS")]
)
def test_a_watchlist_that_names_one_says_how_to_switch_it_on(entry, setting):
    with pytest.raises(TickerstormError, match=f"TICKERSTORM_{setting}=true"):
        load_watchlist(Settings(watch=(entry,)))
    assert load_watchlist(Settings(watch=(entry,), funds=True, coins=True))


def test_a_ticker_that_a_coin_and_a_stock_share_is_ambiguous_in_a_watchlist():
    with pytest.raises(TickerstormError, match=r"SUI\.X \(Sui\) or NYSE:SUI"):
        load_registry(BOTH).resolve("SUI")


def test_no_fund_or_coin_takes_a_ticker_of_a_company(registry):
    tags = [tag for setting in OPTIONAL for row in shipped_rows(setting) for tag in row.cashtags]
    assert [tag for tag in tags if registry.by_ticker(tag)] == []


def test_a_new_listing_is_added_in_one_line(linker, tmp_path):
    (tmp_path / "mine.csv").write_text("id,name\nZRBX,Zorblax\n")
    mine = Linker(Settings(companies_file=str(tmp_path / "mine.csv")))
    assert (unknown_cashtags(linker, "$ZRBX"), unknown_cashtags(mine, "$ZRBX")) == ({"ZRBX"}, set())
    assert [found(mine, text) for text in ("$ZRBX", "Zorblax wins", "ZRBX calls")] == ["ZRBX"] * 3
