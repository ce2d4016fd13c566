import pytest

from tickerstorm.choices import Desk, current
from tickerstorm.settings import Settings
from tickerstorm.store import open_store


@pytest.fixture(autouse=True)
def _read_every_time(monkeypatch):
    monkeypatch.setattr(current, "READ_EVERY_S", 0)


@pytest.fixture
def store(tmp_path):
    with open_store(Settings(store=f"sqlite:///{tmp_path / 'store.db'}")) as store:
        yield store


@pytest.fixture
def desk(store):
    return Desk(Settings(), store)
