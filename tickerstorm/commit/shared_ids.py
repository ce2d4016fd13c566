"""Tells a post that comes again from another post with the same id, as when two files number their rows from 1.

The first post keeps the id. Another is stored under the id with a checksum after it, which is the same each time
that it comes. Those ids are listed in the store, so that a post finds its own after the first has aged out, and so that
a deletion finds them all.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from tickerstorm.commit.batch import StorablePost
from tickerstorm.errors import StoreDamaged
from tickerstorm.records import NEWS, Mode
from tickerstorm.state.keys import END, just_after, key_of, name_of
from tickerstorm.state.records import Span, Write, text_in
from tickerstorm.store import Store
from tickerstorm.times import HOUR_MS

SERIES = "shared-ids"
SEPARATOR = "~"

EDITABLE_NETWORKS = "x", "bluesky"
EDITABLE_MS = HOUR_MS
MIN_UNIQUE_ID_CHARS = 15
"""A shorter id may be a row's number."""


class Version(NamedTuple):
    """What a claim remembers of the post that made it."""

    time_ms: int
    checksum: int
    author: int | None
    """A checksum of the name, 0 if there is none, and None in a claim of an earlier format."""
    batch_id: str

    @classmethod
    def of(cls, post: StorablePost, batch_id: str) -> "Version":
        row = post.row
        author = crc32(row.author.lower().lstrip("@").encode()) if row.author else 0
        return cls(row.time_ms, post.checksum, author, batch_id)

    @classmethod
    def read(cls, stored: str) -> "Version":
        try:
            time_ms, checksums, batch_id = stored.split(" ", 2)
            checksum, _, author = checksums.partition("/")
            return cls(int(time_ms), int(checksum), int(author) if author else None, batch_id)
        except ValueError:
            raise StoreDamaged("a post's version cannot be read") from None

    def __str__(self) -> str:
        return f"{self.time_ms} {self.checksum}/{self.author} {self.batch_id}"


def is_same_post(post: StorablePost, own: Version, first: Version, mode: Mode) -> bool:
    """Whether a post is the one that first had its id, perhaps edited. A date may be only that of the run."""
    row = post.row
    is_long = len(row.post_id) >= MIN_UNIQUE_ID_CHARS and SEPARATOR not in row.post_id
    if _has_unique_id(post, mode) or not first.checksum:
        return True
    if own.checksum == first.checksum:
        return is_long or own.author == first.author or not (own.author and first.author)
    if row.network in EDITABLE_NETWORKS:
        return bool(own.author) and own.author == first.author and abs(own.time_ms - first.time_ms) <= EDITABLE_MS
    if first.author is None and row.network == NEWS:
        return own.time_ms == first.time_ms  # Format 2 read a saved headline without its summary.
    # One export of a network's posts may spell a text differently from another.
    return is_long and row.post_id.isdecimal() and own.time_ms == first.time_ms


def rename(store: Store, posts: Sequence[tuple[StorablePost, int]]) -> None:
    """Gives posts an id of their own, each with a checksum of what sets it apart."""
    ids = [_id_with(post, checksum) for post, checksum in posts]
    store.put([Write(SERIES, "", key_of(0, post_id), b"") for post_id in set(ids)])
    for (post, _), post_id in zip(posts, ids, strict=True):
        for entry in post.entries.values():
            entry.row.post_id = post_id


def mind_aged_out(store: Store, posts: Iterable[StorablePost], mode: Mode) -> None:
    """Renames the posts whose id was another's, though that one's claim has aged out.

    Either the post was renamed while the claim stood, or the other's text has stayed for an alert.
    """
    if not (doubtful := [post for post in posts if not _has_unique_id(post, mode)]):
        return
    listed = set(starting_with(store, [_id_with(post, post.checksum) for post in doubtful]))
    texts = store.texts([post.row.post_id for post in doubtful if len(post.row.post_id) < MIN_UNIQUE_ID_CHARS])
    taken = [
        (post, post.checksum)
        for post in doubtful
        if _id_with(post, post.checksum) in listed
        or (post.row.network not in EDITABLE_NETWORKS and _differs(texts.get(post.row.post_id), post))
    ]
    if taken:
        rename(store, taken)


def starting_with(store: Store, starts: Collection[str]) -> list[str]:
    """The ids that posts were renamed to, and that begin with one of these."""
    if not store.pages([Span(SERIES, "")], 1)[0]:
        return []
    spans = [Span(SERIES, "", low := key_of(0, start)[:-1], low + END) for start in starts]
    return [name_of(cell.key) for page in store.pages(spans, 1 << 30) for cell in page]


def listings_of(post_ids: Iterable[str]) -> list[Span]:
    """What to drop when these posts age out."""
    keys = [key_of(0, post_id) for post_id in post_ids if SEPARATOR in post_id]
    return [Span(SERIES, "", key, just_after(key)) for key in keys]


def _has_unique_id(post: StorablePost, mode: Mode) -> bool:
    """A live source answers for its ids, and puts its name before them. A pipe does not."""
    row = post.row
    if mode == "live" and (":" in row.post_id or row.network not in ("plain", NEWS)):
        return True
    return row.network in EDITABLE_NETWORKS and len(row.post_id) >= MIN_UNIQUE_ID_CHARS and SEPARATOR not in row.post_id


def _differs(stored: bytes | None, post: StorablePost) -> bool:
    return stored is not None and text_in(stored) != text_in(post.text)


def _id_with(post: StorablePost, checksum: int) -> str:
    return f"{post.row.post_id}{SEPARATOR}{checksum:08x}"
