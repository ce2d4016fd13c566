"""Floods, from text to score, through the real steps."""

import json
import string
from itertools import product

import pytest

from tests.market import post
from tickerstorm.signals import bars

WORDS = ["".join(letters) for letters in product(string.ascii_lowercase, repeat=3)]


def genuine(count, text, first=0):
    return [{"text": f"{text} x{WORDS[n]}", "author": f"person{n}"} for n in range(first, first + count)]


@pytest.fixture
def score_of(cli):
    def score(posts):
        lines = [{"id": str(n), "created_at": "2026-03-02T14:00:00Z", "lang": "en", **p} for n, p in enumerate(posts)]
        result = cli("replay", "-", "--json", "--model", "words", input="\n".join(map(json.dumps, lines)))
        return next(update["score"] for update in json.loads(result.stdout) if update["company"] == "AAPL")

    return score


BAD = "$AAPL is terrible, selling everything"
FLOODS = {
    "copies from one account": [{"text": BAD, "author": "bot"}] * 1000,
    "varied texts from one account": [{**p, "author": "bot"} for p in genuine(1000, BAD, 100)],
    "varied links and numbers": [
        {"text": f"{BAD} {n} https://t.co/{WORDS[n]} @{WORDS[n]}", "author": f"bot{n}", "followers": 3}
        for n in range(200)
    ],
    "lists of cashtags": genuine(100, f"{BAD} $MSFT $KO $BA $NKE $AMD $INTC $TSLA", 100),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_moves_the_score_less_than_ten_more_genuine_authors(score_of, flood):
    crowd = genuine(50, "$AAPL looks great, buying more")
    assert score_of(crowd) >= score_of(crowd + FLOODS[flood]) > score_of(crowd + genuine(10, BAD, 50))


def test_genuine_retweets_count_for_more_than_one_post_and_less_than_as_many(open_market):
    market = open_market()
    market.feed([post(id="1", text="news")] + [post(text="news", original_id="1") for _ in range(40)], size=3)
    (bar,) = bars.history(market.store, "AAPL", "day")
    assert bar.mentions == 41 and 3 < bar.weight < 10


def test_a_flood_past_the_largest_group_weighs_the_same_in_any_batching(open_market):
    posts = [post(-3, author="bot") for _ in range(1500)] + [post(1)]
    whole, pieces = open_market(), open_market()
    whole.feed(posts)
    pieces.feed(posts[::-1], size=100)
    assert whole.figures() == pieces.figures()
    assert whole["AAPL"].score > 0.99
