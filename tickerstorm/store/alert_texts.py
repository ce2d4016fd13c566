"""The texts that are kept for alerts."""

import msgspec

from tickerstorm.signals.alerts import SERIES, Kept
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import decoded

kept_alert = msgspec.json.Decoder(Kept)


def text_ids_of_alerts(store: CellReader, until_ms: int) -> list[str]:
    """Those of the headlines of the alerts up to a time."""
    stories = (decoded(kept_alert, cell.value).story for cell in store.scan(SERIES, None, 0, until_ms))
    return [story.shown.text_id for story in stories if story]
