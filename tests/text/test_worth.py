"""A mention's event, its impact and whether it counts. What is learned is held to a floor, not to every case."""

import csv
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import EVENTS, FILINGS, HALTS, NEWS, NEWS_IMPACT, Batch, Post
from tickerstorm.settings import Settings
from tickerstorm.text.context.encoder import Encoder

NOW = datetime(2026, 3, 2, tzinfo=UTC)

DECISIVE = [
    ("en", "Nike slashes its full-year forecast; shares plunge 14%", "guidance"),
    ("en", "Boeing files for Chapter 11 bankruptcy protection", "bankruptcy"),
    ("en", "FDA rejects Pfizer's cancer drug", "approval"),
    ("fr", "Renault lance un avertissement sur résultats, l'action plonge de 12%", "guidance"),
    ("nl", "Philips geeft winstwaarschuwing, aandeel keldert 11%", "guidance"),
]
FILLER = [
    "Birchwood Advisors LLC Sells 12,400 Shares of Abbott Laboratories $ABT",
    "Dunmore & Pell LLP Reminds Boeing Investors of Lead Plaintiff Deadline in Class Action",
    "Pfizer to Present at Upcoming Healthcare Conference",
]


@pytest.fixture(scope="module", params=["context", "words"])
def steps(request):
    return Steps(Settings(model=request.param))


def rows(name):
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def mentions(steps, text, lang="en", **fields):
    return {m.company: m for m in steps.score(Post("1", text, NOW, lang, **fields)).mentions}


def test_nearly_every_plain_post_gets_its_event(steps):
    cases = rows("events.tsv")
    told = [(text, event, steps.score(Post("1", text, NOW, lang)).event or "none") for event, lang, text in cases]
    wrong = [case for case in told if case[2] not in case[1].split("|")]
    assert len(wrong) <= 0.1 * len(cases), wrong


def test_an_event_mostly_goes_to_the_company_that_it_happens_to(steps):
    told = [
        (text, company, event, mentions(steps, text, lang)[company].event or "")
        for lang, text, expected in rows("parties.tsv")
        for company, event in (each.split("=") for each in expected.split())
    ]
    wrong = [case for case in told if case[2] != case[3]]
    assert len(wrong) <= 0.2 * len(told), wrong


def test_decisive_news_counts_and_weighs_more_than_ordinary_news(steps):
    read = [(event, m) for lang, text, event in DECISIVE for m in mentions(steps, text, lang, network=NEWS).values()]
    assert [m.counts and m.impact > 0.5 for _, m in read] == [True] * len(DECISIVE)
    assert sum(m.event == event for event, m in read) >= 0.8 * len(DECISIVE)


@pytest.mark.parametrize("text", FILLER)
def test_an_outlets_filler_has_no_opinion_and_does_not_count(steps, text):
    (mention,) = mentions(steps, text, network=NEWS).values()
    assert (mention.counts, mention.sentiment, mention.event) == (False, 0, None)
    assert mention.impact < 0.1


@pytest.mark.parametrize(
    "text", ["$TSLA to the moon", "sold my $NKE today, done with it", "$AMD", "Bought 200 shares of $KO at the open"]
)
def test_a_traders_talk_counts_and_weighs_little(steps, text):
    (mention,) = mentions(steps, text).values()
    assert mention.counts and mention.impact < 0.25


def test_a_bid_matters_more_to_the_target_than_to_the_buyer(steps):
    read = mentions(steps, "Microsoft to acquire Roku for $20 billion", network=NEWS)
    assert read["ROKU"].impact > read["MSFT"].impact
    assert read["ROKU"].event == read["MSFT"].event == "merger"


def test_a_company_that_only_the_summary_names_does_not_take_the_headlines_news(steps):
    headline = "Nike plunges 15% after it cuts its forecast"
    read = mentions(steps, f"{headline}\nIts shoes are also sold by Walmart.", network=NEWS)
    assert read["NKE"].label == "negative"
    assert read["NKE"].impact == mentions(steps, headline, network=NEWS)["NKE"].impact
    assert (read["WMT"].counts, read["WMT"].sentiment) == (False, 0)


