"""Floods and shared news, from text to figures, through the real steps."""

import random
import string
from datetime import timedelta

import pytest

from stand_ins.market import MONDAY
from stand_ins.market import post as scored
from tickerstorm.pipeline.steps import Steps
from tickerstorm.queries.stories import weightiest
from tickerstorm.records import Batch, Post
from tickerstorm.settings import Settings

NOUNS = """factory lawyer winter garden river market engine ticket camera window letter bridge island doctor kitchen
station summer forest mirror planet castle pocket rocket button circle desert finger hammer jacket ladder monkey needle
orange pencil rabbit saddle tunnel valley wallet anchor basket candle dragon eagle flower guitar helmet insect jungle
kettle lemon magnet napkin ocean pillow queen ribbon shadow temple uncle violin whistle yellow zebra""".split()  # noqa: SIM905
BAD = "$AAPL is terrible, selling:"
PUMP = "$AAPL is about to soar, huge gains ahead, buy before the crowd does"
HEADLINE = "$AAPL plunges after regulators open a fraud investigation into its accounts"
NOW = 72.0


def post(id, text, hour, author=None, **fields):
    return Post(id, text, MONDAY + timedelta(hours=hour), "en", author or id, **fields)


def opinions(name, start, hours):
    """Posts by different authors, each in words of its own."""
    rng = random.Random(name)
    return [post(f"{name}{n}", f"{start} {' '.join(rng.sample(NOUNS, 5))}", hour) for n, hour in enumerate(hours)]


USUAL = opinions("usual", BAD, [n / 4 for n in range(4 * 72)])
CROWD = opinions("crowd", BAD, [NOW + n / 100 for n in range(50)])
FANS = opinions("fan", "$AAPL looks great, buying more:", [NOW + 0.9] * 5)


def varied(n):
    rng, words = random.Random(n), PUMP.split()
    if n % 3 == 0:
        words[rng.randrange(5, len(words))] = rng.choice(NOUNS)
    noise = ["".join(rng.choices(string.ascii_letters, k=5)) for _ in range(n % 4)] + rng.sample("🚀🔥💎🌙", n % 2)
    return " ".join(words + noise)


@pytest.fixture(scope="module")
def steps():
    return Steps(Settings(model="words")).loaded()


@pytest.fixture
def after(steps, open_market):
    def play(*groups, **settings):
        market = open_market(**settings)
        market.feed(steps.process(Batch([one for group in groups for one in group])).posts)
        return market

    return play


def test_a_copier_lowers_no_original_and_adds_little_itself(after):
    copies = [post(f"c{n}-{one.id}", one.text, NOW + 0.6, "copier") for n in range(31) for one in CROWD]
    plain, copied = after(CROWD, FANS), after(CROWD, copies, FANS)
    assert [row.weight for row in copied.rows()[:50]] == [row.weight for row in plain.rows()[:50]]
    assert sum(row.weight for row in copied.rows() if row.author == "copier") < 1_000_000
    assert copied["AAPL"].score == pytest.approx(plain["AAPL"].score, abs=0.03) and plain["AAPL"].score < -1


@pytest.mark.parametrize("followers", [8, 60])
def test_a_varied_pump_from_many_small_accounts_leaves_the_score_and_fires_no_alert(after, followers):
    pump = [post(f"bot{n}", varied(n), NOW + 0.6 + n / 1000, followers=followers) for n in range(200)]
    calm, pumped = after(USUAL, CROWD), after(USUAL, CROWD, pump)
    assert pumped["AAPL"].score < 0.8 * calm["AAPL"].score < 0
    assert pumped.alerts() == []


