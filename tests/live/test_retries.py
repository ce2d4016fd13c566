from tickerstorm.retries import MAX_ASKED_S, pause_s


def test_the_first_retry_is_at_once_and_later_pauses_double_up_to_a_limit():
    assert [pause_s(failures, 60, 900) for failures in (1, 2, 3, 4, 5, 6, 10**6)] == [0, 60, 120, 240, 480, 900, 900]


def test_a_service_gets_the_pause_that_it_asks_for_up_to_a_day():
    assert [pause_s(1, 60, 900, asked_s) for asked_s in (5, 3000, 1e12)] == [5, 3000, MAX_ASKED_S]
