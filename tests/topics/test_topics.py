import random

import pytest

from tests.topics.conftest import ALWAYS, counts, day, many, post, rare_word
from tickerstorm.queries import events as event_queries
from tickerstorm.queries import topics as topic_queries
from tickerstorm.settings import AlertRule, Settings
from tickerstorm.signals import samples
from tickerstorm.times import HOUR_MS

SAMPLES = samples.HOURLY.name, samples.DAILY.name


def happened(market):
    return event_queries.events(market.store, market.settings, None, *ALWAYS)


def related(market, word, period=ALWAYS):
    return [topic.term for topic in topic_queries.related(market.store, market.settings, word, *period)]


def test_a_topic_has_its_count_its_sentiment_and_a_sample_post(talk, open_market, store_url):
    posts = many(6, "$AAPL the battery is terrible") + many(3, "$AAPL the camera is excellent")
    market = talk(posts, open_market(store_url))
    found = {topic.term: topic for topic in topic_queries.topics(market.store, market.settings, "AAPL", *ALWAYS)}
    assert next(iter(found)) == "battery"
    assert (found["battery"].count, found["camera"].count, found["battery"].estimated) == (6, 3, False)
    assert found["battery"].sentiment < 0 < found["camera"].sentiment
    assert (found["battery"].sample_id, found["battery"].sample) == (posts[5].id, posts[5].text)
    assert "camera" not in counts(market, negative=True)


def test_what_is_new_leads_what_is_always_said(talk):
    usual = [one for number in range(4) for one in many(15, "$AAPL and the iphone", hour=24 * number)]
    market = talk(usual + many(6, "$AAPL has a battery", hour=73))
    assert list(counts(market, period=day(3)))[:2] == ["battery", "iphone"]


