from hypothesis import given
from hypothesis import strategies as st

from spouts.ledger import HELD_WINDOWS, MAX_PATIENCE_S, MIN_PATIENCE_S, RETRY_AFTER_FAIL_S, Ledger


def opened(window):
    """A ledger whose window is wide open, after batches 1 to `window`."""
    ledger = Ledger(window)
    for _ in range(window):
        ledger.add(["x"], None)
        ledger.ack(*ledger.take(0)[:2], 0)
    return ledger


def send(ledger, *positions, now=0):
    for position in positions:
        ledger.add([position], position)
    return [ledger.take(now)[:2] for _ in positions]


def test_the_position_is_the_end_of_the_unbroken_run_of_acks():
    ledger = opened(4)
    a, b, c, d = send(ledger, "a", "b", None, "d")
    assert [ledger.ack(*attempt, 0) for attempt in (b, c, a, a, d)] == [None, None, "b", None, "d"]
    assert not ledger


def test_an_outage_costs_one_probe_at_a_time_for_ever():
    ledger = opened(4)
    flying = send(ledger, "a", "b", "c", "d")
    for now in range(0, 1000, 2):
        for attempt in flying:
            ledger.fail(*attempt, now)
        assert ledger.take(now) is None
        *attempt, values = ledger.take(now + RETRY_AFTER_FAIL_S)
        assert values == ["a"]
        assert ledger.take(now + RETRY_AFTER_FAIL_S) is None
        assert not ledger.wants_more(4)
        flying = [attempt]


def test_a_lost_batch_goes_again_and_a_late_ack_still_settles_it():
    ledger = opened(2)
    [first] = send(ledger, "a")
    assert ledger.take(MIN_PATIENCE_S) is None
    assert ledger.take(MIN_PATIENCE_S + 1) == (first[0], 1, ["a"])
    ledger.fail(*first, MIN_PATIENCE_S + 1)
    assert ledger.take(MIN_PATIENCE_S + 5) is None
    assert ledger.ack(*first, MIN_PATIENCE_S + 5) == "a"


def test_slow_bolts_get_fewer_batches_and_more_time():
    ledger = opened(4)
    for attempt in send(ledger, "a", "b", "c", "d"):
        ledger.ack(*attempt, 9)
    send(ledger, "e", now=9)
    assert not ledger.wants_more(4)
    assert ledger.take(9 + 2 * MIN_PATIENCE_S) is None
    assert ledger.take(10 + MAX_PATIENCE_S)


def test_the_source_cannot_run_far_ahead_of_a_batch_that_is_stuck():
    ledger = opened(2)
    send(ledger, "stuck")
    while ledger.wants_more(2):
        assert ledger.ack(*send(ledger, "later")[0], 0) is None
    assert len(ledger) == 2 * HELD_WINDOWS


@given(st.lists(st.tuples(st.sampled_from(["ack", "fail", "lose", "wait"]), st.integers(0, 20)), max_size=200))
def test_whatever_happens_no_position_passes_a_batch_that_was_never_acked_and_all_arrive(events):
    ledger, out, acked, added, saved, now = Ledger(4), [], set(), 0, 0, 0
    for event, pick in events + [("wait", 100), ("ack", 0)] * 300:
        while added < 30 and ledger.wants_more(4):
            added += 1
            ledger.add([], str(added))
        while due := ledger.take(now):
            out.append(due[:2])
        if event == "wait":
            now += pick
        elif out:
            attempt = out.pop(-1 - pick % len(out))
            if event == "fail":
                ledger.fail(*attempt, now)
            elif event == "ack":
                acked.add(attempt[0])
                saved = int(ledger.ack(*attempt, now) or saved)
                assert acked >= set(range(1, saved + 1))
    assert saved == 30
