import gzip
import json
import time

import msgspec
import pytest

from tests.live.support import Reader
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Post
from tickerstorm.settings import Settings
from tickerstorm.sources import recorder
from tickerstorm.sources.bluesky import BlueskySource
from tickerstorm.sources.recorder import Recorder


@pytest.fixture
def recording(bluesky, notebook, clock, tmp_path):
    source = Recorder(BlueskySource(Settings.load(), notebook), tmp_path / "new" / "folder", clock)
    source.start(None)
    yield Reader(source)
    source.close()


def files(tmp_path):
    """Each file's lines, read by a strict reader while the recorder is still open, as after a kill."""
    paths = sorted((tmp_path / "new" / "folder").iterdir())
    return [[json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()] for path in paths]


def posts(lines):
    return [msgspec.convert(line, Post) for line in lines if "text" in line]


def test_the_file_is_whole_after_every_batch(bluesky, recording, tmp_path):
    at = time.time()
    bluesky.post("Lovely weather today", at=at)
    for count in range(1, 4):
        uri = bluesky.post(f"$AAPL ☀ {count}", followers=9)
        assert recording.read(count) == posts(*files(tmp_path))
    bluesky.delete(uri)
    recording.until(lambda: recording.deleted)
    [lines] = files(tmp_path)
    assert [line for line in lines if "text" not in line] == [{"hours": [at // 3600]}, {"deleted": uri}]


def test_files_rotate_by_the_hour_and_by_size(bluesky, recording, clock, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "ROTATE_BYTES", 1000)
    for count, (text, later_s) in enumerate([("", 3600), ("up " * 400, 0.001), ("", 0)], 1):
        bluesky.post(f"$AAPL {text}")
        recording.read(count)
        clock.now += later_s
    assert [posts(lines) for lines in files(tmp_path)] == [[post] for post in recording.posts]


def test_a_folder_that_cannot_be_made_is_refused_at_once(bluesky, notebook, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(TickerstormError, match=r"Cannot record in .*file.*--record"):
        Recorder(BlueskySource(Settings.load(), notebook), tmp_path / "file")