def test_a_summary_tells_what_a_bland_headline_hides(steps):
    headline = "Boeing Provides Corporate Update"
    text = f"{headline}\nThe company has filed for Chapter 11 bankruptcy protection."
    bland, told = (mentions(steps, each, network=NEWS)["BA"] for each in (headline, text))
    assert told.event == "bankruptcy" and told.counts and told.impact > bland.impact


def test_one_of_several_tags_takes_nothing_from_a_text_that_does_not_name_it(steps):
    text = "Chipmaker plunges 20% after it cuts its forecast"
    assert mentions(steps, text, network=NEWS, companies=("AMD",))["AMD"].counts
    tagged = mentions(steps, text, network=NEWS, companies=("AMD", "INTC")).values()
    assert [(m.counts, m.impact, m.sentiment, m.event) for m in tagged] == [(False, 0, 0, None)] * 2


@pytest.mark.parametrize(("impact", "expected"), [(0.9, 0.9), (None, NEWS_IMPACT)])
def test_a_notice_has_its_sources_event_and_impact_and_does_not_count(steps, impact, expected):
    fields = {"network": HALTS, "companies": ("BA",), "event": "halt", "impact": impact}
    notice = mentions(steps, "Trading in Boeing is halted", **fields)["BA"]
    assert (notice.event, notice.impact, notice.counts, notice.sentiment) == ("halt", expected, False, 0)


def test_a_filings_own_impact_stands_for_its_press_release(steps):
    release = mentions(steps, "Boeing to Host Conference Call", network=FILINGS, companies=("BA",), impact=1.0)["BA"]
    assert (release.impact, release.counts) == (1.0, True)


def test_the_tags_of_a_list_do_not_count_unless_spam_weights_are_off(steps):
    text = "Ford recalls 90,000 trucks $GM $TSLA $AAPL $KO"
    assert [company for company, m in mentions(steps, text).items() if m.counts] == ["F"]
    assert all(m.counts for m in mentions(Steps(Settings(model="words", spam_weights=False)), text).values())


def test_a_kind_of_weight_0_does_not_count():
    for weight in (0, 0.5):
        steps = Steps(Settings(model="words", consumer_weight=weight))
        assert mentions(steps, "I love my new iPhone")["AAPL"].counts == bool(weight)


def test_another_sentiment_model_has_the_linear_readers_worth():
    read = [mentions(Steps(Settings(model=name)), DECISIVE[0][1], network=NEWS)["NKE"] for name in ("words", "vader")]
    assert len({(m.event, m.impact, m.counts) for m in read}) == 1


def test_the_encoder_reads_news_once_and_skips_what_does_not_count(monkeypatch):
    calls, real = [], Encoder.__call__
    monkeypatch.setattr(Encoder, "__call__", lambda self, ids: calls.append(ids) or real(self, ids))
    steps = Steps(Settings())
    steps.process(Batch([Post("1", FILLER[0], NOW, "en", network=NEWS), Post("2", "$A $F $KO $BA look weak", NOW)]))
    assert not calls
    steps.process(Batch([Post("3", "Microsoft to acquire Roku for $20 billion", NOW, "en", network=NEWS)]))
    assert len(calls) == 1


@given(
    st.lists(
        st.sampled_from(["$F", "$KO", "Boeing", "and", ",", "\n", "\x01own", "_own", "up 9%"]) | st.text(max_size=5)
    )
)
def test_any_text_gives_each_mention_a_worth(steps, parts):
    for network in ("plain", NEWS):
        for mention in mentions(steps, " ".join(parts), network=network).values():
            assert 0 <= mention.impact <= 1 and mention.event in (None, *EVENTS)
