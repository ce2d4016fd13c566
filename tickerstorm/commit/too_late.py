"""Tells whoever replayed posts that were older than the store's rows what happened, and what to do."""

import logging
from collections.abc import Mapping

from tickerstorm.commit.admission import DUPLICATE, TOO_LATE
from tickerstorm.errors import TickerstormError
from tickerstorm.state.records import SCORED
from tickerstorm.store import Store
from tickerstorm.times import from_ms

log = logging.getLogger(__name__)

MIN_RERUN_SHARE = 0.1
"""A replay with more duplicates than this for each new post is taken for a second run over the same files."""


def report_too_late(store: Store, fates: Mapping[str, int]) -> None:
    """Raises `TickerstormError` if posts were lost. A second run only warns, since the first has counted them."""
    late, header = fates.get(TOO_LATE, 0), store.header()
    if not late or header is None or header.rows_from_ms is None:
        return
    what = (
        f"{late:,} {'post was' if late == 1 else 'posts were'} left out as too late: the store is past max_rows, so "
        f"its posts up to {from_ms(header.rows_from_ms):%Y-%m-%d %H:%M} UTC have aged out, and it cannot tell an "
        "older post from a copy of one of those."
    )
    cure = "Give all the files to one `replay` into an empty store, which sorts them, or use a store for each period."
    if fates.get(DUPLICATE, 0) > MIN_RERUN_SHARE * fates.get(SCORED, 0):
        log.warning("%s If this store has had them before, nothing is lost. Otherwise: %s", what, cure)
    else:
        raise TickerstormError(f"{what} {cure}")
