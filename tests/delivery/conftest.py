from contextlib import contextmanager

import pytest

from stand_ins.phone_server import PhoneServer
from tickerstorm.choices import CurrentChoices
from tickerstorm.delivery import Delivery, courier
from tickerstorm.settings import Settings


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(courier, "POLL_S", 0.01)
    monkeypatch.setattr(courier, "FIRST_PAUSE_S", 0.02)


@pytest.fixture
def hook(monkeypatch):
    with PhoneServer() as server:
        monkeypatch.setenv("TICKERSTORM_WEBHOOK_URL", server.webhook)
        yield server


@pytest.fixture
def phone(monkeypatch):
    with PhoneServer() as server:
        monkeypatch.setenv("TICKERSTORM_NOTIFY_URL", server.address)
        yield server


@pytest.fixture
def market(open_market):
    return open_market(mode="live")


@pytest.fixture
def store(market):
    return market.store


@pytest.fixture
def delivering():
    """A run's delivery for the time of a `with`, at the end of which it sends what it owes."""

    @contextmanager
    def during(store, **settings):
        settings = Settings(**settings)
        delivery = Delivery(store, settings, CurrentChoices(settings, store))
        delivery.tend()
        try:
            yield delivery
            delivery.finish()
        finally:
            delivery.stop()

    return during
