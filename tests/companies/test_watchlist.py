import pytest

from tickerstorm.companies import Linker, load_registry
from tickerstorm.companies.watchlist import MAX_FILE_BYTES, resolve_file, resolve_typed
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings


def ids(resolved):
    return [company.id for company in resolved.companies.values()]


def test_an_unknown_entry_gets_suggestions_and_does_not_refuse_the_rest(registry):
    resolved = resolve_typed("Apple, Tesla, Inc.; Umicor\nUCB\nmsft nvda QQZZ", registry)
    assert ids(resolved) == ["AAPL", "TSLA", "MSFT", "NVDA"]
    assert [each.entry for each in resolved.unknown] == ["Umicor", "UCB", "QQZZ"]
    assert [[company.id for company in each.suggestions][:2] for each in resolved.unknown[1:2]] == [["UCB.BR", "UCB"]]
    assert resolved.unknown[0].suggestions[0].id == "UMI.BR"


def test_typed_text_is_never_taken_for_a_path(registry, tmp_path):
    (tmp_path / "list.txt").write_text("AAPL\n")
    resolved = resolve_typed(str(tmp_path / "list.txt"), registry)
    assert (ids(resolved), len(resolved.unknown)) == ([], 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'Positions as of today\n\n"Symbol","Description","Qty"\n"AAPL","APPLE INC","5"\n"AIR","AIRBUS SE","2"\n'
        '"OR","L\'ORÉAL","1"\n"Cash & Cash Investments","--","--"\n"Account Total","--","--"\n',
        "Product;Symbool/ISIN;Aantal\r\nAPPLE;US0378331005;5\r\nAIRBUS;NL0000235190;2\r\nL'ORÉAL;FR0000120321;1\r\n",
        "Nom\tQuantité\nApple\t5\nAirbus\t2\nL'Oréal\t1",
    ],
    ids=["tickers and names", "ISINs", "names"],
)
def test_a_brokers_file_gives_its_companies(registry, text, encoding):
    resolved = resolve_file(text.encode(encoding), registry)
    assert (ids(resolved), resolved.unknown) == (["AAPL", "AIR.PA", "OR.PA"], [])


def test_an_unknown_row_keeps_its_name_and_line(registry):
    (unknown,) = resolve_file(b"Symbol,Name\nAAPL,Apple\nZRBX,Zorblax\n", registry, "mine.csv").unknown
    assert (unknown.entry, unknown.name) == ("ZRBX", "Zorblax")
    assert unknown.message.startswith("mine.csv, line 3: No company is known as 'ZRBX'")


@pytest.mark.parametrize(("size", "message"), [(0, "is empty"), (MAX_FILE_BYTES + 1, "over 5 MB")])
def test_a_file_that_is_no_watchlist_is_refused_with_the_cause(registry, size, message):
    with pytest.raises(TickerstormError, match=message):
        resolve_file(b"A" * size, registry)


def test_a_company_is_added_without_a_file():
    added = (("zrbx", "Zorblax"),)
    assert load_registry(Settings(), added).resolve("Zorblax").id == "ZRBX"
    assert [link.company for link in Linker(Settings(), added).link("Zorblax beats $AAPL")] == ["ZRBX", "AAPL"]
    with pytest.raises(TickerstormError, match="must be a ticker"):
        load_registry(Settings(), (("not a ticker!", "Zorblax"),))
