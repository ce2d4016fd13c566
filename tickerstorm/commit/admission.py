"""Settles the fate of each input of a batch, once, before its rows part by company."""

import logging
from collections import Counter, defaultdict

import msgspec

from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.batch import DEAD_LETTER, Entries, ScoredBatch, StorablePost
from tickerstorm.errors import StoreDamaged
from tickerstorm.state.records import (
    DAYS_WITH_POSTS,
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

GRACE_MS = {"live": HOUR_MS, "replay": MINUTE_MS, "demo": MINUTE_MS}
"""However fast rows age out, a post that is no further behind the newest than this is still counted."""

CASHTAGS_FROM_A_BATCH = 100


def admit(access: StoreAccess, batch_id: str, batch: ScoredBatch) -> tuple[Entries, dict[str, int]]:
    """Gives the rows to commit, and how many inputs met each fate. It can be repeated, here or in another process.

    `batch_id` is the same for every attempt at a batch, and differs between all batches, also across restarts.
    """
    tally, store, header = batch.tally, access.store, access.header()
    if tally.hours:
        store.observe(tally.hours, tally.newest_ms)
    if tally.deleted:
        store.delete_texts(tally.deleted)
    fates = Counter({**tally.dropped, "deletion": len(tally.deleted), DEAD_LETTER: len(tally.dead)})

    posts: dict[str, StorablePost] = {}
    requests, texts = [], []
    too_late_ms, ttl_s = _too_late_ms(access, header, batch_id, batch), access.settings.text_retention_s
    for post in batch.posts:
        row = post.row
        if row.post_id in posts:
            fates["duplicate"] += 1
        elif too_late_ms is not None and row.time_ms <= too_late_ms:
            fates["too-late"] += 1
        else:
            posts[row.post_id] = post
            claim = Claim(row.post_id, row.time_ms, row.text_id, tuple(post.entries))
            requests.append(ClaimRequest(claim, f"{row.time_ms} {post.checksum} {batch_id}"))
            texts.append(KeptText(claim.text_id, row.time_ms, post.text, ttl_s))
    known = store.claim(requests, texts) if requests else {}

    entries: Entries = defaultdict(list)
    days: Counter[int] = Counter()
    for post_id, post in posts.items():
        is_ours, stands = _against(post, known[post_id], batch_id) if post_id in known else (True, True)
        if is_ours:
            days[post.row.time_ms // DAY_MS] += 1
        else:
            fates["duplicate"] += 1
        if stands:
            for company, entry in post.entries.items():
                entries[company].append(entry)

    # Scored posts were counted as they were claimed.
    unknown = Counter(tally.unknown_cashtags).most_common(CASHTAGS_FROM_A_BATCH)
    counters = {
        FATES: +fates,
        DAYS_WITH_POSTS: {str(day): n for day, n in days.items()},
        UNKNOWN_CASHTAGS: {f"{tally.newest_ms // DAY_MS} {tag}": n for tag, n in unknown},
    }
    letters = [msgspec.json.encode(dead) for dead in tally.dead]
    if any(counters.values()) and store.once(batch_id, counters, [("dead-letters", letter) for letter in letters]):
        for dead in tally.dead[:3]:
            log.warning("The post %s made the %s step fail, and was set aside: %s", dead.id, dead.step, dead.reason)
    fates[SCORED] = days.total()
    return entries, dict(+fates)


def _too_late_ms(access: StoreAccess, header: Header, batch_id: str, batch: ScoredBatch) -> int | None:
    """Up to this time posts are dropped, since their rows may have aged out and they would be counted twice."""
    aged_ms = header.rows_from_ms
    if aged_ms is None or all(post.row.time_ms > aged_ms for post in batch.posts) or access.store.has_used(batch_id):
        return aged_ms
    return min(aged_ms, header.clock_ms - GRACE_MS[access.mode])


def _against(post: StorablePost, version: str, batch_id: str) -> tuple[bool, bool]:
    """Whether a known post was claimed by this very batch, and whether its rows go on, with the first one's time.

    The same text goes on, since whoever claimed it may have died before committing its rows.
    """
    try:
        time_ms, checksum, claimed_by = version.split(" ", 2)
        for entry in post.entries.values():
            entry.row.time_ms = int(time_ms)
        return claimed_by == batch_id, int(checksum) == post.checksum
    except ValueError:
        raise StoreDamaged("a post's version cannot be read") from None
