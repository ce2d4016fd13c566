import json
import logging
import time

import pytest

from stand_ins.x_server import TOKEN, x_line
from tests.live.support import stays
from tests.support import eventually
from tickerstorm.errors import TickerstormError
from tickerstorm.sources.x.client import MAX_LINE_BYTES


def spooled(notebook):
    return [key for key in notebook.books.get("x", {}) if key.startswith("post:")]


def test_a_post_arrives_unescaped_with_its_authors_followers(x, start_x):
    x.post("$AAPL beats & raises", id=1, followers=5000)
    [post] = start_x().read(1)
    assert (post.id, post.text, post.followers, post.network) == ("1", "$AAPL beats & raises", 5000, "x")
    asked = {name: set(values[0].split(",")) for name, values in x.connects[0].items()}
    assert asked["expansions"] == {"author_id", "referenced_tweets.id"}
    assert asked["tweet.fields"] >= {"note_tweet", "created_at", "lang", "public_metrics"}
    assert asked["user.fields"] == {"public_metrics"}


@pytest.mark.parametrize(("noun", "count"), [("tweet", "retweet_count"), ("post", "repost_count")])
def test_retweets_long_posts_and_edits_are_completed_in_either_spelling(x, start_x, noun, count):
    long_text = "$AAPL " + "is up " * 4000
    retweet = x_line("RT @a: $AAPL is…", id=2, **{f"referenced_{noun}s": [{"type": "retweeted", "id": "1"}]})
    original = {"id": "1", "text": "cut", f"note_{noun}": {"text": long_text}, "public_metrics": {count: 40}}
    retweet["includes"][f"{noun}s"] = [original]
    edit = x_line("$AAPL, edited", id=4)
    del edit["data"]["edit_history_tweet_ids"]
    edit["data"][f"edit_history_{noun}_ids"] = ["3", "4"]
    x.send(retweet)
    x.send(edit)
    first, second = start_x().read(2)
    assert (first.text, first.retweets, first.original_id) == (long_text, 40, "1")
    assert second.id == "3"


def test_bad_lines_are_counted_and_never_end_the_stream(x, start_x):
    bad = [b"{", b"[]", b"\xff\xfe", b'{"data": {"id": "1"}}', b'{"data": 5}', b"[" * 50_000, b"x" * 2 * MAX_LINE_BYTES]
    for line in bad:
        x.send(line)
    x.send({"errors": [{"title": "Something new"}]})
    x.post("$AAPL tomorrow", at=time.time() + 86_400)
    x.send(x_line("untagged") | {"matching_rules": [{"id": "1"}], "errors": [{"title": "Not Found Error"}]})
    reader = start_x()
    assert [post.text for post in reader.read(1)] == ["untagged"]
    assert reader.dropped == {"malformed": len(bad), "not-a-post": 1, "future": 1}
    assert len(x.connects) == 1


def test_real_stream_lines_are_read_up_to_the_one_that_is_cut_off(x, start_x, public_data):
    *whole, cut = (public_data / "payloads/x-v2/streaming_output_with_error.jsonl").read_bytes().strip().splitlines()
    for line in whole:
        x.send(line)
    x.break_off(cut)
    reader = start_x()
    reader.until(lambda: reader.dropped["malformed"] == 1)
    assert [post.id for post in reader.posts] == [json.loads(line)["data"]["id"] for line in whole]
    assert all(post.followers is not None for post in reader.posts)
    assert reader.figures["posts_today"] == len(whole) + 1


def test_an_hour_of_keep_alives_is_reported_as_heard(start_x, clock):
    reader = start_x()
    assert reader.until(lambda: reader.hours).hours == {clock.now // 3600}


def test_posts_that_were_read_and_not_committed_come_again_after_a_restart(x, start_x, notebook):
    first = start_x()
    x.post("$AAPL one")
    first.read(1)
    saved = first.position
    x.post("$AAPL two")
    x.post("$AAPL three")
    lost = first.read(3)[1:]
    # The position reached the store, but the process died before it heard so.
    first.source.close()

    second = start_x(position=saved)
    x.post("$AAPL four")
    assert second.read(3)[:2] == lost
    assert second.texts[2] == "$AAPL four"
    assert second.figures["posts_today"] == 4
    second.source.committed(second.position)
    eventually(lambda: not spooled(notebook))


def test_reading_goes_on_while_the_store_is_away_and_is_saved_when_it_returns(x, start_x, notebook):
    reader = start_x()
    reader.state("running")
    notebook.away = True
    for number in range(3):
        x.post(f"$AAPL {number}")
    reader.read(3)
    assert not spooled(notebook)
    notebook.away = False
    eventually(lambda: len(spooled(notebook)) == 3)
    assert json.loads(notebook.books["x"]["spending"])["posts"] == 3


def test_nothing_is_bought_until_the_store_has_told_the_days_spending(x, start_x, notebook, clock):
    notebook.away = True
    reader = start_x()
    assert "store" in reader.state("reconnecting")
    assert stays(lambda: not x.connects)
    notebook.away = False
    clock.now += 1
    reader.state("running")


def test_closing_ends_a_silent_connection(x, start_x):
    x.keep_alive_s = None
    reader = start_x()
    reader.state("running")
    reader.source.close()
    eventually(lambda: not x.connected)


def test_the_token_reaches_no_log_even_at_debug_level(x, start_x, caplog):
    caplog.set_level(logging.DEBUG)
    x.post("$AAPL up")
    start_x().read(1)
    assert "Making API request" in caplog.text
    assert TOKEN not in caplog.text


@pytest.mark.parametrize("url", ["127.0.0.1:80", "ftp://127.0.0.1", "http://", "http://127.0.0.1:x", "http://[::1"])
def test_an_address_that_cannot_be_used_is_refused_by_name(start_x, url):
    with pytest.raises(TickerstormError, match="TICKERSTORM_X_URL must be a scheme"):
        start_x(x_url=url)
