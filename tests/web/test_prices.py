import functools
import sys
from datetime import date

import pytest
import yfinance

from stand_ins.yahoo_server import YahooServer
from tests.web.support import service
from tickerstorm.web.yahoo import yahoo_symbol


def closes(client, company, **period):
    found = client.get(f"/api/companies/{company}/prices", params=period).json()
    return found["ticker"], [(close["at"], close["close"]) for close in found["closes"]]


def test_a_close_is_dated_by_its_own_exchange_and_a_changed_file_is_read_again(open_market, tmp_path):
    file = tmp_path / "prices.csv"
    file.write_text("Ticker,Date,Close\nFB,2026-03-02,600\nFB,2026-03-03,610\nEBR:UMI,2026-03-02,17.5\n")
    with service(open_market().settings, prices=(str(file),)) as client:
        assert closes(client, "Meta", since="2026-03-03") == ("FB", [("2026-03-03T21:00:00Z", 610)])
        assert closes(client, "Umicore") == ("UMI.BR", [("2026-03-02T16:30:00Z", 17.5)])
        assert closes(client, "F") == (None, [])
        file.write_text("Ticker,Date,Close\nF,2026-03-02,11\n")
        assert closes(client, "F") == ("F", [("2026-03-02T21:00:00Z", 11)])


def test_a_faulty_price_file_stops_the_service_from_starting(cli, tmp_path):
    (tmp_path / "F.csv").write_text("Date,Close\n2026-03-02,cheap\n")
    result = cli("serve", "--port", 0, "--prices", tmp_path / "F.csv")
    assert result.exit_code == 1
    assert "F.csv, line 2" in result.stderr


@pytest.fixture
def yahoo(monkeypatch, tmp_path):
    """The real yfinance, with no way out but to the stand-in."""
    with YahooServer({"BRK-B": {date(2026, 3, 2): 500.0, date(2026, 3, 3): 505.25}}) as server:
        yfinance.set_tz_cache_location(str(tmp_path / "yfinance"))
        monkeypatch.setattr(yfinance, "Ticker", functools.partial(yfinance.Ticker, session=server.session()))
        yield server


def test_yahoo_is_asked_once_for_what_the_files_lack_and_its_failure_is_explained(open_market, yahoo, tmp_path):
    (tmp_path / "F.csv").write_text("Date,Close\n2026-03-02,11\n")
    with service(open_market().settings, prices=(str(tmp_path / "F.csv"), "yfinance")) as client:
        assert closes(client, "BRK.B") == ("BRK.B", [("2026-03-02T21:00:00Z", 500), ("2026-03-03T21:00:00Z", 505.25)])
        assert closes(client, "Umicore") == (None, [])
        yahoo.status = 429
        refusal = client.get("/api/companies/AAPL/prices")
        assert "Yahoo gave no prices for AAPL" in refusal.json()["detail"]

        yahoo.asked.clear()
        assert [client.get(f"/api/companies/{c}/prices").is_success for c in ("BRK.B", "F", "AAPL")] == [1, 1, 0]
        assert yahoo.asked == []


def test_without_the_extra_the_message_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "yfinance", None)
    assert ".[prices]" in cli("serve", "--port", 0, "--prices", "yfinance").stderr


def test_ids_are_written_as_yahoo_writes_them():
    assert [yahoo_symbol(one) for one in ("AAPL", "BRK.B", "UMI.BR", "NOVO.B.CO", "UCB.US")] == [
        *("AAPL", "BRK-B", "UMI.BR", "NOVO-B.CO", "UCB")
    ]
