"""All that tells a person: alerts and the brief, over one queue, to the webhook and to Apprise's services."""

from tickerstorm.delivery.dispatch import Delivery, Outcome, send_brief, send_test

__all__ = ["Delivery", "Outcome", "send_brief", "send_test"]
