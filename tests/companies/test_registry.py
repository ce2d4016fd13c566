import csv

import exchange_calendars
import pytest

from tickerstorm.errors import TickerstormError


@pytest.mark.parametrize(
    ("ticker", "company"),
    [
        ("FB", "META"),
        ("BUD", "ABI.BR"),
        ("BRK-A", "BRK.B"),
        ("GOOGL", "GOOG"),
        ("RDS-B", "SHELL.AS"),
        ("ASML", "ASML.AS"),
        ("STM", "STMPA.PA"),
        ("SAP.DE", "SAP"),
        ("baba", "BABA"),
        ("SPY", None),
    ],
)
def test_share_classes_second_listings_and_former_tickers_have_one_id(registry, ticker, company):
    assert registry.by_ticker(ticker) == company


@pytest.mark.parametrize(
    ("entry", "company"),
    [
        ("aapl", "AAPL"),
        ("$FB", "META"),
        ("Umicore", "UMI.BR"),
        ("UMI", "UMI.BR"),
        ("umi.br", "UMI.BR"),
        ("EBR:UCB", "UCB.BR"),
        ("NYSE: UCB", "UCB"),
        ("Apple Inc.", "AAPL"),
        ("loreal", "OR.PA"),
        ("Neuhaus", "COMB.BR"),
        ("BA", "BA"),
    ],
)
def test_an_entry_resolves_by_ticker_or_name(registry, entry, company):
    assert registry.resolve(entry).id == company


def test_an_ambiguous_entry_offers_a_spelling_for_each_side(registry):
    with pytest.raises(TickerstormError, match=r"UCB\.BR \(UCB\) or NYSE:UCB \(United Community"):
        registry.resolve("UCB")


def test_an_unknown_entry_comes_with_suggestions(registry):
    with pytest.raises(TickerstormError, match=r"Did you mean UMI\.BR \(Umicore\)"):
        registry.resolve("Umicor")


def test_search_finds_products_and_misspelt_names(registry):
    assert [registry.search(query)[0].id for query in ("retina", "Microsfot", "$googl")] == ["AAPL", "MSFT", "GOOG"]
    assert registry.search("") == []


def test_an_unknown_id_is_its_own_name(registry):
    assert (registry.name("AAPL"), registry.name("NOPE.XX"), registry.get("NOPE.XX")) == ("Apple", "NOPE.XX", None)


def test_every_exchange_has_a_calendar(registry):
    assert {company.exchange for company in registry} <= set(exchange_calendars.get_calendar_names())


def test_every_id_leads_back_to_its_company(registry):
    assert [company.id for company in registry if registry.by_ticker(company.id) != company.id] == []


def test_every_stock_of_the_market_data_is_there(registry, public_data):
    with (public_data / "market/prices.csv").open() as prices:
        assert {row["Ticker"] for row in csv.DictReader(prices) if not registry.by_ticker(row["Ticker"])} == set()
