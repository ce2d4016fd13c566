"""The webhook: one request for each alert."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from urllib3.exceptions import HTTPError

from tickerstorm.delivery.message import Message
from tickerstorm.delivery.receiver import Failure, Receiver
from tickerstorm.delivery.webhook_message import alert_body, message_body
from tickerstorm.errors import TickerstormError
from tickerstorm.queries.alert_headlines import AlertWithHeadline
from tickerstorm.records import Alert
from tickerstorm.sources.http import request, retry_after_s

TIMEOUT_S = 10

_NO_URL = Failure("its address is not an http(s) URL")


class Webhook(Receiver):
    alerts_per_message = 1

    def prepare(self) -> Failure | None:
        return None if self._address.lower().startswith(("http://", "https://")) else _NO_URL

    def send_alerts(self, alerts: Sequence[AlertWithHeadline]) -> Failure | None:
        return self._post(alert_body(alerts[0].alert, alerts[0].story))

    def send(self, message: Message, kind: str) -> Failure | None:
        now = datetime.now(UTC)
        alert = Alert(id=f"{kind}-{now:%Y%m%dT%H%M%S}", mode="live", at=now, rule=kind, reason=message.title)
        return self._post(message_body(message, alert))

    def _post(self, body: dict[str, object]) -> Failure | None:
        try:
            with request("POST", self._address, {}, TIMEOUT_S, json=body) as response:
                status, asked_s = response.status, retry_after_s(response, time.time())
        except ValueError:
            return _NO_URL
        except (OSError, HTTPError, TickerstormError) as error:
            return Failure(f"it could not be reached ({type(error).__name__})")
        if 200 <= status < 300:
            return None
        return Failure(f"it answered {status}", status < 500 and status not in (408, 429), asked_s)
