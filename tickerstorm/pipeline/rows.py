"""Turns a post's mentions into what the store keeps of it."""

from collections.abc import Sequence
from zlib import crc32

import msgspec

from tickerstorm.commit.batch import StorablePost
from tickerstorm.records import OUTLETS, Link, Mention, Post
from tickerstorm.scoring.spam import audience, fingerprint, text_weight
from tickerstorm.settings import Settings
from tickerstorm.signals.rows import term_hashes
from tickerstorm.state.records import Text
from tickerstorm.state.rows import FULL_WEIGHT, Entry, Row
from tickerstorm.text.likeness import shows_a_fall, sketch
from tickerstorm.text.subject import Subject
from tickerstorm.times import to_ms

_encode = msgspec.json.Encoder().encode


def prepared(
    post: Post, links: Sequence[Link], mentions: Sequence[Mention], subject: Subject, settings: Settings
) -> StorablePost:
    filing = post.is_notice
    # Outlets write their own summaries under one headline.
    told = post.text.partition("\n")[0] if post.network in OUTLETS else post.text
    # Filings are worded alike, and each is a story of its own.
    same = f"{crc32(post.id.encode()):08x}" if filing else fingerprint(told) + "-" * shows_a_fall(told)
    origin = post.id, to_ms(post.created_at), post.author, same, post.original_id, post.network
    weight = text_weight(post.text, links) if settings.spam_weights else 1.0
    shared = (
        max(1, round(weight * FULL_WEIGHT)),
        subject.kind,
        0 if filing else round(getattr(settings, f"{subject.kind}_weight") * FULL_WEIGHT),
        round(audience(post.followers, settings.typical_followers) * FULL_WEIGHT),
        b"" if filing else sketch(told),
        term_hashes(subject.terms),
        post.url,
    )
    entries, words = {}, {}
    for m in mentions:
        fields = *origin, m.via, m.label, m.sentiment, m.retweet, m.follower, m.score, m.event, *shared
        row = Row(*fields, impact=m.impact, is_notice=filing)
        if not m.counts:
            row.kind_weight = 0
        entries[m.company] = Entry(row, subject.terms, post.fresh)
        if m.words:
            words[m.company] = m.words
    return StorablePost(crc32(post.text.encode()), _encode(Text(post.text, words)).decode(), entries)
