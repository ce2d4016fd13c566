import pytest

from tickerstorm.records import Link
from tickerstorm.scoring.spam import PROMOTION_WEIGHT, fingerprint, text_weight

PITCH = "$AMD is about to soar, buy before the crowd does"


@pytest.mark.parametrize(
    "copy",
    [
        PITCH.upper() + "!!!",
        f"RT @bot7: {PITCH}",
        f"{PITCH} 400% https://example.com/a @ann",
        f"{PITCH} example.com/xyz ref9f3k",
        f"🚀 {PITCH}🔥 #stocks #money",
        PITCH.replace("soar", "so\u200bar"),
        PITCH.replace("buy", "𝐛𝐮𝐲"),
    ],
)
def test_a_disguised_copy_has_the_same_fingerprint(copy):
    assert fingerprint(copy) == fingerprint(PITCH)


@pytest.mark.parametrize(
    ("one", "other"),
    [(PITCH, PITCH.replace("soar", "sink")), ("$AMD 🚀", "$AMD 📉"), ("$AMD #bullish", "$AMD #bearish")],
)
def test_another_message_has_another_fingerprint(one, other):
    assert fingerprint(one) != fingerprint(other)


def test_a_list_weighs_little_for_each_company():
    assert text_weight("$AAPL buys $DIS", []) == 1
    assert text_weight("$A $B $C $D $E $F $G $H $I $J", []) == pytest.approx(0.04)
    assert text_weight("four names", [Link(company, "name", ()) for company in "ABCD"]) == 0.25


@pytest.mark.parametrize(
    "text",
    [
        "$AMD up big, JOIN OUR group",
        "$AMD 🚀free trial🚀",
        "$AMD signals at https://t.me/example",
        "Umicore va exploser, rejoignez-nous",
        "Umicore gaat stijgen, klik hier!",
    ],
)
def test_a_promotion_is_discounted(text):
    assert text_weight(text, []) == PROMOTION_WEIGHT


@pytest.mark.parametrize(
    "text",
    ["Millions sign up for $NFLX", "$AAPL design update", "$TSLA to rejoin our index", "$GOOG gains subscribers"],
)
def test_news_that_resembles_a_promotion_keeps_its_weight(text):
    assert text_weight(text, []) == 1
