"""Settles the fate of each input of a batch, once, before its rows part by company."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from tickerstorm.commit import shared_ids
from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.batch import DEAD_LETTER, Entries, ScoredBatch, StorablePost
from tickerstorm.commit.muting import silence
from tickerstorm.commit.shared_ids import Version
from tickerstorm.index import segments
from tickerstorm.records import NEWS
from tickerstorm.state.records import (
    DAYS_WITH_POSTS,
    EXPIRING_NETWORK,
    FATES,
    SCORED,
    UNKNOWN_CASHTAGS,
    Claim,
    ClaimRequest,
    Header,
    KeptText,
)
from tickerstorm.times import DAY_MS, HOUR_MS, MINUTE_MS

log = logging.getLogger(__name__)

DUPLICATE, TOO_LATE = "duplicate", "too-late"

GRACE_MS = {"live": HOUR_MS, "replay": MINUTE_MS, "demo": MINUTE_MS}
"""However fast rows age out, a post that is no further behind the newest than this is still counted."""

CASHTAGS_FROM_A_BATCH = 100


def admit(access: StoreAccess, batch_id: str, batch: ScoredBatch) -> tuple[Entries, dict[str, int]]:
    """Gives the rows to commit, and how many inputs met each fate. It can be repeated, here or in another process.

    `batch_id` is the same for every attempt at a batch, and differs between all batches, also across restarts.
    """
    tally, store, header = batch.tally, access.store, access.header()
    if tally.hours or tally.newest_ms > header.newest_ms:
        store.observe(tally.hours, tally.newest_ms)
    if tally.deleted:
        sharing = shared_ids.starting_with(store, [post_id + shared_ids.SEPARATOR for post_id in tally.deleted])
        store.delete_texts([*tally.deleted, *sharing])

    posts = batch.posts
    if (too_late_ms := _too_late_ms(access, header, batch_id, batch)) is not None:
        posts = [post for post in posts if post.row.time_ms > too_late_ms]
        shared_ids.mind_aged_out(store, posts, access.mode)
    own, repeated = _claim(access, batch_id, posts)

    silence([*own, *repeated], access.choices.get().mutes)

    # A repeated post goes on too, since whoever claimed it may have died before committing its rows.
    entries: Entries = defaultdict(list)
    for post in (*own, *repeated):
        for company, entry in post.entries.items():
            entries[company].append(entry)

    # Scored posts were counted as they were claimed.
    fates = Counter(tally.dropped)
    fates.update({"deletion": len(tally.deleted), DEAD_LETTER: len(tally.dead)})
    fates.update({TOO_LATE: len(batch.posts) - len(posts), DUPLICATE: len(posts) - len(own)})
    unknown = Counter(tally.unknown_cashtags).most_common(CASHTAGS_FROM_A_BATCH)
    counters = {
        FATES: +fates,
        DAYS_WITH_POSTS: {str(day): n for day, n in Counter([post.row.time_ms // DAY_MS for post in own]).items()},
        UNKNOWN_CASHTAGS: {f"{tally.newest_ms // DAY_MS} {tag}": n for tag, n in unknown},
    }
    letters = [msgspec.json.encode(dead) for dead in tally.dead]
    if any(counters.values()) and store.once(batch_id, counters, [("dead-letters", letter) for letter in letters]):
        for dead in tally.dead[:3]:
            log.warning("The post %s made the %s step fail, and was set aside: %s", dead.id, dead.step, dead.reason)
    fates[SCORED] = len(own)
    return entries, dict(+fates)


def _too_late_ms(access: StoreAccess, header: Header, batch_id: str, batch: ScoredBatch) -> int | None:
    """Up to this time posts are dropped, since their rows may have aged out and they would be counted twice."""
    aged_ms = header.rows_from_ms
    if aged_ms is None or all(post.row.time_ms > aged_ms for post in batch.posts) or access.store.has_used(batch_id):
        return aged_ms
    return min(aged_ms, header.clock_ms - GRACE_MS[access.mode])


def _claim(
    access: StoreAccess, batch_id: str, posts: Sequence[StorablePost]
) -> tuple[list[StorablePost], list[StorablePost]]:
    """Gives the posts that this batch claimed, and those that an earlier one claimed with the same text.

    Both get the time of the claim. The rest are later versions, or copies within the batch.
    """
    own: dict[str, StorablePost] = {}
    repeated: dict[str, StorablePost] = {}
    textless: list[StorablePost] = []
    from_earlier_format: list[StorablePost] = []
    while posts:
        requests: dict[str, ClaimRequest] = {}
        texts = []
        for post in posts:
            if (row := post.row).post_id not in requests:
                claim = Claim(row.post_id, row.time_ms, row.text_id, tuple(post.entries))
                requests[row.post_id] = ClaimRequest(claim, str(Version.of(post, batch_id)))
                texts.append(_text_of(access, post))
        known = access.store.claim(list(requests.values()), texts)
        others = []
        for post in posts:
            post_id = post.row.post_id
            if post_id not in known and post_id not in own:
                own[post_id] = post
                if post.row.text_id in known:
                    textless.append(post)
                continue
            version, first = Version.of(post, batch_id), Version.read(known.get(post_id) or requests[post_id].version)
            if not shared_ids.is_same_post(post, version, first, access.mode):
                others.append((post, version.checksum if version.checksum != first.checksum else version.author or 0))
            elif version.checksum == first.checksum and post_id not in own and post_id not in repeated:
                (own if first.batch_id == batch_id else repeated)[post_id] = post
                for entry in post.entries.values():
                    entry.row.time_ms = first.time_ms
                textless.append(post)
                if first.author is None:
                    from_earlier_format.append(post)
            elif first.author is None and post.row.network == NEWS:
                textless.append(post)
                from_earlier_format.append(post)
        if others:
            shared_ids.rename(access.store, others)
        posts = [post for post, _ in others]
    if from_earlier_format:
        _index_lost_texts(access, batch_id, from_earlier_format)
    if textless:
        access.store.put_texts([_text_of(access, post) for post in textless])
    return list(own.values()), list(repeated.values())


def _text_of(access: StoreAccess, post: StorablePost) -> KeptText:
    row = post.row
    ttl_s = access.settings.text_retention_s if row.network == EXPIRING_NETWORK else None
    return KeptText(row.text_id, row.time_ms, post.text, ttl_s)


def _index_lost_texts(access: StoreAccess, batch_id: str, posts: Sequence[StorablePost]) -> None:
    """A text that had expired when its store was migrated has no words in the index."""
    kept = access.store.texts([post.row.text_id for post in posts])
    lost = [
        (company, entry) for post in posts if post.row.text_id not in kept for company, entry in post.entries.items()
    ]
    if lost:
        access.store.put(segments.of_words(batch_id, lost))
