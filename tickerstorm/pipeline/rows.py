"""Turns a post's mentions into what the store keeps of it."""

from collections.abc import Sequence
from zlib import crc32

import msgspec

from tickerstorm.commit.batch import StorablePost
from tickerstorm.index.words import word_hashes
from tickerstorm.records import OUTLETS, Kind, Link, Mention, Post
from tickerstorm.scoring.details import details
from tickerstorm.scoring.spam import audience, fingerprint, text_weight
from tickerstorm.settings import Settings
from tickerstorm.signals.rows import term_hashes
from tickerstorm.signals.weights import impact_weight
from tickerstorm.state.records import Text
from tickerstorm.state.rows import FULL_WEIGHT, Entry, Row
from tickerstorm.text.likeness import shows_a_fall, sketch
from tickerstorm.times import to_ms

_encode = msgspec.json.Encoder().encode


def prepared(
    post: Post,
    links: Sequence[Link],
    mentions: Sequence[Mention],
    kind: Kind,
    terms: tuple[str, ...],
    settings: Settings,
) -> StorablePost:
    is_notice, from_outlet = post.is_notice, post.network in OUTLETS
    kind_weight = 0 if is_notice else round(getattr(settings, f"{kind}_weight") * FULL_WEIGHT)
    counts = bool(kind_weight) and any(mention.counts for mention in mentions)
    # Outlets write their own summaries under one headline.
    told = post.text.partition("\n")[0] if from_outlet else post.text
    same, sketched, weight = "", b"", 1.0
    if is_notice:
        # Notices are worded alike, and are no copies for that.
        same = f"{crc32(post.id.encode()):08x}"
    elif counts or kind == "consumer":
        falls = shows_a_fall(told)
        same = fingerprint(told) + "-" * falls
        sketched = sketch(told, falls) if counts else b""
        weight = text_weight(post.text, links) if settings.spam_weights else 1.0
    origin = post.id, to_ms(post.created_at), post.author, same, post.original_id, post.network
    reach = round(audience(post.followers, settings.typical_followers) * FULL_WEIGHT)
    shared = max(1, round(weight * FULL_WEIGHT)), kind, 0, reach, b"", term_hashes(terms), post.url
    found_by = word_hashes(post.text, post.author)
    entries, words = {}, {}
    for link, m in zip(links, mentions, strict=True):
        fields = *origin, m.via, m.label, m.sentiment, m.retweet, m.follower, m.score, m.event, *shared
        row = Row(*fields)
        row.impact, row.is_notice = m.impact, is_notice
        if counts and m.counts:
            row.kind_weight, row.sketch, row.is_bare = kind_weight, sketched, not sketched and not from_outlet
        if from_outlet and row.is_news:
            row.impact_weight, row.details = impact_weight(m.impact), details(told, link.spans, m.event)
        entries[m.company] = Entry(row, terms if row.kind_weight else (), post.fresh, found_by)
        if m.words:
            words[m.company] = m.words
    return StorablePost(crc32(post.text.encode()), _encode(Text(post.text, words)).decode(), entries)
