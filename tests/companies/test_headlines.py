from datetime import UTC, datetime
from pathlib import Path

import pytest

from benchmarks.linking import headline_figures, rows_of
from tests.companies.floors import assert_mostly_right
from tickerstorm.records import Post

NOW = datetime(2026, 3, 2, tzinfo=UTC)


def as_news(linker, author=None):
    return lambda text: linker.link_post(Post("1", text, NOW, author=author, network="news"))


def linked(linker, text, author=None):
    return " ".join(link.company for link in as_news(linker, author)(text))


def test_an_everyday_word_in_title_case_is_no_company(linker):
    texts = [
        "What Comes Next For Bond Markets",
        "Every Investor Should Own These Two Funds",
        "Central Bank Misses Its Inflation Target Again",
        "The Pay Gap Is Closing Slowly",
        "Total CEO pay has doubled",
        "Copper Prices Snap Losing Run",
        "Dow falls 400 points as yields climb",
        "Natural Gas Slides On Mild Weather",
    ]
    assert_mostly_right(as_news(linker), dict.fromkeys(texts, ""))


def test_a_name_that_is_also_a_word_is_a_company_as_the_subject(linker):
    assert_mostly_right(
        as_news(linker),
        {
            "Intel looks overvalued": "INTC",
            "Oracle market value passes $900 billion for the first time": "ORCL",
            "Eni Strikes Gas Off Indonesia": "E",
            "Next raises its profit forecast after a warm spring": "NXT.L",
            "Target Cuts Its Outlook As Shoppers Pull Back": "TGT",
            "Orange : le chiffre d'affaires progresse": "ORA.PA",
            "Puma shares slump on weak orders": "PUM.DE",
            "Signify schrapt 900 banen": "LIGHT.AS",
        },
    )


def test_a_broker_a_holder_or_a_publisher_is_not_the_subject(linker):
    assert_mostly_right(
        as_news(linker),
        {
            "Royal Bank of Canada Issues Pessimistic Forecast for Clorox (NYSE:CLX) Stock Price": "CLX",
            "Michelin : BNP Paribas Exane dégrade le titre à sous-performance": "ML.PA",
            "Beursblik: ING haalt Heineken van de kooplijst": "HEIA.AS",
            "Regions Financial Corp Sells 4,100 Shares of Nike": "NKE",
            "Nike Shares Bought by Comerica Bank": "NKE",
            "Intel looks overvalued - Morningstar": "INTC",
            "Barclays profit jumps on trading": "BCS",
            "Goldman Sachs names a new finance chief": "GS",
        },
    )


@pytest.mark.parametrize(
    ("text", "author", "expected"),
    [
        ("Nike cuts its forecast - Tesla Oracle", "Tesla Oracle", "NKE"),
        ("Nike cuts its forecast - Microsoft Insider", None, "NKE"),
        ("Nike cuts its forecast\nThe post Nike cuts its forecast appeared first on Microsoft Watch.", None, "NKE"),
        ("Nike cuts its forecast - Adidas Shares Fall", None, "NKE ADS.DE"),
    ],
)
def test_a_credit_behind_a_headline_is_not_read(linker, text, author, expected):
    assert linked(linker, text, author) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("National Bank of Canada raises its dividend", "NA.TO"),
        ("Merck (XTRA:MRK) lowers its outlook", "MRK.DE"),
        ("Merck (NYSE:MRK) lowers its outlook", "MRK"),
        ("Barrick Gold (NYSE: GOLD) jumps", "B"),
        ("IAMGOLD (IAG) jumps", "IAG"),
        ("Telus (TSX: T) cuts its dividend", "TU"),
        ("Zorblax Gold Corp. (TSXV: AMD) hits high grades", ""),
        ("Infineon Technologies (ETR:IFX) pays a dividend", "IFX.DE"),
        ("castle biosciences announces new data", "CSTL"),
    ],
)
def test_a_name_and_its_ticker_choose_between_namesakes(linker, text, expected):
    assert linked(linker, text) == expected


def test_labelled_headlines_are_linked_no_worse_than_the_floors(linker, registry, public_data):
    rows = list(rows_of(public_data / "dev/news-2026-model-labelled.jsonl"))
    found = [set(linked(linker, row["text"]).split()) for row in rows]
    american, european, right = (
        float(text.split()[0]) for _, text in headline_figures(registry, rows, found, public_data)
    )
    assert (american >= 0.93, european >= 0.88, right >= 0.94) == (True, True, True), (american, european, right)


def test_the_made_up_headlines_are_linked_to_their_companies_and_no_others(linker):
    right = []
    for case in rows_of(Path(__file__).parents[2] / "benchmarks/cases/headlines.jsonl"):
        found, expected = set(linked(linker, case["text"]).split()), case["expect"]
        right.append({each for each in expected if each[-1] != "?"} <= found <= {each.rstrip("?") for each in expected})
    assert sum(right) >= 0.95 * len(right) > 0
