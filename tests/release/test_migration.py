"""The migration from each earlier format, interrupted and raced, and the release's own view of the result."""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

import msgspec
import pytest

from stand_ins.market import ALWAYS
from tests.release.test_stores import ask, each_release, known_fields
from tests.support import require
from tickerstorm import Settings, TickerstormError, subscribe
from tickerstorm.index.reading import records_by_shard
from tickerstorm.store import migration, open_store


class Killed(BaseException):
    pass


def is_whole(url, outputs):
    with open_store(Settings(store=url)) as store:
        rows = sum(update.mentions for update in store.latest())
        assert store.header().format == 3 and not migration.is_due(store.header_fields())
        assert sum(map(len, records_by_shard(store, (), *ALWAYS))) == rows
        assert store.row_count() == rows
        # A writer that was killed may have scored a post after its last heartbeat.
        assert store.counts()["scored"] - store.heartbeats()[0].scored in (0, 1)
    return all(known_fields(ask(url, query), then) == then for query, then in outputs.items())


KILLED_AFTER = {
    "fa6cb71": "amend 0, claim 0, commit 0, claim 6, commit 40, once 0, amend 0, amend 0, lift_expiry 1, commit 3",
    "507a736": "amend 0, keep_texts 0, lift_expiry 0, commit 0, lift_expiry 4, commit 9",
}


@each_release
def test_a_migration_can_be_killed_at_any_point_and_run_again(old_store, release, monkeypatch):
    url, outputs = old_store
    # Each run dies a little further on, just after a write of another kind.
    for name, survived in map(str.split, KILLED_AFTER[release].split(",")):
        with open_store(Settings(store=url)) as store:
            write, calls = getattr(store, name), []

            def dying(*arguments, write=write, calls=calls, survived=survived, **options):
                calls.append(write(*arguments, **options))
                if len(calls) > int(survived):
                    raise Killed
                return calls[-1]

            monkeypatch.setattr(store, name, dying)
            with pytest.raises(Killed):
                store.header()
            assert store.header_fields()["format"] == "3"
    assert is_whole(url, outputs)


@each_release
def test_two_processes_may_migrate_at_once(old_store):
    url, outputs = old_store
    with open_store(Settings(store=url)) as one, open_store(Settings(store=url)) as two, ThreadPoolExecutor(2) as pool:
        assert {header.format for header in pool.map(lambda store: store.header(), (one, two))} == {3}
    assert is_whole(url, outputs)


@each_release
def test_a_store_that_the_release_is_still_filling_is_left_to_it(old_redis, monkeypatch):
    with open_store(Settings(store=old_redis)) as store:
        last = store.heartbeats()[0]

        def beat(*_):
            running = msgspec.structs.replace(last.source, state="running")
            store.beat(msgspec.structs.replace(last, at=datetime.now(UTC), source=running))

        beat()
        monkeypatch.setattr(migration.time, "sleep", beat)
        with pytest.raises(TickerstormError, match="earlier release"):
            store.header()
        assert next(subscribe(old_redis)).company
        assert store.header_fields()["format"] in ("1", "2")


@each_release
def test_the_release_refuses_a_migrated_store_with_a_message(old_store, release, tmp_path):
    url, _ = old_store
    archive = subprocess.run(
        [require("git"), "archive", release, "tickerstorm"], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip("this checkout lacks the release's commit")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "release", filter="data")
    assert ask(url, "board")
    command = [sys.executable, "-m", "tickerstorm", "board", "--json", "--store", url]
    result = subprocess.run(command, cwd=tmp_path / "release", capture_output=True, text=True, env=os.environ)
    assert result.returncode == 1 and "has format 3" in result.stderr and "upgrade" in result.stderr


def test_a_migrated_store_has_stories_and_past_figures_that_end_on_its_board(old_sqlite, cli):
    nvidia = next(update for update in ask(old_sqlite, "board") if update["company"] == "NVDA")
    assert ask(old_sqlite, "stories NVDA")[0]["text"]
    later = json.dumps({"text": "$KO is up", "created_at": "2026-03-07T00:00:00Z"})
    ask(old_sqlite, "replay - --take-store --model words", later)
    exported = cli("export", "signals", "--interval", "hour", "--store", old_sqlite).stdout.splitlines()
    last = dict(
        zip(exported[0].split(","), [line for line in exported if line.startswith("NVDA")][-1].split(","), strict=False)
    )
    assert (float(last["score"]), float(last["buzz"])) == (nvidia["score"], nvidia["buzz"])


@each_release
def test_old_posts_are_in_the_news_and_are_found_by_a_search(old_store):
    url, _ = old_store
    story = ask(url, "stories NVDA")[0]
    word = max(filter(str.isalpha, story["text"].split()), key=len)
    assert story["id"] in [one["id"] for one in ask(url, "news --watch NVDA")]
    assert story["id"] in [one["id"] for one in ask(url, f"news --search {word}")]
    assert ask(url, "news --search zeppelin") == []


@pytest.mark.parametrize("release", ["507a736"])
def test_a_replay_restores_a_text_that_had_expired_and_a_search_then_finds_it(old_sqlite):
    with closing(sqlite3.connect(old_sqlite.removeprefix("sqlite:///"))) as db, db:
        query = "SELECT id, value FROM post_texts WHERE value LIKE '%$KO%' AND id NOT LIKE 'demo%'"
        post_id, value = db.execute(query).fetchone()
        db.execute("DELETE FROM post_texts WHERE id = ?", (post_id,))
    text = json.loads(value)[0]
    search = f"news --watch KO --source plain --search {max(filter(str.isalpha, text.split()), key=len)}"
    assert ask(old_sqlite, search) == []
    ask(old_sqlite, "replay - --take-store --model words", json.dumps({"id": post_id, "text": text}))
    assert [story["text"] for story in ask(old_sqlite, search)] == [text]
