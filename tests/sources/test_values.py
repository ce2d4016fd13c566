from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerstorm.parsing.values import Ambiguous, decimal_mark, parse_count, parse_number, parse_time

MOMENT = datetime(2026, 3, 13, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-13T14:30:00Z",
        "2026-03-13 15:30:00+01:00",
        " 2026-03-13 14:30 ",
        "2026/03/13 14:30:00 UTC",
        "13/03/2026 14:30",
        "3/13/26 2:30 PM",
        "13.03.2026 15:30 CET",
        "13-Mar-2026 14:30",
        "March 13th, 2026 at 10:30 am ET",
        "13 maart 2026 om 14:30",
        "13 mars 2026 à 14h30",
        "Fri Mar 13 14:30:00 +0000 2026",
        "Fri, 13 Mar 2026 14:30:00 GMT",
        "Fri Mar 13 2026 15:30:00 GMT+0100 (Central European Standard Time)",
        "20260313143000",
        "46094.604166667",
        1773412200,
        1773412200000,
        "1773412200000000",
    ],
)
def test_a_moment_is_read_in_each_usual_spelling(spelling):
    assert parse_time(spelling) == MOMENT


def test_a_date_with_two_readings_needs_an_order():
    with pytest.raises(Ambiguous, match=r"'01/02/2026'.*--date-order"):
        parse_time("01/02/2026")
    assert parse_time("01/02/2026", "dmy").month == 2
    assert parse_time("01/02/2026", "mdy").month == 1
    assert parse_time("01.02.2026").month == 2


def test_a_date_that_contradicts_the_order_is_not_swapped():
    with pytest.raises(ValueError, match="in dmy order"):
        parse_time("01/13/2026", "dmy")


@pytest.mark.parametrize(
    "value",
    [
        "soon",
        "14:30",
        "March 2026",
        "2026-02-30",
        "13 Mar 2026 14:30 XYZ",
        "0001-01-01T00:00+05:00",
        0,
        1e300,
        True,
        [],
    ],
)
def test_what_is_not_a_whole_date_is_refused(value):
    with pytest.raises(ValueError, match="is not a date"):
        parse_time(value)


@pytest.mark.parametrize(
    "spelling", [1200, 1200.0, "1200.0", "1,200", "1.200", "1\u202f200", "1'200", "1.2K", "1,2 k", "1.2E+03"]
)
def test_a_count_is_read_in_each_usual_spelling(spelling):
    assert parse_count(spelling) == 1200


@pytest.mark.parametrize("blank", [None, float("nan"), "", " N/A ", "NaN", "-", "#DIV/0!"])
def test_a_blank_count_is_unknown(blank):
    assert parse_count(blank) is None


@pytest.mark.parametrize("value", [-1, "-5", 1.5, "1,5", 10**13, float("inf"), "1e999", "many", True, [1]])
def test_what_is_not_a_count_is_refused(value):
    with pytest.raises(ValueError, match="is not a count"):
        parse_count(value)


@pytest.mark.parametrize("spelling", ["-1234.5", "−1234,5", "-1,234.50", "-1.234,5 €", "($1,234.5)", "-1 234,50"])
def test_a_number_is_read_in_each_usual_spelling(spelling):
    assert parse_number(spelling) == -1234.5


def test_the_rest_of_a_column_settles_a_number_with_two_readings():
    with pytest.raises(Ambiguous):
        parse_number("1,234")
    assert parse_number("1,234", decimal_mark(["1,234", "12,5"])) == 1.234
    assert parse_number("1,234", decimal_mark(["1,234", "12.5"])) == 1234
    assert parse_number("1.234", decimal_mark(["1.234", "12,5"])) == 1234


@given(st.text("0123456789-+/.:, TZeMar", max_size=24))
def test_any_text_gives_a_sound_value_or_a_value_error(text):
    with suppress(ValueError):
        assert parse_time(text).tzinfo is UTC
    with suppress(ValueError):
        assert (parse_count(text) or 0) >= 0