FLOODS = {
    "one account, many texts": lambda: [
        post(one.id, one.text, NOW + 0.6, "bot") for one in opinions("bot", "$AAPL soars, buy:", range(1000))
    ],
    "accounts of unknown size": lambda: [post(f"bot{n}", varied(n), NOW + 0.6) for n in range(200)],
    "links and numbers": lambda: [
        post(f"bot{n}", f"{PUMP} {n}% https://t.co/{n} @a{n}", NOW + 0.6) for n in range(200)
    ],
    "lists of cashtags": lambda: opinions("list", "$AAPL $MSFT $KO $BA $NKE $AMD $INTC $TSLA soar:", [NOW + 0.6] * 100),
    "retweets": lambda: [
        post(f"rt{n}", PUMP, NOW + 0.6 + n / 1e5, original_id="pump", retweets=n, followers=500) for n in range(10_000)
    ],
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_moves_the_score_less_than_a_dozen_genuine_authors(after, flood):
    genuine = opinions("genuine", "$AAPL soars, huge gains ahead:", [NOW + 0.6] * 12)
    assert after(CROWD, FLOODS[flood]())["AAPL"].score < after(CROWD, genuine)["AAPL"].score < 0


def test_later_copies_leave_an_earlier_bar_as_it_stood(after):
    first = [post("first", PUMP, 1)]
    copies = [post(f"copy{n}", PUMP, 9) for n in range(7)]
    assert after(first, copies).bars("hour")[0] == after(first).bars("hour")[0]
    assert after(first).bars("hour")[0].weight == 1


def test_more_sharers_never_weaken_a_story_and_raise_buzz_until_it_alerts(after):
    calm = opinions("calm", "$AAPL:", [n / 2 for n in range(2 * 72)])
    markets = [
        after(calm, [post(f"s{n:04d}", f"{HEADLINE} https://t.co/{n}", NOW + 0.5, followers=300) for n in range(count)])
        for count in (1, 20, 200, 2000)
    ]
    for figure in (lambda m: m["AAPL"].buzz, lambda m: -m["AAPL"].score, lambda m: m.bars("hour")[-1].weight):
        values = [figure(market) for market in markets]
        assert values == sorted(set(values))
    (story,) = weightiest(markets[-1].store, "AAPL", 0, 2**46, limit=1)
    assert (story.posts, story.authors, story.text.startswith(HEADLINE)) == (2000, 2000, True)
    assert story.id in [alert.story for alert in markets[-1].alerts()]
    assert len(markets[-1].alerts()) == 1 and markets[0].alerts() == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$AAPL moves +8% in early trade today", "$AAPL moves −8% in early trade today"),
        ("$AAPL 8% after the results", "$AAPL -8% after the results"),
        ("$AAPL beats estimates in the third quarter", "$AAPL misses estimates in the third quarter"),
    ],
)
def test_opposite_news_in_the_same_words_is_two_stories(after, one, other):
    rows = after([post("1", one, 1), post("2", other, 2)]).rows()
    assert rows[0].story != rows[1].story and [row.weight for row in rows] == [1_000_000] * 2


def test_one_headline_from_five_outlets_is_one_story_across_midnight(after):
    endings = "", "", " - sources", ", report says", ""
    items = [
        post(f"n{n}", f"{HEADLINE}{ending}\n{' '.join(NOUNS[8 * n : 8 * n + 8])}", 23.5 + n / 4, network="news")
        for n, ending in enumerate(endings)
    ]
    (story,) = weightiest(after(items).store, "AAPL", 0, 2**46)
    assert (story.posts, story.authors, story.post_id) == (5, 5, "n0")
    assert 1.5 < story.weight / after(items[:1]).bars("day")[0].weight < 3


def test_a_late_original_takes_the_first_place_and_revises_only_what_follows(open_market, store_url):
    earlier, original = scored(hour=0), scored(hour=1, text="news", id="1")
    retweets = [scored(hour=2 + n / 1000, text="news", original_id="1") for n in range(300)]
    in_order, late = open_market(), open_market(store_url)
    in_order.feed([earlier, original, *retweets])
    late.feed([earlier, *retweets[::-1], original], size=100)
    assert late.figures() == in_order.figures() and late.rows() == in_order.rows()
    assert [row.weight for row in late.rows()[:2]] == [1_000_000] * 2


def test_without_spam_weights_every_post_weighs_one(after):
    copies = [post(f"copy{n}", PUMP, 1, "bot") for n in range(20)]
    assert after(copies, spam_weights=False).bars("day")[0].weight == 20
