"""Takes the weight from what the user has muted."""

from collections.abc import Iterable

import msgspec

from tickerstorm.choices import Mutes
from tickerstorm.commit.batch import StorablePost
from tickerstorm.state.records import Text

_text = msgspec.json.Decoder(Text)


def silence(posts: Iterable[StorablePost], mutes: Mutes) -> None:
    """A muted post is still stored, but takes no part in a figure, a story or an alert."""
    for post in posts if mutes else ():
        row = post.row
        text = _text.decode(post.text).text if mutes.has_phrases and post.text else None
        if mutes.covers(row.network, row.author, row.url, text):
            for entry in post.entries.values():
                entry.row.base_weight = entry.row.kind_weight = 0
                entry.row.is_notice, entry.terms = False, ()
