from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerstorm.text.comparisons import VERDICT_OF, with_verdicts


def verdicts(text, lang="en"):
    return " ".join(VERDICT_OF[sign] for sign, _ in groupby(with_verdicts(text, lang)) if sign in VERDICT_OF)


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("EPS $1.11 vs $1.06 Est; Revenue of $3.19B vs $3.90B Est", "en", "beat missed"),
        ("Adj EPS: $1.15 (est $0.94)", "en", "beat"),
        ("EPS 1.15 (1.20 expected)", "en", "missed"),
        ("Revenue: $123.95B vs. $118.66B (expected)", "en", "beat"),
        ("EPS: $1.20 Est: $1.10 Rev: $4.1B Est: $4.4B", "en", "beat missed"),
        ("EPS 95 cents, Wall Street was looking for $1.02", "en", "missed"),
        ("Sales $980M vs $1.02B consensus", "en", "missed"),
        ("Sales $5.2 billion against a forecast of 4.9", "en", "beat"),
        ("Q3 sales $5.17 bln vs. $5.40 bln a year ago; FactSet consensus $5.11 bln", "en", "beat"),
        ("EPS $0.30, down 38% on the year, vs $0.25 est", "en", "beat"),
        ("Analysts expected $2.10 a share, and it reported $1.80", "en", "missed"),
        ("Revenue came in at $8.1B while analysts expected $8.6B", "en", "missed"),
        ("Wall Street expected 1.2 million new users. It got 2.9 million", "en", "beat"),
        ("Sees FY sales $107-$115M vs $122M est", "en", "missed"),
        ("Sees EPS $6.45 to $6.65 vs $6.53 est", "en", "met"),
        ("EPS $0.13 vs. Est. $0.13", "en", "met"),
        ("Comparable sales -2% vs +1.5% expected", "en", "missed"),
        ("EPS $(0.65) vs $(0.80) est", "en", "beat"),
        ("EPS -$0.12 vs -$0.05 est", "en", "missed"),
        ("reported a loss of $0.78, consensus was ($0.85)", "en", "beat"),
        ("Loss per share 40 cents vs 25 cents expected", "en", "missed"),
        ("Loss of $0.10 vs an expected profit of $0.20", "en", "missed"),
        ("Operating costs $3.4B vs $3.1B expected", "en", "missed"),
        ("Chiffre d'affaires de 4,2 milliards d'euros contre 4,5 milliards attendus", "fr", "missed"),
        ("Bénéfice de 1 250 millions, les analystes tablaient sur 980 millions", "fr", "beat"),
        ("EPS $0.32 vs $0.40 est", "fr", "missed"),
        ("Perte de 30 millions d'euros, le consensus était de 55 millions", "fr", "beat"),
        ("Omzet van 1.250 miljoen euro tegenover 1,4 miljard verwacht", "nl", "missed"),
        ("Winst per aandeel 0,82 euro, consensus 0,75", "nl", "beat"),
        ("Winst van 310 miljoen, waar analisten op 350 miljoen hadden gerekend", "nl", "missed"),
    ],
)
def test_a_result_is_held_against_its_estimate(text, lang, expected):
    assert verdicts(text, lang) == expected


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("PT $335 from $315 at Telsey", "en", "raised"),
        ("Citi moves its price target from $1,200 to $950", "en", "lowered"),
        ("PT $40 -> $55", "en", "raised"),
        ("PT $40 -&gt; $35", "en", "lowered"),
        ("Target $72 (prior $90)", "en", "lowered"),
        ("Old target $50, new target $65", "en", "raised"),
        ("Barclays has a $30 price target, from $45 before", "en", "lowered"),
        ("Guidance to $3.00 to $3.20 from $3.50 to $3.70", "en", "lowered"),
        ("Quarterly dividend now $0.10, was $0.25", "en", "lowered"),
        ("to Underweight from Equal Weight", "en", "downgraded"),
        ("Now Outperform (was Neutral)", "en", "upgraded"),
        ("Revenue $4.1B vs $4.6B last year", "en", "fell"),
        ("Net loss of $20M vs $50M a year ago", "en", "fell"),
        ("L'objectif passe de 48 à 41 euros", "fr", "lowered"),
        ("Oddo passe de neutre à surperformance", "fr", "upgraded"),
        ("Objectif de 95 euros au lieu de 80", "fr", "raised"),
        ("Koersdoel naar 31 euro, was 27 euro", "nl", "raised"),
        ("Advies van kopen naar houden", "nl", "downgraded"),
    ],
)
def test_a_new_value_is_held_against_the_old_one(text, lang, expected):
    assert verdicts(text, lang) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Expected to post Q1 2021 earnings of $1.28 per share",
        "EPS of $1.24 expected on revenue of $32.2 billion",
        "Live from 9 to 11, earnings call at 4:30 PM EST",
        "Revenue in 2021 vs 2022",
        "Long from 92, target 105",
        "Bought at 92, stop 88, target 100 to 120 from here",
        "400 calls @ $0.75 vs 19981 OI",
        "Sales are expected to grow 5% to $3 billion",
        "Price target $200 vs current price $150",
    ],
)
def test_amounts_that_are_not_compared_get_no_verdict(text):
    assert with_verdicts(text, "en") == text


PARTS = "EPS loss PT vs est from to was Buy Sell $1.10 (0.5) -3% 1,000.5 1.2.3,4 5-6B 0 9999999999999999 ٣ ² İ ſ K ,"


@given(st.lists(st.sampled_from(PARTS.split()) | st.text(max_size=3), max_size=16), st.sampled_from(["en", "fr", "xx"]))
def test_a_verdict_changes_no_offset_and_nothing_else(parts, lang):
    text = " ".join(parts)
    assert all(new == old or new in VERDICT_OF for old, new in zip(text, with_verdicts(text, lang), strict=True))
