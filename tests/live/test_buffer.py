import threading
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from tests.live.support import stays
from tickerstorm.records import Post
from tickerstorm.sources.base import MAX_BATCH_CHARS
from tickerstorm.sources.buffer import MAX_DELETIONS, Buffer


def post(number, text="text"):
    return Post(str(number), text, datetime(2026, 3, 2, tzinfo=UTC))


@given(st.lists(st.sampled_from(["put", "drop", "delete"])), st.integers(1, 5))
def test_a_position_covers_exactly_the_inputs_given_so_far(actions, limit):
    buffer = Buffer()
    for number, action in enumerate([*actions, "put"], 1):
        if action == "put":
            buffer.put(post(number), number)
        elif action == "drop":
            buffer.drop("no-company", 1, number)
        else:
            buffer.delete(str(number), number)
    given_so_far = 0
    while batch := buffer.take(limit, 0):
        given_so_far += len(batch.posts) + len(batch.deleted) + sum(batch.dropped.values())
        assert len(batch.posts) <= limit
        assert batch.position == str(given_so_far)
    assert given_so_far == len(actions) + 1


def test_the_position_does_not_pass_a_post_that_is_held_back():
    buffer = Buffer(ready=lambda waiting, _: waiting.id == "1")
    buffer.put(post(1), 1)
    buffer.put(post(2), 2)
    buffer.drop("no-company", 1, 3)
    assert buffer.take(10, 0).position == "1"
    assert buffer.take(10, 0) is None


def test_a_batch_is_limited_in_characters_and_deletions():
    buffer = Buffer()
    for number in range(3):
        buffer.put(post(number, "x" * (MAX_BATCH_CHARS // 2)), number)
    for number in range(5 * MAX_DELETIONS):
        buffer.delete(str(number))
    assert len(buffer.take(10, 0).posts) == 2
    assert len(buffer.take(10, 0).deleted) == MAX_DELETIONS


def test_a_full_buffer_holds_its_writer_until_there_is_room_or_it_is_closed():
    buffer = Buffer(capacity=2)
    writer = threading.Thread(target=lambda: [buffer.put(post(number), number) for number in range(100)])
    writer.start()
    assert buffer.take(1, 30).posts == [post(0)]
    assert stays(lambda: len(buffer) <= 2 and writer.is_alive())
    buffer.close()
    writer.join()
