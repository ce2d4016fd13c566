"""What each kind of post does to a company's figures."""

import json
from datetime import timedelta

import msgspec

from stand_ins.market import MONDAY, post
from tests.signals.test_figures import steady
from tickerstorm.pipeline.steps import Steps
from tickerstorm.queries.history import by_source
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings
from tickerstorm.signals.ranking import ranked, reader_now


def test_adverts_and_consumer_talk_change_no_market_figure_and_fire_no_alert(open_market):
    market, noisy = open_market(prior_weight=0), open_market(prior_weight=0)
    talk = steady(3)
    market.feed(talk)
    noisy.feed(talk + [post(3, 71.995, kind="advert") for _ in range(200)] + [post(-2, 71.995, kind="consumer")])
    differences = {"mentions": 345, "uncounted": 201, "consumer_score": -2, "consumer_mentions": 1}
    same = msgspec.structs.replace(market["AAPL"], **differences, as_of=noisy["AAPL"].as_of, epoch=noisy["AAPL"].epoch)
    assert noisy["AAPL"] == same and same.z is not None and noisy.alerts() == []
    assert (noisy.bars("day")[-1].consumer_score, noisy.bars("day")[-1].score) == (-2, market.bars("day")[-1].score)


def test_a_company_with_only_chatter_is_last_on_the_board(open_market):
    market = open_market()
    market.feed([post(3, companies=["AMZN"], kind="advert") for _ in range(50)] + [post(-1)])
    assert [update.company for update in ranked(market.store.latest(), reader_now(market.store.header()))] == [
        "AAPL",
        "AMZN",
    ]


def test_the_weights_of_the_kinds_are_settings(cli):
    texts = "$AAPL beats estimates, shares soar", "I hate my new iPhone, the battery is terrible lol"
    posts = "\n".join(json.dumps({"text": text, "lang": "en"}) for text in texts)

    def apple(*flags):
        return json.loads(
            cli("replay", "-", "--model", "words", "--json", "--set", "prior_weight=0", *flags, input=posts).stdout
        )[0]

    apart, mixed = apple(), apple("--set", "consumer_weight=1", "--set", "advert_weight=1")
    assert apart["consumer_score"] == mixed["consumer_score"] < 0 < apart["score"]
    assert abs(mixed["score"] - (apart["score"] + apart["consumer_score"]) / 2) < 1e-3
    assert (apart["uncounted"], mixed["uncounted"], mixed["mentions"]) == (1, 0, 2)


def test_a_filing_is_an_event_and_pulls_no_score_to_zero(open_market):
    market, steps = open_market(prior_weight=0), Steps(Settings(model="words"))
    market.feed([post(2) for _ in range(3)])
    filing = Post(
        "f1",
        "Apple Inc. filed an 8-K",
        MONDAY + timedelta(hours=9),
        network="edgar",
        companies=("AAPL",),
        event="earnings",
    )
    market.feed(steps.process(Batch([filing])).posts)
    assert (market["AAPL"].score, market["AAPL"].neutral, market["AAPL"].mentions) == (2, 0, 4)
    assert [json.loads(data)["event"] for _, data in market.store.newest("events", 9)] == ["earnings"]


def test_figures_can_be_seen_and_filtered_by_source(open_market, store_url, cli):
    market = open_market(store_url)
    market.feed([post(2, 1, network="news"), post(-1, 1, network="bluesky"), post(-2, 30, network="bluesky")])
    found = by_source(market.store, "AAPL", 0, 2**46)
    assert [(one.source, one.score, one.mentions) for one in found] == [("bluesky", -1.5, 2), ("news", 2, 1)]
    assert [bar.score for bar in market.bars("hour")] == [0.5, -2]
    assert [
        bar["score"]
        for bar in json.loads(cli("history", "AAPL", "--source", "News", "--json", "--store", store_url).stdout)
    ] == [2]
    assert "bluesky" in cli("history", "AAPL", "--by-source", "--store", store_url).stdout
