"""Today's commands on the stores that each release wrote."""

import json
import os
import signal
import subprocess

import pytest

from tests.release import expiry, made_up
from tests.release.conftest import RELEASES
from tests.release.record import answer_in, arguments_of, has_open_tail
from tests.support import TICKERSTORM, eventually, run_cli

each_release = pytest.mark.parametrize("release", RELEASES)
with_news = pytest.mark.parametrize("release", RELEASES[1:])

NEW_POSTS = [
    {"id": "new-1", "author": "ann", "created_at": "2026-03-05T20:01:00Z", "text": "$NVDA beats and raises guidance"},
    {"id": "new-2", "author": "bob", "created_at": "2026-03-06T09:00:00Z", "text": "$NVDA falls after a downgrade"},
    {"id": "new-3", "author": "cas", "created_at": "2026-03-06T09:05:00Z", "text": "$INTC slumps on weak earnings"},
]


def ask(store, query, input=None):
    result = run_cli(*arguments_of(query), "--store", store, input=input)
    assert result.exit_code == 0, result.stderr
    return answer_in(query, result.stdout)


def replay(store, posts):
    board = ask(store, "replay - --take-store --model words", "\n".join(map(json.dumps, posts)))
    return {update["company"]: update for update in board}


def known_fields(now, then):
    """Today's output without the fields that the release did not have."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: known_fields(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list):
        return [*map(known_fields, now, then), *now[len(then) :]]
    return now


@each_release
def test_a_released_store_gives_the_same_board_history_alerts_events_topics_and_exports(old_store):
    store, outputs = old_store
    assert {query.split()[0] for query, output in outputs.items() if output} == {
        *("board", "history", "alerts", "events", "topics", "export")
    }
    for query, then in outputs.items():
        assert known_fields(ask(store, query), then) == then, query


@each_release
def test_writing_on_counts_each_new_post_once_and_continues_the_sequence(old_store):
    store, outputs = old_store
    before = {update["company"]: update for update in outputs["board"]}
    sample = outputs["topics NVDA --since 2026-03-05 --until 2026-03-05 --limit 10"][0]
    seen_before = {"id": sample["sample_id"], "text": sample["sample"], "created_at": "2026-03-05T19:00:00Z"}

    after = replay(store, [seen_before, *NEW_POSTS])

    counts = {company: update["mentions"] for company, update in before.items()}
    expected = counts | {"NVDA": counts["NVDA"] + 2, "INTC": 1}
    assert {company: update["mentions"] for company, update in after.items()} == expected
    assert after["NVDA"]["as_of"] == "2026-03-06T09:00:00Z"
    assert after["NVDA"]["epoch"] == before["NVDA"]["epoch"]
    assert after["NVDA"]["seq"] > before["NVDA"]["seq"]
    assert {company: update["mentions"] for company, update in replay(store, NEW_POSTS).items()} == expected


@each_release
def test_writing_on_keeps_the_history_signals_alerts_events_and_topics(old_store):
    store, outputs = old_store

    replay(store, NEW_POSTS[1:])

    for query, then in outputs.items():
        if query.startswith(("export signals", "export mentions")):
            then = [row | {"mode": "replay"} for row in then]
        if query.startswith("export signals"):
            # A store that was replayed left out the intervals that had not ended, and the new posts end them.
            now = {(row["company"], row["at"]): row for row in ask(store, query)}
            assert [known_fields(now.get((row["company"], row["at"])), row) for row in then] == then, query
        elif query.startswith(("history", "export")) or query == "alerts F":
            assert known_fields(ask(store, query), then) == then, query
        elif query.startswith("topics"):
            # A term's rank depends on what is said of other companies, which the new posts change.
            assert then[0]["term"] in [topic["term"] for topic in ask(store, query)], query
        elif query != "board":
            assert {one["id"] for one in then} <= {one["id"] for one in ask(store, query)}, query
    (bar,) = ask(store, "history NVDA --interval day --since 2026-03-06")
    assert bar["mentions"] == 1


@with_news
def test_the_kept_stores_have_an_open_tail(old_store):
    assert has_open_tail(old_store[0], "BA")


def texts_of(store, company):
    return [story["text"] for story in ask(store, f"stories {company} --since 2026-03-05T18:00 --until 2026-03-05")]


@with_news
def test_news_and_own_texts_outlast_the_day_that_the_release_gave_them_and_a_post_from_x_does_not(old_store):
    store, _ = old_store
    assert made_up.X_POST["data"]["text"] in texts_of(store, "PEP")

    if store.startswith("redis"):
        expiry.move_in_redis(store, -2 * 86_400)
    else:
        expiry.move_in_sqlite(store.removeprefix("sqlite:///"), -2 * 86_400)

    assert made_up.NEWS[2][2] in texts_of(store, "BA")
    assert made_up.OWN_POST["text"] in texts_of(store, "KO")
    assert made_up.X_POST["data"]["text"] not in texts_of(store, "PEP")


@with_news
def test_a_live_run_goes_on_where_the_release_stopped_and_counts_no_item_again(old_store):
    store, outputs = old_store
    expected = {update["company"]: update["mentions"] for update in outputs["board"]}
    expected["BA"] += 2

    def mentions():
        return {update["company"]: update["mentions"] for update in ask(store, "board")}

    command = [*TICKERSTORM, "run", "--source", "news,edgar", "--no-serve", "--model", "words", "--store", store]
    with made_up.outlets() as (feeds, edgar):
        made_up.publish(feeds, *made_up.LAST_NEWS)
        feeds.publish("Boeing wins an order for forty jets", feed="wire")
        edgar.file("Boeing Co", 12927, ["5.02"])
        with subprocess.Popen(command, env=os.environ | feeds.environment | edgar.environment) as live:
            try:
                eventually(lambda: mentions()["BA"] >= expected["BA"] and len(feeds.requests["paper"]) > 2, 60)
            finally:
                live.send_signal(signal.SIGINT)
    assert mentions() == expected
