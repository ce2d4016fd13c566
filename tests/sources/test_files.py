import gzip
import json
import os
import subprocess
import sys
import time
import tracemalloc
import zlib

import pytest

from tests.sources.support import batches, ids, lines, read
from tests.support import eventually
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources import intake
from tickerstorm.sources.base import MAX_BATCH_CHARS
from tickerstorm.sources.files import FileSource
from tickerstorm.sources.notices import NAMED_FAULTS


def test_a_table_and_json_lines_give_the_same_posts(write):
    table = write("My posts\n\nText;Created At;Followers;Mood\nbeats, again;13/03/2026 14:30;1.200;good\n", "a.csv")
    plain = write('{"text": "beats, again", "created_at": "2026-03-13T14:30:00Z", "followers": 1200}')
    assert read(table) == read(plain)
    assert read(table).posts[0].followers == 1200


def test_a_malformed_line_is_counted_named_and_skipped(write, caplog):
    found = read(write(b'xt": "the end of a line"}\n' + lines(1) + b'\n{"text": "\xff"}\n' + lines(2) + b'{"te'))
    assert (ids(found), found.dropped) == (["1", "2"], {"malformed": 3})
    assert [message.split("posts.jsonl, ")[1][:6] for message in caplog.messages] == ["line 1", "line 4", "line 6"]


def test_a_malformed_row_is_counted_named_and_skipped(write, caplog):
    found = read(write('id,text,followers\n1,a,5\n2,b,many\n3,"open,5\n4,d,5\n', "a.csv"))
    assert (ids(found), found.dropped) == (["1", "4"], {"malformed": 2})
    assert "a.csv, line 3 is skipped: followers: 'many' is not a count" in caplog.text


def test_only_the_first_malformed_lines_are_named(write, caplog):
    assert read(write(lines(1) + b"{\n" * 100)).dropped == {"malformed": 100}
    assert len(caplog.messages) == NAMED_FAULTS + 1


def test_a_line_over_a_megabyte_is_refused_without_being_held(write, caplog):
    path = write(gzip.compress(lines(1) + lines(2, padding="x" * 30_000_000) + lines(3), 1))
    tracemalloc.start()
    found = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (ids(found), found.dropped) == (["1", "3"], {"malformed": 1})
    assert "line 2 is skipped: the line is over 1 MB" in caplog.text
    assert peak < 10_000_000


@pytest.mark.parametrize("content", [b"", b"\n\n", b"a,b\n1,2\n", bytes(range(256)) * 50])
def test_a_file_with_nothing_readable_gives_one_sentence(write, caplog, content):
    with pytest.raises(TickerstormError, match=r"posts\.jsonl (holds no posts|can be read)"):
        read(write(content))
    assert not caplog.messages


def test_a_missing_file_is_noticed_before_any_work(write, tmp_path):
    with pytest.raises(TickerstormError, match=r"absent\.csv: No such file"):
        FileSource([write(lines(1)), tmp_path / "absent.csv"], Settings())


def test_an_ambiguous_date_stops_with_its_line_and_the_fix(write):
    path = write("text,created_at\na,13/02/2026\nb,01/02/2026\n", "a.csv")
    with pytest.raises(TickerstormError, match=r"line 3: '01/02/2026'.*--date-order"):
        read(path)
    assert [post.created_at.day for post in read(path, date_order="dmy").posts] == [1, 13]


def test_a_post_dated_in_the_future_is_dropped_unless_asked_for(write):
    path = write(lines(1, created_at="9999-01-01") + lines(2))
    assert (ids(read(path)), read(path).dropped) == (["2"], {"future": 1})
    assert ids(read(path, as_given=True)) == ["1", "2"]


def test_gzip_is_known_by_its_content_and_may_have_many_members(write):
    assert ids(read(write(gzip.compress(lines(1)) + gzip.compress(b"") + gzip.compress(lines(2)) + b"\0" * 9))) == [
        "1",
        "2",
    ]


def test_a_gzip_file_that_is_cut_off_gives_the_lines_before_the_break(write, caplog):
    packed = gzip.compress(lines(*range(5000)))[:-3000]
    whole = zlib.decompressobj(31).decompress(packed).count(b"\n")
    found = read(write(packed))
    assert whole - 256 // len(lines(1000)) - 1 <= len(found.posts) <= whole
    assert found.dropped == {"malformed": 1}
    assert f"line {len(found.posts) + 1} is skipped: the compressed data is cut off" in caplog.text


def test_damaged_gzip_data_is_reported(write, caplog):
    found = read(write(gzip.compress(lines(1) + b"\n" * 300) + b"\x1f\x8b" + b"\xff" * 100))
    assert (ids(found), found.dropped) == (["1"], {"malformed": 1})
    assert "damaged" in caplog.text


def test_a_folder_of_recordings_plays_as_one(write, tmp_path):
    write(lines(2) + b'{"deleted": "1"}\n{"hours": [490000]}\n', "x-3.jsonl")
    write(gzip.compress(b""), "x-2.jsonl.gz")
    write(gzip.compress(lines(1)), "x-1.jsonl.gz")
    write("about these files", "notes.txt")
    found = read(tmp_path)
    assert (ids(found), found.deleted, found.dropped, found.hours) == (["1", "2"], ["1"], {}, [490000])