def test_a_period_is_cut_to_the_millisecond(talk):
    market = talk([post("$AAPL battery", 0.25), post("$AAPL camera", 0.5)])
    assert list(counts(market, period=(day(0)[0] + HOUR_MS // 2, day(0)[1]))) == ["camera"]


def test_a_phrase_stands_for_its_words(talk):
    assert counts(talk(many(5, "$AAPL and its customer service")), limit=1) == {"customer service": 5}


@pytest.mark.parametrize(
    "flood",
    [
        lambda: many(30, "$AAPL zorblat", original_id="1"),
        lambda: many(30, "RT @someone: $AAPL zorblat"),
        lambda: many(30, "$AAPL zorblat", author="bot"),
        lambda: many(30, "$AAPL $MSFT $KO $IBM $GE zorblat"),
        lambda: many(30, "$AAPL zorblat, free trial, join our chat room"),
    ],
    ids=["retweets", "typed retweets", "a bot", "lists", "promotions"],
)
def test_a_flood_makes_no_topic(talk, flood):
    found = counts(talk(flood() + many(3, "$AAPL battery")))
    assert found["battery"] == 3
    assert "zorblat" not in found


def test_repeats_count_once_across_hours(talk):
    assert counts(talk([post(f"$AAPL zorblat {n}% https://t.co/{n}", hour=n) for n in range(30)])) == {"zorblat": 1}


def test_a_companys_names_are_noise_and_its_products_are_not(talk):
    market = talk(many(4, "Apple's the iPhone of $AAPL #aapl"))
    assert {"iphone"} == {"iphone", "apple", "aapl", "the"} & set(counts(market))
    assert {"iphone", "apple", "the"} <= set(counts(market, raw=True))


def test_each_language_has_its_own_noise(talk):
    posts = many(3, "$TSLA recule car les batteries sont chères", lang="fr") + many(2, "I like the car of $TSLA a lot")
    found = counts(talk(posts + many(3, "$TSLA heeft een fabriek in de stad", lang="nl")), "TSLA")
    assert (found["car"], found["chères"], found["fabriek"]) == (2, 3, 3)
    assert not {"les", "sont", "heeft", "een"} & set(found)


def test_a_users_files_apply_to_terms_that_are_stored_already(talk, tmp_path):
    market = talk(
        many(3, "$UAL my bag") + many(2, "$UAL my case") + many(1, "$UAL bag or case") + many(4, "$UAL a flight")
    )
    (tmp_path / "noise.txt").write_text("Flight\n")
    (tmp_path / "synonyms.tsv").write_text("bag\tCase\n")
    settings = Settings(noise_file=str(tmp_path / "noise.txt"), synonyms_file=str(tmp_path / "synonyms.tsv"))
    tidy, raw = counts(market, "UAL", settings=settings), counts(market, "UAL", settings=settings, raw=True)
    assert (tidy["bag"], "case" in tidy, "flight" in tidy) == (6, False, False)
    assert (raw["bag"], raw["case"], raw["flight"]) == (4, 3, 4)


def test_a_words_forms_count_once_under_the_commonest_or_the_users_leading_word(talk, tmp_path):
    market = talk(many(2, "$UAL a delay") + many(4, "$UAL is delayed") + many(1, "$UAL delays after a delay"))
    assert counts(market, "UAL", limit=1) == {"delayed": 7}
    assert not {"delay", "delays"} & set(counts(market, "UAL"))
    assert counts(market, "UAL", raw=True)["delayed"] == 4
    (tmp_path / "synonyms.tsv").write_text("delay\tdelays\n")
    assert counts(market, "UAL", settings=Settings(synonyms_file=str(tmp_path / "synonyms.tsv")))["delay"] == 7


def test_a_phrase_that_only_details_a_listed_word_gives_way_to_other_topics(talk):
    market = talk(many(12, "$AAPL a battery") + many(8, "$AAPL battery life") + many(5, "$AAPL a camera"))
    assert list(counts(market))[:3] == ["battery", "camera", "battery life"]


def test_a_deleted_post_is_no_sample_and_no_cell_spells_it_out(talk):
    gone = post("$AAPL will drop the socket from the next phone")
    market = talk([gone])
    market.feed([], deleted=[gone.id])
    assert {topic.sample for topic in topic_queries.topics(market.store, market.settings, "AAPL", *ALWAYS)} == {None}
    cells = [cell.value for kind in (*SAMPLES, "rows") for cell in market.store.scan(kind, None, *ALWAYS)]
    assert cells
    assert not any(b"drop the" in data for data in cells)


def test_a_busy_hour_is_bounded_and_its_counts_are_estimates(talk):
    market = talk(many(1200, "$AAPL battery") + many(400, "$AAPL camera"))
    (data,) = (cell.value for cell in market.store.scan(samples.HOURLY.name, None, *ALWAYS))
    assert len(samples.read(samples.HOURLY, data)[0]) == samples.SIZES[samples.HOURLY]
    battery, camera = topic_queries.topics(market.store, market.settings, "AAPL", *ALWAYS)
    assert battery.estimated
    assert (battery.count, camera.count) == (pytest.approx(1200, rel=0.35), pytest.approx(400, rel=0.5))


def test_cells_depend_only_on_the_set_of_posts(talk, open_market, store_url):
    rng = random.Random(1)
    texts = [f"$AAPL {rng.choice(['recalls chargers', 'battery'])}, {rare_word()}" for _ in range(400)]
    posts = [post(rng.choice(texts), rng.choice([0, 0, 0, 5, 30]) + rng.random()) for _ in range(900)]

    def cells(market):
        return [(kind, cell) for kind in SAMPLES for cell in market.store.scan(kind, None, *ALWAYS)], happened(market)

    in_order = cells(talk(sorted(posts, key=lambda one: one.created_at)))
    assert any(samples.is_full(samples.HOURLY, cell.value) for _, cell in in_order[0])
    assert cells(talk(posts + posts[:50], open_market(store_url), size=37)) == in_order


def test_old_terms_go_by_the_writers_retention_and_not_the_readers(talk):
    posts = many(2, "$AAPL battery") + [one for n in range(1, 5) for one in many(2, "$AAPL camera", hour=24 * n)]
    assert "battery" not in counts(talk(posts, topic_retention_days=3))
    assert "battery" in counts(talk(posts, topic_retention_days=4), settings=Settings(topic_retention_days=1))


def test_a_days_sample_outlives_its_rows(talk):
    market = talk(many(9, "$AAPL battery") + many(9, "$AAPL camera", hour=30), max_rows=5)
    assert len(market.rows()) == 5 and counts(market, period=day(0), limit=1) == {"battery": 9}


def test_related_terms_change_as_the_news_does(talk):
    posts = (
        many(30, "$KO and the weather")
        + many(4, "$AAPL battery, a fire")
        + many(4, "$TSLA battery, a factory", hour=24)
    )
    market = talk(posts)
    assert related(market, "Battery", day(0))[:2] == ["AAPL", "fire"]
    assert related(market, "battery", day(1))[:2] == ["TSLA", "factory"]
    assert related(market, "zorblat") == []


def test_a_word_is_found_although_the_days_sample_lacks_it(talk):
    market = talk(many(190, "$AAPL battery") + [post(f"$AAPL {word}, {word}ing") for word in ("ring", "sing", "wing")])
    assert all(f"{word}ing" in related(market, word) for word in ("ring", "sing", "wing"))


@pytest.mark.parametrize("word", ["AAPL", "$aapl", "aapl", "Apple", "apple"])
def test_companies_mentioned_together_are_related(talk, word):
    found = related(talk(many(4, "$AAPL and Microsoft $MSFT, a patent")), word)
    assert found[:2] == ["MSFT", "patent"]
    assert not {"AAPL", "microsoft"} & set(found)


def test_three_companies_are_not_yet_a_list(talk):
    assert related(talk(many(2, "$AAPL, $KO and $MSFT")), "AAPL")[:2] == ["KO", "MSFT"]


def test_an_alert_carries_the_leading_topics_and_the_event(talk):
    rule = AlertRule("bad", "score", below=-0.1, min_evidence=2.5)
    (alert,) = talk(many(20, "Terrible: $F recalls trucks over a brake"), alerts=(rule,)).alerts()
    assert alert.event == "recall"
    assert "brake" in alert.topics
