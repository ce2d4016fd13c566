"""Turns a line of JSON into posts, whichever format it is in. Lines of different formats may share a file."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Raw, Struct

from tickerstorm.sources.formats import plain, x_v1, x_v2
from tickerstorm.sources.formats.items import NOT_A_POST, Alive, Item, decode_json, json_decoder
from tickerstorm.sources.formats.jetstream import Jetstream
from tickerstorm.sources.formats.plain import plain_post
from tickerstorm.spellings import DateOrder

__all__ = ["LineDecoder", "plain_post"]

_ABSENT = Raw()


class _Keys(Struct, gc=False):
    """The keys that tell the formats apart. Their values are skipped, and only an absent one is false."""

    text: Raw = _ABSENT
    full_text: Raw = _ABSENT
    created_at: Raw = _ABSENT
    id: Raw = _ABSENT
    # Plain posts
    author: Raw = _ABSENT
    followers: Raw = _ABSENT
    retweets: Raw = _ABSENT
    hours: Raw = _ABSENT
    # X v1.1
    id_str: Raw = _ABSENT
    user: Raw = _ABSENT
    delete: Raw = _ABSENT
    limit: Raw = _ABSENT
    scrub_geo: Raw = _ABSENT
    status_withheld: Raw = _ABSENT
    user_withheld: Raw = _ABSENT
    disconnect: Raw = _ABSENT
    warning: Raw = _ABSENT
    # X v2
    data: Raw = _ABSENT
    errors: Raw = _ABSENT
    meta: Raw = _ABSENT
    action: Raw = _ABSENT
    public_metrics: Raw = _ABSENT
    edit_history_tweet_ids: Raw = _ABSENT
    edit_history_post_ids: Raw = _ABSENT
    # Jetstream
    did: Raw = _ABSENT


_KEYS = json_decoder(_Keys)
_ALIVE = json_decoder(Alive)
_OBJECT = json_decoder(dict[str, Any])


class LineDecoder:
    """Decodes the lines of one run, in order. `now` dates the plain posts that have no date."""

    def __init__(self, now: datetime, date_order: DateOrder | None = None) -> None:
        self._now = now
        self._date_order = date_order
        self._jetstream = Jetstream()
        self._after_tweet = False

    def decode(self, line: str) -> Sequence[Item]:
        """At least one item. Raises `Malformed`, or `Ambiguous` for a plain post's date."""
        # A tweet runs to kilobytes and is mostly followed by another, which then need not be parsed twice.
        if self._after_tweet and (post := x_v1.decode_if_tweet(line)):
            return [post]
        self._after_tweet = False
        if post := plain.decode_if_tidy(line):
            return [post]
        keys = decode_json(_KEYS, line)
        if keys.text or keys.full_text:
            # A plain post may have any other fields, so its own count for more than those that look like X's.
            if keys.followers or keys.retweets or (keys.author and not _is_object(keys.author)):
                return [self._plain(line)]
            if keys.created_at and (keys.id_str or (keys.id and _is_object(keys.user))):
                self._after_tweet = True
                return [x_v1.decode(line)]
            if keys.id and (keys.public_metrics or keys.edit_history_tweet_ids or keys.edit_history_post_ids):
                return [x_v2.decode_flat(line)]
        elif keys.did:
            return [self._jetstream.decode(line).item]
        elif keys.data or keys.errors or keys.meta:
            return x_v2.decode(line).items or [NOT_A_POST]
        elif keys.action and keys.id:
            return [x_v2.decode_compliance(line)]
        elif keys.hours:
            return [decode_json(_ALIVE, line)]
        elif keys.delete:
            return [x_v1.decode_notice(line)]
        elif any((keys.limit, keys.scrub_geo, keys.status_withheld, keys.user_withheld, keys.disconnect, keys.warning)):
            return [NOT_A_POST]
        return [self._plain(line)]

    def _plain(self, line: str) -> Item:
        return plain.decode(decode_json(_OBJECT, line), self._now, self._date_order)


def _is_object(value: Raw) -> bool:
    return memoryview(value)[:1] == b"{"
