import json
import time
from pathlib import Path

import pytest

from tests.release import expiry
from tests.release.record import read
from tests.support import RedisServer

RELEASES = ["fa6cb71", "507a736"]
"""The oldest first. They wrote stored formats 1 and 2."""


@pytest.fixture
def release():
    """Whose stores a test gets, unless it parametrizes this name."""
    return RELEASES[0]


@pytest.fixture
def kept(release):
    return Path(__file__).with_name(release)


def to_the_present_s(kept):
    """By how much to move the texts' expiry, so that the store is as if it had just been written."""
    note = kept / "written_at.txt"
    return time.time() - int(note.read_text()) - expiry.A_CENTURY_S if note.exists() else 0


@pytest.fixture
def old_sqlite(kept, tmp_path):
    (tmp_path / "store.db").write_bytes(read(kept / "store.db.xz"))
    if by_s := to_the_present_s(kept):
        expiry.move_in_sqlite(tmp_path / "store.db", by_s)
    return f"sqlite:///{tmp_path / 'store.db'}"


@pytest.fixture
def old_redis(kept, tmp_path):
    (tmp_path / "dump.rdb").write_bytes(read(kept / "dump.rdb.xz"))
    with RedisServer(tmp_path, "--appendonly", "no") as server:
        if by_s := to_the_present_s(kept):
            expiry.move_in_redis(server.url, by_s)
        yield server.url


@pytest.fixture(params=["sqlite", "redis"])
def old_store(request, kept):
    """The address of a store that the release filled, and what was printed for each query."""
    outputs = json.loads(read(kept / f"{request.param}-outputs.json.xz"))
    return request.getfixturevalue(f"old_{request.param}"), outputs