def test_reading_resumes_just_after_any_batch(write):
    page = json.dumps({"data": [{"id": str(id), "text": "a", "created_at": "2026-01-01"} for id in range(5)]})
    paths = write(page + "\n{\n"), write("id,text\n5,a\n6,b\n7,c\n", "b.csv")
    seen = []
    for batch in batches(FileSource(paths, Settings()), limit=2):
        seen += ids(batch)
        assert seen + ids(read(*paths, position=batch.position)) == list("01234567")
    assert len(seen) == 8


def test_a_file_that_changed_is_another_source(write):
    path = write(lines(1))
    name = FileSource([path], Settings()).name
    assert FileSource([path], Settings()).name == name
    assert FileSource([write(lines(1, 2))], Settings()).name != name


def test_a_batch_of_long_posts_is_bounded_by_its_characters(write):
    path = write(lines(*range(100), text="a" * 25_000))
    assert max(len(batch.posts) for batch in batches(FileSource([path], Settings()))) == MAX_BATCH_CHARS // 25_000


def test_progress_rises_to_one(write):
    source = FileSource([write(lines(*range(20_000)))], Settings())
    progress = [source.health().figures["progress"] for _ in batches(source, limit=3000)]
    assert progress == sorted(progress)
    assert progress[0] < 0.5
    assert (progress[-1], source.health().state) == (1, "finished")


def test_speed_holds_a_post_until_its_time(write):
    path = write(lines(1, created_at="2026-01-01T00:00") + lines(2, created_at="2026-01-01T10:00"))
    source = FileSource([path], Settings(speed=1))
    source.start(None)
    assert ids(eventually(lambda: source.poll(10, 0.01))) == ["1"]
    assert source.poll(10, 0.01) is None
    source.close()
    began = time.monotonic()
    assert ids(read(path, speed=360_000)) == ["1", "2"]
    assert time.monotonic() - began >= 0.1


@pytest.mark.parametrize("kind", ["json", "csv", "gzip"])
@pytest.mark.parametrize("as_given", [True, False])
def test_a_slow_pipes_posts_come_out_as_they_arrive(monkeypatch, kind, as_given):
    monkeypatch.setattr(intake, "PIPE_PATIENCE_S", 0.05)
    packer = zlib.compressobj(wbits=31)
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        source = FileSource(["-"], Settings(), as_given)
        source.start(None)
        assert source.poll(10, 0.01) is None
        os.write(writing, b"id,text\n" if kind == "csv" else b"")
        for id in "12":
            data = f"{id},a\n".encode() if kind == "csv" else lines(id) + b"\n" * 256 * (kind == "gzip")
            os.write(writing, packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH) if kind == "gzip" else data)
            assert ids(eventually(lambda: source.poll(10, 0.05))) == [id]
        os.write(writing, packer.flush() if kind == "gzip" else b"")
        os.close(writing)
        assert eventually(lambda: source.poll(10, 0.05) or source.finished) is True


def test_a_process_can_exit_while_its_standard_input_is_open():
    script = "from tickerstorm.sources.files import *; from tickerstorm.settings import Settings; "
    script += "source = FileSource(['-'], Settings()); source.start(None); source.poll(1, 0.1); source.close()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


@pytest.mark.parametrize(
    ("name", "posts", "deleted", "dropped"),
    [
        ("market/tweets.jsonl.gz", 74_849, 0, {}),
        ("payloads/x-v1-stream-2018.jsonl", 1000, 0, {}),
        ("payloads/x-v2/noflat.jsonl", 100, 0, {}),
        ("payloads/x-v2/streaming_output_with_error.jsonl", 7, 0, {"malformed": 1}),
        ("payloads/x-v2/tweets_compliance.jsonl", 0, 2, {}),
        ("payloads/bluesky/expected_v1.jsonl", 17, 1, {"not-a-post": 119, "unknown-original": 15}),
    ],
)
def test_every_input_of_a_real_recording_is_accounted_for(public_data, name, posts, deleted, dropped):
    found = read(public_data / name)
    assert (len(found.posts), len(found.deleted), found.dropped) == (posts, deleted, dropped)


@pytest.mark.parametrize("name", ["x-v1-stream-2018.jsonl", "x-v2/noflat.jsonl"])
def test_real_retweets_have_their_originals_text(public_data, name):
    retweets = [post for post in read(public_data / "payloads" / name).posts if post.original_id]
    assert max(len(post.text) for post in retweets) > 200
    assert all(post.followers is not None and not post.text.startswith("RT @") for post in retweets)


def test_a_long_file_of_json_lines_may_turn_to_windows_line_endings(write):
    assert len(read(write(lines(*range(20), more="x" * 60_000) + lines("a", "b").replace(b"\n", b",\r\n"))).posts) == 22


@pytest.mark.parametrize("text", ["watch = " + "[" * 5000 + "]" * 5000, "model" + ".a" * 2000 + " = 1"], ids=len)
def test_a_settings_file_that_is_nested_deeply_gives_a_message(write, text):
    with pytest.raises(TickerstormError):
        Settings.load(write(text, "deep.toml"))
