import json
from datetime import UTC, datetime
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.kind import RELEVANT, Bench, dev
from tickerstorm import Post, Settings
from tickerstorm.languages import files_named
from tickerstorm.records import Kind, Link
from tickerstorm.sources.demo_script import load_script, made_up_posts
from tickerstorm.text.kind import KindClassifier
from tickerstorm.text.kind.classifier import TABLE
from tickerstorm.text.kind.features import MAX_CHARS, features
from tickerstorm.text.relevance import RelevanceReader

NOW = datetime(2026, 3, 2, tzinfo=UTC)
DEAL = "Sony earbuds only $39.99 at Amazon, 60% off with coupon amzn.to/1a #ad"
CHATTER = "watching Netflix in bed with my cat"


@pytest.fixture(scope="module")
def classifier():
    return KindClassifier()


@pytest.fixture
def kind(classifier, linker):
    return lambda text, lang="en", network="plain": classifier.kind(text, lang, linker.link(text), network)


@pytest.mark.parametrize(
    ("expected", "lang", "text"),
    [
        ("market", "en", "Nike shares fall after an analyst cuts the price target"),
        ("business", "en", "Microsoft faces an antitrust lawsuit over its cloud licences"),
        ("consumer", "en", CHATTER),
        ("consumer", "en", "@united you lost my luggage and nobody answers the phone"),
        ("advert", "en", DEAL),
        ("advert", "en", "Boeing is hiring a test engineer in Seattle, apply now #jobs"),
        ("market", "fr", "L'action Renault perd 6 % en Bourse après ses résultats"),
        ("business", "fr", "Amazon condamné à une amende pour avoir surveillé ses salariés"),
        ("consumer", "fr", "j'ai encore cassé l'écran de mon iPhone, je suis dégoûtée"),
        ("advert", "fr", "Promo : casque Sony à 49,99 € sur Amazon avec ce code, livraison gratuite"),
        ("market", "nl", "Aandeel Philips 6% lager na tegenvallende kwartaalcijfers"),
        ("business", "nl", "Vakbonden dreigen met staking na ontslagen bij Heineken"),
        ("consumer", "nl", "ik heb alweer het scherm van mijn iPhone gebroken, balen"),
        ("advert", "nl", "Sony koptelefoon nu €49,99 bij Amazon met kortingscode, gratis verzending"),
    ],
)
def test_each_kind_is_told_in_each_language(kind, expected, lang, text):
    assert kind(text, lang) == expected


@pytest.mark.parametrize(
    ("lang", "text"),
    [("en", "$AAPL is great"), ("en", "Tesla is terrible"), ("nl", "Umicore stijgt"), ("fr", "Proximus plonge")],
)
def test_a_few_plain_words_on_a_company_count(kind, lang, text):
    assert kind(text, lang) in RELEVANT


def test_a_filing_is_business_and_a_news_item_counts_unless_it_is_plainly_an_advert(kind):
    assert kind(CHATTER, network="edgar") == "business"
    assert kind(CHATTER, network="news") in RELEVANT
    assert kind(DEAL, network="news") == "advert"


def test_a_language_without_a_table_is_read_as_english(kind):
    assert [kind(text, "und") for text in (DEAL, CHATTER)] == ["advert", "consumer"]


def test_capitals_styled_letters_and_the_form_of_a_link_make_no_difference():
    plain = features("big sale today shop.example.com/a1", [])
    assert features("BIG 𝐬𝐚𝐥𝐞 today https://www.shop.example.com/b2?x=1", []) == plain


def test_a_text_cannot_spell_a_stand_in():
    assert features("_cashtag", [])[1] == features("\x01cashtag", [])[1] == "<nobody-short>"


def test_only_the_start_of_a_long_post_is_read(kind):
    assert kind(f"{DEAL} ".ljust(MAX_CHARS) + "$AAPL shares rise " * 500) == "advert"


def test_a_company_that_only_the_source_names_is_no_fault(classifier):
    links = [Link("AAPL", "cashtag", ()), Link("MSFT", "name", ())]
    assert classifier.kind("Shares rise after quarterly results", "en", links) == "market"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(text=st.text(), lang=st.sampled_from(["en", "fr", "nl", "de"]))
def test_any_text_has_a_kind(classifier, linker, text, lang):
    assert classifier.kind(text, lang, linker.link(text)) in get_args(Kind)


@pytest.mark.parametrize("path", files_named(TABLE).values(), ids=lambda path: path.parent.name)
def test_no_post_can_overflow_the_sum_of_a_tables_weights(path):
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if "\t" in line]
    # Each character can be a word, and each word brings a pair.
    assert max(abs(int(weight)) for row in rows for weight in row[1:]) * 2 * MAX_CHARS < 2**20


@pytest.mark.parametrize("original_id", [None, "7"])
def test_the_kind_is_there_without_topics_and_events_also_for_a_retweet(linker, original_id):
    reader = RelevanceReader(Settings(topics=False, events=False))
    assert reader.read(Post("1", DEAL, NOW, original_id=original_id), "en", linker.link(DEAL)).kind == "advert"


@pytest.mark.parametrize("model", ["context", "words", "vader"])
def test_every_model_gives_a_kind_also_to_a_dropped_post(cli, model):
    texts = [DEAL, "Socks, 50% off today only, order now with code FEET", "$AAPL beats estimates"]
    lines = cli("score", "-", "--model", model, input="\n".join(json.dumps({"text": t}) for t in texts)).stdout
    told = [(line["kind"], line["dropped"]) for line in map(json.loads, lines.splitlines())]
    assert told == [("advert", None), ("advert", "no-company"), ("market", None)]


def test_the_talk_of_the_demo_counts_and_its_spam_does_not(kind):
    posts = made_up_posts(load_script())[::3]
    talk = [kind(post.text, post.lang) in RELEVANT for post in posts if "free alerts" not in post.text]
    assert sum(talk) / len(talk) > 0.9
    assert {kind(post.text) for post in posts if "free alerts" in post.text} == {"advert"}


@pytest.mark.usefixtures("public_data")
def test_on_real_posts_traders_count_and_chatter_does_not():
    bench = Bench()
    traders = [post.kind in RELEVANT for post in bench.told(dev("stocktwits-2026-en"), "en")]
    assert sum(traders) / len(traders) >= 0.9
    told = [post for post in bench.told(dev("firehose-en"), "en") if post.label not in (None, "unclear")]
    right = sum(post.kind in RELEVANT and post.label in RELEVANT for post in told)
    assert right / sum(post.kind in RELEVANT for post in told) >= 0.75
    assert right / sum(post.label in RELEVANT for post in told) >= 0.75
