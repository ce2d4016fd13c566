"""One headline, from its text to the alert, through the real steps."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from stand_ins.market import MONDAY
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings

DECISIVE = {
    "NKE": ("Nike slashes its full-year profit forecast, shares plunge 15%", "negative"),
    "PFE": ("FDA rejects Pfizer's lung cancer drug", "negative"),
    "ETSY": ("Etsy agrees to be acquired for $12 billion, a 40% premium", "positive"),
    "PTON": ("Peloton files for Chapter 11 bankruptcy protection", "negative"),
    "MRNA": ("Moderna's flu vaccine fails its phase 3 trial", "negative"),
    "RIVN": ("Rivian sinks after announcing a $4 billion share offering", "negative"),
    "INTC": ("Intel CEO resigns abruptly, stock falls 8%", "negative"),
    "MU": ("Micron soars 18% as earnings crush estimates and guidance is raised", "positive"),
    "CVNA": ("Carvana tumbles after a short seller's report alleges accounting fraud", "negative"),
    "BIIB": ("Biogen wins FDA approval for its Alzheimer's drug, shares jump", "positive"),
    "UMI.BR": ("Umicore geeft winstwaarschuwing, aandeel keldert 14 procent", "negative"),
    "KER.PA": ("Kering s'effondre en Bourse après un avertissement sur ses résultats", "negative"),
}
IDLE = [
    "3 reasons to buy Nike stock before summer",
    "Is Pfizer a good dividend stock for retirees?",
    "Oak Advisors LLC Sells 3,100 Shares of Etsy, Inc.",
    "Peloton to present at an investor conference on March 12",
    "What to expect when Moderna reports next week",
    "Where will Rivian stock be in five years?",
    "Intel vs. AMD: which chip stock is the better buy?",
    "Barclays keeps its Overweight rating on Micron",
    "SHAREHOLDER ALERT: Reed Law Reminds Carvana Investors of the Lead Plaintiff Deadline",
    "If you had invested $1,000 in Biogen ten years ago, here is what you would have",
    "Is het aandeel Umicore nog koopwaardig?",
    "Faut-il acheter l'action Kering cette année ?",
]


def items(texts, hour, outlet="The Wire", start=MONDAY, **fields):
    at = start + timedelta(hours=hour)
    fields = {"network": "news", **fields}
    return [Post(f"{outlet} {hour} {n}", text, at, author=outlet, **fields) for n, text in enumerate(texts)]


@pytest.fixture(scope="module")
def steps():
    return Steps(Settings()).loaded()


def decisive(**fields):
    return items([text for text, _ in DECISIVE.values()], 5, **fields)


def test_a_dozen_decisive_headlines_alert_once_each_and_a_dozen_idle_ones_do_not(steps, open_market, store_url):
    market = open_market(store_url, watch=(*DECISIVE, "AMD"))
    market.feed(steps.process(Batch(items(IDLE, 4))).posts)
    assert market.alerts() == []
    market.feed(steps.process(Batch(decisive(url="https://news.example/1"))).posts)
    alerts = market.alerts()
    assert {alert.company: alert.sign for alert in alerts} == {company: sign for company, (_, sign) in DECISIVE.items()}
    assert {(alert.rule, alert.url) for alert in alerts} == {("breaking-news", "https://news.example/1")}
    for company, (_, sign) in DECISIVE.items():
        assert not market[company].thin and market[company].score * (1 if sign == "positive" else -1) > 0.4, company
    for number in range(4):
        market.feed(steps.process(Batch(decisive(outlet=f"Paper {number}"))).posts)
    assert market.alerts() == alerts and len(alerts) == 12


def test_the_same_words_from_people_alert_nobody(steps, open_market):
    market = open_market(watch=tuple(DECISIVE))
    market.feed(steps.process(Batch(decisive(network="bluesky", followers=5_000_000))).posts)
    assert market.alerts() == [] and all(update.thin and update.evidence <= 1 for update in market.store.latest())


def test_no_headline_is_sent_to_a_channel(steps, open_market):
    market = open_market()
    market.feed(steps.process(Batch(decisive())).posts)
    sent = [json.loads(data) for stream in ("alerts", "events") for _, data in market.store.newest(stream, 99)]
    assert len(sent) > 12 and all(message["impact"] and message["sign"] for message in sent)
    assert not any(word in json.dumps(sent) for word in ("slashes", "Chapter", "abruptly"))


@pytest.mark.parametrize(
    ("mode", "fresh", "age_h", "is_owed"),
    [
        ("live", True, 3, True),
        ("live", True, 24 * 30, False),
        ("live", False, 0, False),
        ("live", None, 0, True),
        ("live", None, 1, False),
        ("replay", True, 0, False),
    ],
)
def test_only_what_a_live_run_has_just_seen_is_owed_to_anyone(steps, open_market, mode, fresh, age_h, is_owed):
    market, now = open_market(mode=mode), datetime.now(UTC)
    market.feed(steps.process(Batch(items([DECISIVE["NKE"][0]], -age_h, start=now, fresh=fresh))).posts)
    (alert,) = market.alerts()
    assert (alert.seen_at is not None and alert.seen_at > now - timedelta(seconds=1)) == is_owed
