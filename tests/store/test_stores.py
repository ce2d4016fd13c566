"""One suite for both stores."""

import random
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from stand_ins.market import batch, post
from tickerstorm import TickerstormError, Update
from tickerstorm.commit.admission import admit
from tickerstorm.records import DeadLetter
from tickerstorm.store import base


def busy_fortnight(seed=1, count=600):
    """Posts with repeated authors and texts, retweets and shared companies, in time order."""
    rng = random.Random(seed)
    return [
        post(
            round(rng.uniform(-3, 3), 4),
            hour,
            rng.sample(["AAPL", "MSFT", "UMI.BR"], rng.randint(1, 2)),
            author=f"a{rng.randrange(15)}",
            text=f"t{rng.randrange(25)}",
            original_id=rng.choice([None, None, "o1"]),
        )
        for hour in sorted(rng.uniform(0, 14 * 24) for _ in range(count))
    ]


def test_a_replayed_batch_changes_nothing(open_market, store_url):
    market, posts = open_market(store_url), [post(1), post(-1, companies=("AAPL", "MSFT"))]
    for _ in range(2):
        entries, fates = market.admit(posts, batch_id="the-batch")
        market.owner.commit(entries)
        assert fates == market.store.counts() == {"scored": 2}
        assert (market["AAPL"].mentions, market["AAPL"].seq) == (2, 1)


def test_rows_that_were_admitted_and_never_committed_are_committed_by_a_rerun(open_market, store_url):
    market = open_market(store_url)
    market.admit([post(1, hour=1, id="1", author="ann", text="same")])
    assert market.feed([post(1, hour=30, id="1", author="ann", text="same")]) == {"duplicate": 1}
    assert (market["AAPL"].mentions, market["AAPL"].as_of.hour) == (1, 1)


@pytest.mark.parametrize("seed", range(3))
def test_figures_and_bars_do_not_depend_on_order_batching_or_store(open_market, store_url, seed):
    posts = busy_fortnight(seed)
    in_order, shuffled = open_market(), open_market(store_url)
    in_order.feed(posts)
    shuffled.feed(random.Random(seed).sample(posts * 2, 2 * len(posts)), size=7 + 40 * seed)
    assert in_order["AAPL"].z is not None and in_order["AAPL"].buzz is not None
    assert shuffled.figures() == in_order.figures()


def test_parallel_writers_lose_nothing_and_number_updates_one_by_one(open_market, store_url):
    posts = busy_fortnight()
    alone, writers = open_market(), [open_market(store_url) for _ in range(4)]
    alone.feed(posts)
    with ThreadPoolExecutor(4) as pool:
        # Each post is given to two writers.
        writing = [pool.submit(access.feed, posts[n % 2 :: 2], 9) for n, access in enumerate(writers)]
        while not all(future.done() for future in writing):
            assert all(update.mentions >= update.positive for update in writers[0].store.latest())
        for future in writing:
            future.result()
    writers[0].tidy()
    assert writers[0].figures() == alone.figures()
    assert writers[0].store.counts() == {"scored": len(posts), "duplicate": len(posts)}
    updates = [msgspec.json.decode(data, type=Update) for _, data in writers[0].store.read("updates", "", 10_000)]
    assert [u.seq for u in updates if u.company == "AAPL"] == list(range(1, writers[0]["AAPL"].seq + 1))


def test_past_the_row_limit_old_rows_go_their_bars_stay_and_their_posts_are_too_late(open_market, store_url):
    posts = busy_fortnight()
    unbounded, bounded = open_market(), open_market(store_url, max_rows=150)
    unbounded.feed(posts)
    for start in range(0, len(posts), 50):
        bounded.feed(posts[start : start + 50])
    assert 0 < len(bounded.rows()) <= 150
    assert bounded.feed([posts[0], post(3, hour=1)]) == {"too-late": 2}
    assert bounded.store.texts([posts[0].entries.copy().popitem()[1].row.post_id]) == {}
    assert bounded.figures()[0] == unbounded.figures()[0]
    assert bounded.figures()[1]["day"] == unbounded.figures()[1]["day"]


def test_bars_past_their_retention_go(open_market, store_url):
    market = open_market(store_url, minute_retention_days=1, hour_retention_days=3)
    market.feed([post(hour=24 * day) for day in range(10)], size=1)
    assert [len(market.bars(interval)) for interval in ("minute", "hour", "day")] == [2, 4, 10]


def test_a_store_refuses_a_writer_of_another_mode_unless_told_to_take_it(open_market, store_url):
    open_market(store_url, mode="demo").feed([post()])
    with pytest.raises(TickerstormError, match=r"demo mode.*--take-store"):
        open_market(store_url, mode="live").feed([post()])
    taker = open_market(store_url, mode="live", take_store=True)
    taker.feed([post()])
    assert (taker["AAPL"].mode, taker["AAPL"].mentions) == ("live", 2)


def test_a_replay_that_takes_a_store_does_not_lock_the_next_live_run_out(open_market, store_url):
    live = open_market(store_url, mode="live")
    live.feed([post()])
    open_market(store_url, take_store=True).feed([post()])
    assert live.store.header().mode == "replay"
    live.tidy()
    assert live.store.header().mode == "live"
    open_market(store_url, take_store=True).feed([post()])
    open_market(store_url, mode="live").feed([post()])
    assert (live["AAPL"].mode, live["AAPL"].mentions) == ("live", 4)
    with pytest.raises(TickerstormError, match="live mode"):
        open_market(store_url).feed([post()])


def test_a_store_of_a_later_format_is_refused(open_market, store_url):
    market = open_market(store_url)
    market.feed([post()])
    market.store.amend({"format": "4"}, only_if=("format", "3"))
    with pytest.raises(TickerstormError, match="format 4"):
        market.store.header()


def test_dead_letters_are_capped(open_market, store_url, monkeypatch):
    monkeypatch.setitem(base.STREAM_CAPS, "dead-letters", 10)
    market, poisoned = open_market(store_url), batch([])
    poisoned.tally.dead = [DeadLetter(str(n), "2026-03-02T00:00:00Z", "sentiment", "ValueError()") for n in range(500)]
    admit(market.access, "b", poisoned)
    assert market.store.counts() == {"dead-letter": 500}
    # Redis trims in whole nodes of 100.
    assert 10 <= len(market.store.newest("dead-letters", 1000)) <= 110


def test_notes_are_set_and_dropped_by_book(open_market, store_url):
    store = open_market(store_url).store
    store.write_notes("a", {"x": "1", "y": "é"})
    store.write_notes("a", {"z": "3"}, drop=["x"])
    assert (store.notes("a"), store.notes("b")) == ({"y": "é", "z": "3"}, {})


def test_a_note_is_swapped_only_if_it_is_as_it_was_read(open_market, store_url):
    store = open_market(store_url).store
    tries = [(None, "1"), (None, "2"), ("2", "3"), ("1", "4")]
    assert [store.swap_note("a", "x", old, new) for old, new in tries] == [True, False, False, True]
    assert store.notes("a") == {"x": "4"}


def test_odd_ids_and_authors_are_only_text(open_market, store_url):
    market, odd = open_market(store_url), '\'); DROP TABLE cells; -- \0 "é" 🚀 *'
    for _ in range(2):
        market.feed([post(id=odd, author=odd, text=odd), post(id="2", author=odd, text="other")])
    assert market["AAPL"].mentions == 2
    assert set(market.store.texts([odd])) == {odd}
