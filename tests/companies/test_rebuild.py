import pytest

from tickerstorm.companies import legal_names, tickers, vectors
from tickerstorm.companies.company import DATA, Company, read_rows
from training.companies import registry as rebuild
from training.companies.listings import Listing, Merger


@pytest.fixture(autouse=True)
def _shipped_word_list(monkeypatch):
    monkeypatch.setattr(rebuild, "commonness", legal_names.in_word_list)


def test_a_rebuild_keeps_ids_through_a_renaming_a_delisting_and_a_reused_ticker():
    ids = {}
    first = [rebuild.Issuer("1", "ZORBLAX INC", "XNYS", ["ZOLD"]), rebuild.Issuer("2", "QUUXA CORP", "XNYS", ["QUUX"])]
    shipped = rebuild.build(first, [], ids, [])
    later = [rebuild.Issuer("1", "ZORBLAX INC", "XNYS", ["ZNEW"]), rebuild.Issuer("3", "Fnordia Ltd", "XNAS", ["QUUX"])]
    rebuilt = {company.id: company for company in rebuild.build(later, [], ids, shipped)}
    assert rebuilt["ZOLD"].cashtags == ("ZNEW", "ZOLD")
    assert (rebuilt["QUUX"].name, rebuilt["QUUX"].cashtags) == ("Quuxa", ())
    assert (rebuilt["QUUX.3"].name, rebuilt["QUUX.3"].cashtags) == ("Fnordia", ("QUUX",))


def test_every_id_that_was_ever_given_is_shipped(registry):
    assert [company for _, company in read_rows(rebuild.HERE / "ids.tsv") if not registry.get(company)] == []


def test_every_shipped_vector_has_words():
    assert [row[0] for row in read_rows(DATA / "vectors.tsv") if not vectors.vector(row[0])] == []


def test_a_second_listing_joins_its_company_and_a_namesake_abroad_does_not():
    merger = Merger([Company("ZORB", "Zorblax", cashtags=("ZORB",)), Company("QX", "Quuxa", cashtags=("QX",))])
    for ticker, name in [
        ("ZORB.TO", "Zorblax"),
        ("ALQUX.PA", "Quuxa"),
        ("FNO.B.ST", "Fnord"),
        ("FNO.A.ST", "Fnord"),
        ("FNOXY.ST", "Fnord"),
    ]:
        merger.add(Listing(ticker, name, (), tickers.exchange_of(ticker), "", is_foreign=False))
    assert {company.id: company.cashtags for company in merger.companies.values()} == {
        "ZORB": ("ZORB", "ZORB.TO"),
        "QX": ("QX",),
        "ALQUX.PA": ("ALQUX.PA",),
        "FNO.B.ST": ("FNO.B.ST", "FNO.A.ST"),
    }
