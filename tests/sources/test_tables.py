import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing import tables
from tickerstorm.parsing.lines import numbered_lines
from tickerstorm.parsing.tables import read_table

COLUMNS = {"ticker": ("symbol",), "name": (), "home_town": ()}
CLEAN = [{"ticker": "UMI", "name": "Umicore, SA", "home_town": ""}, {"ticker": "F", "name": "Ford", "home_town": ""}]


@pytest.fixture
def read(tmp_path):
    def read(content, required=("ticker",)):
        path = tmp_path / "list.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_table(path, COLUMNS, required))

    return read


def rows_of(text):
    lines = numbered_lines(io.StringIO(text, newline=""))
    return list(tables.rows(lines, tables.find_header(lines, COLUMNS, ["name"]), COLUMNS))


@pytest.mark.parametrize(
    "content",
    [
        'ticker,name\nUMI,"Umicore, SA"\nF,Ford\n',
        "\ufeffTICKER;Name\r\nUMI;Umicore, SA\r\nF;Ford",
        "Name\tSymbol\tSector\rUmicore, SA\tUMI\tMetals\rFord\tF\tCars\r",
        "ticker | name\nUMI    | Umicore, SA\nF      | Ford\n",
        "sep=:\nticker:name\nUMI:Umicore, SA\nF:Ford\n",
        'My list;;\nSaved on Monday;;\n;;\nticker;name;\n\nUMI;"Umicore, SA";\n;;\nF;Ford;\n',
        'ticker, name\nUMI, "Umicore, SA" \nticker, name\nF, Ford\n',
        'ticker,name,Home Town\nUMI,"Umicore, SA"\nF,Ford\n',
        "ticker\tname\r\nUMI\tUmicore, SA\r\nF\tFord\r\n".encode("utf-16"),
        "Société;\nticker;name\nUMI;Umicore, SA\nF;Ford\n".encode("cp1252"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert [row.cells for row in read(content)] == CLEAN


def test_a_row_knows_the_line_where_it_starts(read):
    found = read('Title\n\nticker,name\nA,"two\r\nlines"\n\nB,b\n')
    assert [(row.line, row.cells["name"]) for row in found] == [(4, "two\nlines"), (7, "b")]


def test_a_columns_own_name_wins_over_its_other_names(read):
    assert read("symbol,ticker\nother,own\n")[0].cells["ticker"] == "own"


def test_commas_in_a_table_of_one_column_are_text(read):
    assert read("name\nUmicore, SA\n", [("ticker", "name")])[0].cells["name"] == "Umicore, SA"


def test_quotation_marks_that_belong_to_the_text_are_kept():
    assert rows_of('ticker\tname\nF\t"Built tough" they say\n')[0].cells["name"] == '"Built tough" they say'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("isin,name\nBE1,Umicore\n", "no header that names ticker"),
        ("ticker,name\nUMI,Umicore, SA\n", "line 2: it has more cells"),
        ("ticker,name\nF,Ford\nUM", "line 3: the last line is cut off"),
        (gzip.compress(b"ticker,name\nF,Ford\n", mtime=0)[:-9], "compressed data is cut off"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(read, content, message):
    with pytest.raises(TickerstormError, match=message):
        read(content)


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(TickerstormError, match=r"absent\.csv: No such file"):
        list(read_table(tmp_path / "absent.csv", COLUMNS, ["ticker"]))


def test_an_unclosed_quote_costs_only_its_own_row():
    found = rows_of('ticker,name\nA,"never closed\nB,b\nC,"c, too"\nD,"open again\nE,e\n')
    assert [(row.line, row.cells.get("ticker")) for row in found] == [
        (2, None),
        (3, "B"),
        (4, "C"),
        (5, None),
        (6, "E"),
    ]


def test_every_line_is_accounted_for_when_each_opens_a_quote():
    assert len(rows_of("ticker,name\n" + 'a","b\n' * 30_000)) == 30_000


@given(
    st.lists(st.tuples(st.text('ab",;\t|\n é', max_size=8), st.text('ab",;\t|\n é', max_size=8))),
    st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_writes_is_read_back(pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("ticker", "name"), *pairs])
    expected = [(a.strip(), b.strip()) for a, b in pairs if (a + b).strip()]
    assert [(row.cells["ticker"], row.cells["name"]) for row in rows_of(text.getvalue())] == expected
