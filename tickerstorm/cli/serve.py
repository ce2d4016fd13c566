"""`serve`: the dashboard and the web service, over a store that something else fills."""

import logging
import signal
import sys
import time
from contextlib import suppress

import click

from tickerstorm.cli.board import announce_watchlist
from tickerstorm.cli.options import SCORING, with_settings
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.web.server import serving

log = logging.getLogger(__name__)


@click.command()
@with_settings(
    "store", "host", "port", "read_only", "watch", "prices", "date_order", *SCORING, "noise_file", "synonyms_file"
)
def serve(settings: Settings) -> None:
    """Start the dashboard and the web service, until Ctrl-C. Off loopback it needs TICKERSTORM_SERVE_TOKEN."""
    announce_watchlist(settings)
    # Each write to a client gives up the interpreter's lock, which a long query would then keep for 5 ms at a time.
    sys.setswitchinterval(0.0005)
    with suppress(KeyboardInterrupt), open_store(settings) as store, serving(settings, store, insist=True) as address:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        log.info("The dashboard is at %s", address)
        while True:
            time.sleep(3600)  # On Windows, Ctrl-C ends a sleep but not a wait for a lock.
