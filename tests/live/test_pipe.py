import json
import os
import subprocess

from tests.live.support import Reader
from tests.support import TICKERSTORM
from tickerstorm.settings import Settings
from tickerstorm.sources.pipe import PipeSource
from tickerstorm.store import open_store


def test_each_line_is_taken_as_it_comes_and_an_undated_one_is_dated_then(notebook, clock):
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb", buffering=0) as stream:
        source = PipeSource(Settings(), notebook, clock, stream)
        source.start(None)
        reader = Reader(source)
        with os.fdopen(write_end, "wb", buffering=0) as writer:
            writer.write(b'{"text": "One"}\n')
            reader.read(1)
            clock.now += 3600
            writer.write(b'{"text": \n{"text": "Later", "created_at": "2100-01-01"}\n{"text": "Two"}\n')
            one, two = reader.read(2)
            assert not source.finished
            writer.write(b'{"deleted": "1"}\n')
        reader.until(lambda: source.finished)
    assert (two.created_at - one.created_at).total_seconds() == 3600
    assert (reader.dropped, reader.deleted) == ({"malformed": 1, "future": 1}, ["1"])


def piped(text, store_url):
    command = [*TICKERSTORM, "run", "--source", "-", "--no-serve", "--model", "words", "--store", store_url]
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=100)


def test_a_run_scores_a_pipe_as_live_and_ends_with_it(tmp_path):
    store_url = f"sqlite:///{tmp_path / 'store.db'}"
    lines = [json.dumps({"id": n, "text": f"$AAPL beats estimates by {n}%", "lang": "en"}) for n in (1, 2, 2)]
    result = piped("\n".join([*lines, "{"]), store_url)
    assert result.returncode == 0 and "2 scored, 1 dropped (1 duplicate), 1 malformed" in result.stderr
    with open_store(Settings(store=store_url)) as store:
        assert [(update.mode, update.mentions) for update in store.latest()] == [("live", 2)]


def test_a_pipe_that_holds_no_posts_ends_the_run_with_the_cause(tmp_path):
    result = piped("price,volume\n1,2\n", f"sqlite:///{tmp_path / 'store.db'}")
    assert result.returncode == 1 and "--column text=" in result.stderr and "Traceback" not in result.stderr
