"""`notify`: a test of every receiver."""

from collections.abc import Sequence

import click

from tickerstorm.cli.options import with_settings
from tickerstorm.delivery import Outcome, send_test
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings


@click.command()
@with_settings()
def notify(settings: Settings) -> None:
    """Send a test to each address in TICKERSTORM_NOTIFY_URL and to TICKERSTORM_WEBHOOK_URL. Fails if one fails."""
    report(send_test(settings))


def report(outcomes: Sequence[Outcome]) -> None:
    for one in outcomes:
        if not one.problem:
            click.echo(f"Sent to {one.receiver}.", err=True)
    if failed := [f"Not sent to {one.receiver}: {one.problem}." for one in outcomes if one.problem]:
        raise TickerstormError(" ".join(failed))
