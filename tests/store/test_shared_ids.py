"""Which posts with one id are one post."""

import json

import pytest

from stand_ins.market import post
from tickerstorm.commit import shared_ids
from tickerstorm.queries.stored_rows import texts_of
from tickerstorm.settings import AlertRule
from tickerstorm.state.records import Span

TWEET_ID = "1234567890123456789"


def texts(market):
    rows = market.rows()
    kept = texts_of(market.store, rows)
    return [kept.get(row.text_id) for row in rows]


def test_two_files_that_number_their_rows_from_1_are_both_kept_and_count_once(cli, store_url, tmp_path):
    for name, ticker in (("apple", "AAPL"), ("boeing", "BA")):
        lines = [f"{n},${ticker} gains on order {n},2026-03-02" for n in (1, 2, 3)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,text,created_at", *lines, "9,$KO is up,2026-03-02"]))
    for names in (("apple", "boeing"), ("boeing",), ("boeing", "apple")):
        files = [tmp_path / f"{name}.csv" for name in names]
        board = json.loads(cli("replay", *files, "--model", "words", "--json", "--store", store_url).stdout)
        assert {update["company"]: update["mentions"] for update in board} == {"AAPL": 3, "BA": 3, "KO": 1}
    stories = json.loads(cli("stories", "BA", "--json", "--store", store_url).stdout)
    assert stories and all(story["text"].startswith("$BA") for story in stories)


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize(
    ("mode", "first", "second", "posts"),
    [
        ("replay", {}, {"text": "other"}, 2),
        ("replay", {}, {"author": "bob"}, 2),
        ("replay", {}, {"author": "@Ann", "hour": 30}, 1),
        ("replay", {"network": "news"}, {"text": "other"}, 2),
        ("replay", {"network": "x"}, {"text": "other", "author": "bob"}, 2),
        ("replay", {"network": "x"}, {"text": "edited"}, 1),
        ("replay", {"network": "x", "id": TWEET_ID}, {"text": "edited", "author": "42", "hour": 0.2}, 1),
        ("replay", {"id": TWEET_ID}, {"text": "first &amp;"}, 1),
        ("replay", {"id": TWEET_ID}, {"text": "other", "hour": 5}, 2),
        ("replay", {"network": "x"}, {"text": "a row of another file", "hour": 30}, 2),
        ("live", {"network": "news", "id": "news:1"}, {"text": "a new headline", "hour": 1}, 1),
        ("live", {"network": "news"}, {"text": "another headline in a pipe"}, 2),
        ("live", {}, {}, 1),
        ("live", {}, {"text": "another line of a pipe"}, 2),
    ],
)
def test_a_second_post_with_an_id_counts_only_if_it_is_another_post(open_market, size, mode, first, second, posts):
    market, first = open_market(mode=mode), {"id": "1", "author": "ann", "text": "first", **first}
    both = [post(**first), post(**first | second)]
    market.feed(both, size)
    assert market.feed(both[::-1]) == {"duplicate": 2}
    assert market["AAPL"].mentions == market.store.counts()["scored"] == posts
    assert sorted(texts(market)) == sorted(["first", second.get("text", "first")][:posts])


def test_a_batch_that_is_admitted_again_gives_the_same_rows_and_fates(open_market, store_url):
    market = open_market(store_url)
    posts = [post(id="1", author=author, text=text) for author, text in ("ax", "ay", "by", "ay", "bx")]
    first, again = (market.admit(posts, batch_id="the-batch") for _ in range(2))
    assert first == again and first[1] == market.store.counts() == {"scored": 4, "duplicate": 1}


def test_a_posts_text_never_stands_in_for_that_of_another_with_its_id(open_market, store_url):
    market = open_market(store_url)
    first, second = post(id="1", text="first"), post(hour=1, id="1", text="second")
    market.feed([first])
    market.store.release_texts(["1"], first.row.time_ms)
    market.feed([second])
    assert texts(market) == [None, "second"]


def test_a_deletion_removes_the_text_of_every_post_with_its_id(open_market, store_url):
    market = open_market(store_url)
    market.feed([post(id="1"), post(id="1"), post(hour=1, id="12", text="stays"), post(hour=2, id="12", text="too")])
    market.feed([], deleted=["1"])
    assert texts(market) == [None, None, "stays", "too"]


def test_a_post_counts_once_after_the_first_with_its_id_has_aged_out(open_market, store_url):
    market, second = open_market(store_url, max_rows=2), post(hour=10, id="1")
    market.feed([post(id="1"), second, post(hour=11)])
    assert market.feed([second]) == {"duplicate": 1} and market["AAPL"].mentions == 3
    market.feed([post(hour=12), post(hour=13)])
    assert market.store.pages([Span(shared_ids.SERIES, "")], 1) == [[]]


def test_a_new_post_does_not_take_the_text_that_an_alert_keeps_under_its_id(open_market, store_url):
    market = open_market(store_url, max_rows=1, alerts=(AlertRule("up", "score", above=0.1, min_evidence=1),))
    market.feed([post(3, id="1", text="the cause"), post(0, 5, ["KO"])])
    market.feed([post(0, 10, ["KO"], id="1", text="a later file")])
    assert texts(market) == ["a later file"] and b"the cause" in market.store.texts(["1"])["1"]
