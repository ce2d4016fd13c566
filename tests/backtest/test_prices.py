from datetime import date

import pytest

from tickerstorm.backtest.prices import Quote, read_prices
from tickerstorm.errors import TickerstormError

EXPECTED = {"BRK.B": {date(2026, 3, 13): Quote(1234.5, 2000), date(2026, 3, 16): Quote(99.125, 3000)}}


@pytest.fixture
def read(tmp_path):
    def read(content, name="BRK-B (1).csv", order=None):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_prices([tmp_path / name], order)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "Ticker,Date,Close,Adj Close,Volume\nBRK-B,2026-03-13,1,1234.5,2000\nbrk.b,2026-03-16,1,99.125,3000\n",
        "Date,Close,Adj Close,Volume\n2026-03-12,null,null,null\n2026-03-13,1,1234.5,2000\n2026-03-16,1,99.125,3000\n",
        "Date\tOpen\tClose*\tVolume\nMar 16, 2026\t1\t99.125\t3,000\n"
        "Mar 16, 2026\t0.2 Dividend\nMar 13, 2026\t1\t1,234.50\t2,000\n",
        "Koersen\n\nSymbol;Date;Close;Volume\nBRK-B;16/03/2026;99,125;3.000\nBRK-B;13/03/2026;1.234,50;2.000\n",
        "Date,Close,Volume\n2026-03-13 00:00:00+09:00,1234.5,2000.0\n2026-03-16 00:00:00+09:00,99.125,3000.0\n",
    ],
)
def test_prices_read_the_same_however_they_were_saved(read, content):
    assert read(content) == EXPECTED


def test_the_stacked_header_of_yfinance_is_read(read):
    content = "Price,Close,Close,Volume,Volume\nTicker,BRK-B,F,BRK-B,F\nDate,,,,\n"
    content += "2026-03-13,1234.5,,2000,\n2026-03-16,99.125,12,3000,5\n"
    assert read(content, "prices.csv") == EXPECTED | {"F": {date(2026, 3, 16): Quote(12, 5)}}


def test_a_telling_date_settles_the_order_of_the_others(read):
    assert min(read("Date,Close\n3/2/2026,5\n3/13/2026,6\n")["BRK.B"]) == date(2026, 3, 2)


def test_a_folder_gives_the_prices_of_all_its_files(tmp_path):
    for ticker in ("AAPL", "UMI.BR"):
        (tmp_path / f"{ticker}.csv").write_text("Date,Close\n2026-03-13,5\n")
    assert read_prices([tmp_path], None).keys() == {"AAPL", "UMI.BR"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("F,01/02/2026,5", "line 2: '01/02/2026'.*--date-order"),
        ("F,2026-03-13,cheap", "line 2: 'cheap' is not a number"),
        ("F,2026-03-13,0", "line 2: '0' is not a price"),
        ("F,2026-03-13,5\nF,2026-03-13,6", "line 3: F already has another price"),
        ("F,2026-03-13,5\n,2026-03-16,6", "line 3: the ticker is missing"),
        ("", "holds no prices"),
    ],
)
def test_a_bad_price_is_refused_with_its_line(read, rows, message):
    with pytest.raises(TickerstormError, match=message):
        read(f"Ticker,Date,Close\n{rows}\n")
