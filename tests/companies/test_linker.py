from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerstorm.companies import Linker
from tickerstorm.companies.company import read_rows
from tickerstorm.records import Link
from tickerstorm.settings import Settings


def check(linker, text, expected):
    assert [link.company for link in linker.link(text)] == expected.split()
    assert linker.might_name(text) or not expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("adding $msft and more $MSFT", "MSFT"),
        ("Trimmed $BRK.B. Kept $brk-a", "BRK.B"),
        ("$AAPL’s margin,$FB/$GOOGL", "AAPL META GOOG"),
        ("sold $AAPL.It hurts", "AAPL"),
        ("$BUD $RDS.A $PCLN", "ABI.BR SHELL.AS BKNG"),
        ("$Tesla to the moon", "TSLA"),
        ("a CO$T of $5 or US$B", ""),
        ("$SPY $QQQ $BTC $SPX $CL_F $ETH.X $T.TO", ""),
        ("$GOLD and $OIL are up", ""),
        ("Clorox (NYSE:CLX) and EBR:UMI, then KBC.BR", "CLX UMI.BR KBC.BR"),
        ("TSLA is flying", "TSLA"),
        ("IT IS ALL ON A ROLL", ""),
    ],
)
def test_tickers_are_read_in_all_their_forms(linker, text, expected):
    check(linker, text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$T lifts its dividend", "T"),
        ("staking $T on-chain for the airdrop", ""),
        ("$BTC $ETH $LINK $SUI pumping", ""),
        ("$SUI beats on earnings, raises its dividend", "SUI"),
        ("$COIN up with bitcoin and crypto", "COIN"),
        ("$UCB beats on net interest income", "UCB"),
        ("$UCB stijgt op de beurs", "UCB.BR"),
        ("$UCB wins FDA approval for its drug", "UCB.BR"),
        ("$UMI 🚀", "UMI.BR"),
        ("$UMI midstream ETF pays out", ""),
        ("$TSCO Tesco raises its outlook", "TSCO.L"),
        ("$TSCO raises its outlook", "TSCO"),
        ("$BA est en hausse pour une fois", "BA"),
        ("add it to your $PATH in bash with export", ""),
    ],
)
def test_context_tells_a_stock_from_a_coin_or_a_twin(linker, text, expected):
    check(linker, text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#GoldmanSachs and @nvidia", "GS NVDA"),
        ("loreal, L’Oréal or NESTLE", "OR.PA NESN.SW"),
        ("Johnson and Johnson vs mcdonalds", "JNJ MCD"),
        ("look at t shirts", ""),
        ("the general. Electric cars are next", ""),
        ("@nvidia_fan and @tesla.bsky.social said hi", ""),
        ("@united we are still at the gate", "UAL"),
        ("RT @Microsoft: good morning", ""),
        ("https://apple.com/iphone?s=$AAPL www.nike.com youtube.com/watch me@microsoft.com", ""),
        ("Walmart.com and booking.com are down", "WMT BKNG"),
        ("Microsfot, Nvidea and starbuks", "MSFT NVDA SBUX"),
        ("being a goggle wearer is amazin", ""),
        ("Clorox and Kymera Therapeutics", "CLX KYMR"),
    ],
)
def test_names_are_found_as_people_write_them_and_never_inside_something_else(linker, text, expected):
    check(linker, text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Goldman Sachs downgrades Nike to sell", "NKE"),
        ("$NKE price target raised to $90 at Morgan Stanley", "NKE"),
        ("Barclays cuts Ford to underweight", "F"),
        ("Morgan Stanley: Tesla could double", "TSLA"),
        ("Boeing is too cheap, says JPMorgan", "BA"),
        ("$GS upgrades $AMD", "AMD"),
        ("KBC Securities verhoogt koersdoel voor Umicore", "UMI.BR"),
        ("Pfizer to cut costs - New York Times", "PFE"),
        ("Goldman Sachs downgraded by Moody's", "GS"),
        ("Wells Fargo upgraded to buy at UBS", "WFC"),
        ("Goldman Sachs cuts 3,000 jobs", "GS"),
        ("JPMorgan says it will end its deal with Apple", "JPM AAPL"),
        ("Buy $JPM $BAC $GS", "JPM BAC GS"),
        ("new video on YouTube, photos via Facebook", ""),
        ("Bullish on Netflix into earnings", "NFLX"),
    ],
)
def test_a_broker_outlet_or_platform_is_linked_only_as_the_subject(linker, text, expected):
    check(linker, text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She handed me an Apple and left", ""),
        ("She handed it to Apple and left", "AAPL"),
        ("Chevron Bunting, two metres", ""),
        ("Chevron to leave the North Sea", "CVX"),
        ("Will Adobe Grow Again?", "ADBE"),
        ("the layoffs could target staff at the store", ""),
        ("Tapestry, Inc. has a new look", "TPR"),
    ],
)
def test_grammar_tells_a_name_from_a_common_word(linker, text, expected):
    check(linker, text, expected)


def test_a_link_has_every_span_in_the_text_as_given():
    text = "🚀 AT&amp;T wins; my iPhone agrees, $T up"
    assert Linker(Settings()).link(text) == [
        Link("T", "cashtag", ((2, 10), (35, 37))),
        Link("AAPL", "product", ((20, 26),)),
    ]


@pytest.mark.parametrize(("posts", "precision", "recall"), [("tuning", 0.96, 0.9), ("test", 0.94, 0.78)])
def test_everyday_words_are_linked_no_worse_than_measured(linker, posts, precision, recall):
    rows = read_rows(Path(__file__).with_name(f"everyday_names_{posts}.tsv"))
    linked = [meant for company, meant, text in rows if company in [link.company for link in linker.link(text)]]
    assert linked.count("company") / len(linked) >= precision
    assert linked.count("company") / [meant for _, meant, _ in rows].count("company") >= recall


def test_a_name_at_the_end_of_a_long_post_is_judged_by_the_words_around_it(linker):
    text = "an apple pie with cinnamon. " * 890 + "and so on " * 10 + "Apple shares jump"
    assert linker.link(text) == [Link("AAPL", "name", ((len(text) - 17, len(text) - 12),))]


_PIECES = "$ @ # . / : ' - & &amp; ( ) s é İ \0 \ud800 🚀 ² $T $aapl $UCB Apple Target AT&T NYSE: T Goldman Sachs at by"
_TEXTS = st.lists(st.sampled_from([*_PIECES.split(" "), " ", " ", " ", "\n", "YouTube", "http://", ".com", "Nvidea"]))


@given(st.lists(_TEXTS.map("".join), min_size=20, max_size=20))
def test_any_text_gives_ordered_spans_inside_it_that_the_filter_allows(linker, texts):
    for text in texts:
        links = linker.link(text)
        spans = sorted(span for link in links for span in link.spans)
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert len(set(spans)) == len(spans)
        assert linker.might_name(text) or not links
        assert linker.link(text) == links


def test_the_filter_rejects_ordinary_chat(linker):
    assert not linker.might_name("Lovely walk this morning: cost me $5, see https://example.org")
