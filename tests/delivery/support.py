from datetime import UTC, datetime, timedelta

import msgspec

from stand_ins.market import MONDAY
from tickerstorm.records import Alert


def fire(store, id="1", reason="AT&T is up.", age=timedelta(), **fields):
    """Publishes an alert whose cause was first seen `age` ago."""
    now = datetime.now(UTC)
    alert = Alert(id=id, mode="live", at=now - age, rule="up", reason=reason, **{"seen_at": now - age, **fields})
    store.once(id, {}, [("alerts", msgspec.json.encode(alert))])


def this_hour():
    """Now, as `stand_ins.market` counts time."""
    return (datetime.now(UTC) - MONDAY).total_seconds() / 3600


def ids(receiver):
    return [body["alert"]["id"] for body in receiver.messages]
