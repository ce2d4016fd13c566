import pytest

from tickerstorm.companies import legal_names, vectors
from tickerstorm.companies.company import DATA, read_rows
from training.companies import registry as rebuild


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
