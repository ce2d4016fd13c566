from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.companies.floors import assert_mostly_right
from tickerstorm.companies import Linker
from tickerstorm.companies.company import read_rows
from tickerstorm.records import Link
from tickerstorm.settings import Settings


def check(linker, text, expected):
    assert [link.company for link in linker.link(text)] == expected.split()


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
        ("$SPY $QQQ $BTC $SPX $CL_F $ETH.X $F.TO", ""),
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


def test_a_broker_outlet_or_platform_is_linked_only_as_the_subject(linker):
    cases = {
        "Goldman Sachs downgrades Nike to sell": "NKE",
        "$NKE price target raised to $90 at Morgan Stanley": "NKE",
        "Barclays cuts Ford to underweight": "F",
        "Morgan Stanley: Tesla could double": "TSLA",
        "Boeing is too cheap, says JPMorgan": "BA",
        "$GS upgrades $AMD": "AMD",
        "KBC Securities verhoogt koersdoel voor Umicore": "UMI.BR",
        "Pfizer to cut costs - New York Times": "PFE",
        "Goldman Sachs downgraded by Moody's": "GS",
        "Wells Fargo upgraded to buy at UBS": "WFC",
        "Goldman Sachs cuts 3,000 jobs": "GS",
        "JPMorgan says it will end its deal with Apple": "JPM AAPL",
        "Buy $JPM $BAC $GS": "JPM BAC GS",
        "new video on YouTube, photos via Facebook": "",
        "Bullish on Netflix into earnings": "NFLX",
    }
    assert_mostly_right(linker.link, cases)


def test_grammar_tells_a_name_from_a_common_word(linker):
    cases = {
        "She handed me an Apple and left": "",
        "She handed it to Apple and left": "AAPL",
        "Chevron Bunting, two metres": "",
        "Chevron to leave the North Sea": "CVX",
        "Will Adobe Grow Again?": "ADBE",
        "the layoffs could target staff at the store": "",
        "Tapestry, Inc. has a new look": "TPR",
    }
    assert_mostly_right(linker.link, cases)


def test_a_ticker_without_its_sign_is_linked_and_a_word_that_looks_like_one_is_not(linker):
    cases = {
        "GME YOLO": "GME",
        "HOOD calls printing": "HOOD",
        "HOOD stock soars on S&P 500 inclusion": "HOOD",
        "Thinking of selling my BB shares for SNDL": "BB SNDL",
        "is pltr still a buy": "PLTR",
        "KYMR is up 40% on trial data, bought more shares": "KYMR",
        "SNAP puts before earnings": "SNAP",
        "Congress must protect SNAP for hungry families": "",
        "PUT YOUR HOOD UP, IT IS COLD": "",
        "the CEO posted DD on AI, RSI says buy": "",
        "my shop is OPEN again": "",
        "she brought her sister amd both dogs": "",
        "I have known that SOB for thirty years": "",
        "fashion models and f'ing #wallart": "",
        "Trading resumed in $IMO at 10:44 ET on AMEX": "IMO",
        "My novel is out: amazon.com/dp/B000000000": "",
    }
    assert_mostly_right(linker.link, cases)


def test_an_everyday_word_is_a_company_as_the_subject_of_business_news(linker):
    cases = {
        "Carrier shares fall after it cuts its sales forecast": "CARR",
        "Toast beats revenue estimates as more restaurants sign up": "TOST",
        "Match misses on paying users": "MTCH",
        "Root swings to its first annual profit": "ROOT",
        "Unsold Tesla cars pile up to a record high": "TSLA",
        "BREAKING: Intel CEO resigns": "INTC",
        "Gap CFO steps down after probe": "GAP",
        "I sold my Shell shares": "SHELL.AS",
        "Total CEO pay has doubled": "",
        "Toast is better with honey": "",
        "Perfect. Next question": "",
        "Cordless Roller Blinds for Kitchen Windows, Easy to Fit": "",
    }
    assert_mostly_right(linker.link, cases)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@Microsoft @nvidia @someone_42 my landlord is a useless crook", ""),
        ("@ann_example @Boeing happy birthday Ann, have a wonderful day!", ""),
        ("@ann_example @Boeing their planes keep failing inspections", "BA"),
        ("@ann_example @Boeing well, Boeing started it", "BA"),
        ("@ann_example I blame @Boeing", "BA"),
        ("@Boeing @ann_example shame on you", "BA"),
        ("@Boeing @Airbus shame on you both", "BA AIR.PA"),
    ],
)
def test_a_handle_that_a_reply_only_carries_along_is_not_linked(linker, text, expected):
    check(linker, text, expected)


@pytest.mark.parametrize("name", ["𝗡𝘃𝗶𝗱𝗶𝗮", "𝘕𝘷𝘪𝘥𝘪𝘢", "𝒩𝓋𝒾𝒹𝒾𝒶", "＄ＮＶＤＡ", "$𝐍𝐕𝐃𝐀", "Ⓝⓥⓘⓓⓘⓐ", "ɴᴠɪᴅɪᴀ"])
def test_styled_letters_are_read_as_plain_ones(linker, name):
    assert [(link.company, link.spans) for link in linker.link(f"🚀 {name} up")] == [("NVDA", ((2, 2 + len(name)),))]


def test_a_link_has_every_span_in_the_text_as_given():
    text = "🚀 AT&amp;T wins; my iPhone agrees, $T up"
    assert Linker(Settings()).link(text) == [
        Link("T", "cashtag", ((2, 10), (35, 37))),
        Link("AAPL", "product", ((20, 26),)),
    ]


def test_everyday_words_that_were_held_out_of_training_are_linked_no_worse_than_measured(linker):
    rows = read_rows(Path(__file__).with_name("everyday_names_test.tsv"))
    linked = [meant for company, meant, text in rows if company in [link.company for link in linker.link(text)]]
    assert linked.count("company") / len(linked) >= 0.92
    assert linked.count("company") / [meant for _, meant, _ in rows].count("company") >= 0.84


def test_a_name_at_the_end_of_a_long_post_is_judged_by_the_words_around_it(linker):
    text = "an apple pie with cinnamon. " * 890 + "and so on " * 10 + "Apple shares jump"
    assert linker.link(text) == [Link("AAPL", "name", ((len(text) - 17, len(text) - 12),))]


_PIECES = "$ @ # . / : ' - & &amp; ( ) s é İ \0 \ud800 🚀 ² $T $aapl $UCB Apple Target AT&T NYSE: T Goldman Sachs at by"
_TEXTS = st.lists(
    st.sampled_from([*_PIECES.split(" "), " ", " ", " ", "\n", "YouTube", "http://", ".com", "Nvidea", "GME", "𝗡"])
)


@given(st.lists(_TEXTS.map("".join), min_size=20, max_size=20))
def test_any_text_gives_ordered_spans_inside_it(linker, texts):
    for text in texts:
        links = linker.link(text)
        spans = sorted(span for link in links for span in link.spans)
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert len(set(spans)) == len(spans)
        assert linker.link(text) == links


def test_a_text_that_was_linked_before_gives_the_same_links_and_unknown_cashtags(linker):
    for _ in range(2):
        links = linker.link("$AAPL and $ZORB", unknown=(tags := set()))
        assert ([link.company for link in links], tags) == (["AAPL"], {"ZORB"})
        links.clear()
