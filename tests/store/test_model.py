"""Drives both stores through everything that can happen to them, and compares them with a plain reference."""

import random
from collections import Counter, defaultdict
from math import log

import pytest

from stand_ins.market import ALWAYS, post
from tickerstorm.errors import StoreUnavailable
from tickerstorm.index import segments
from tickerstorm.index.reading import records_of
from tickerstorm.index.segments import code
from tickerstorm.store import base
from tickerstorm.times import DAY_MS, HOUR_MS, to_ms

COMPANIES = "AAPL", "MSFT", "KO", "UMI.BR"
HALF_LIFE_MS = 6 * HOUR_MS
PLAIN_MEANS = {"prior_weight": 0, "half_life_s": HALF_LIFE_MS // 1000}


class Reference:
    """The manual's rules, applied to the whole set of posts at once. Each text is a story."""

    def __init__(self):
        self.posts, self.deleted, self.duplicates = {}, set(), 0

    def take(self, posts, deleted):
        self.deleted.update(deleted)
        for one in posts:
            self.duplicates += one.row.post_id in self.posts
            self.posts.setdefault(one.row.post_id, one)

    def weighed(self, company):
        rows = [one.entries[company].row for one in self.posts.values() if company in one.entries]
        done = []
        for row in sorted(rows, key=lambda row: (row.time_ms, row.post_id)):
            if row.kind == "advert":
                done.append((row, 1))
                continue
            day = [
                (one, weight) for one, weight in done if one.time_ms >= row.time_ms - DAY_MS and one.kind != "advert"
            ]
            own = [other for other, _ in day if (other.author, other.kind) == (row.author, row.kind)]
            place = 1 + sum(other.fingerprint == row.fingerprint and weight > 0 for other, weight in day)
            share = 1 if place == 1 else log(2) / 2 ** (place.bit_length() - 1)
            is_repeat = len(own) >= 8 or any(other.fingerprint == row.fingerprint for other in own)
            done.append((row, 0 if is_repeat else share / (len(own) + 1)))
        return done

    def score(self, company, kind):
        own = [(row, weight) for row, weight in self.weighed(company) if row.kind == kind]
        faded = [(row.score, weight * 2 ** ((row.time_ms - own[-1][0].time_ms) / HALF_LIFE_MS)) for row, weight in own]
        return sum(score * weight for score, weight in faded) / sum(weight for _, weight in faded)


def made_up(rng, hour):
    text = rng.randrange(12)
    # Now and then a post is days late.
    late = rng.choice([0, 0, 0, 0.01, 0.5, 5, 60]) * rng.random()
    return post(
        round((-1) ** text * rng.uniform(0.1, 3), 4),
        round(hour - late, rng.choice([0, 3])),
        rng.sample(COMPANIES, rng.choice([1, 1, 2])),
        author=f"a{rng.randrange(rng.choice([2, 40]))}",
        text=f"t{text}",
        kind=rng.choice(["market"] * 4 + ["consumer", "advert"]),
    )


def crashing(market, rng, monkeypatch):
    """Makes the writer die just before or just after one of its next writes."""
    name, is_done = rng.choice(["claim", "once", "commit", "commit"]), rng.random() < 0.5
    write = getattr(market.store, name)

    def die(*arguments):
        if is_done:
            write(*arguments)
        raise StoreUnavailable("killed")

    monkeypatch.setattr(market.store, name, die)


@pytest.mark.parametrize("seed", range(3))
def test_a_store_agrees_with_the_reference_whatever_happens_to_its_writers(open_market, store_url, seed, monkeypatch):
    rng, reference, sent = random.Random(seed), Reference(), []
    monkeypatch.setattr(base, "JOURNAL_ENTRIES", 4)
    monkeypatch.setattr(segments, "MERGED_EVERY", 8)
    monkeypatch.setattr(segments, "MIN_SEGMENT_ROWS", 4)
    monkeypatch.setattr("tickerstorm.commit.timelines._ROWS_AHEAD", 25)

    def start():
        market = open_market(store_url, **PLAIN_MEANS)
        market.store.writes_per_commit = rng.choice([5, 50])
        return market

    writers = [start(), start()]
    for step in range(60):
        posts = [made_up(rng, 100.5 + 8 * (step // 4)) for _ in range(rng.randrange(12))] + rng.sample(
            sent, min(len(sent), 2)
        )
        deleted = [one.row.post_id for one in rng.sample(sent + posts, min(len(sent), rng.randrange(2)))]
        sent += posts
        reference.take(posts, deleted)
        # Mostly one writer goes on, while the other is paused with a state that grows stale.
        place = rng.random() < 0.25
        if rng.random() < 0.25:
            with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
                crashing(writers[place], rng, patch)
                writers[place].owner.commit(writers[place].admit(posts, deleted, f"batch {step}")[0])
                raise StoreUnavailable("killed before its ack")
            if rng.random() < 0.5:
                writers[place] = start()
        writers[place].owner.commit(writers[place].admit(posts, deleted, f"batch {step}")[0])
        if rng.random() < 0.2:
            rng.choice(writers).tidy()
    market = writers[0]
    before_checkpoints = market.figures()[1]
    market.tidy()
    market.owner.checkpoint()
    assert market.figures()[1] == before_checkpoints

    for company in COMPANIES:
        expected, update = reference.weighed(company), market[company]
        assert [(row.post_id, row.spam_weight / 1e6) for row in market.rows(company)] == [
            (row.post_id, pytest.approx(weight, abs=1e-6)) for row, weight in expected
        ]
        assert (update.mentions, to_ms(update.as_of)) == (len(expected), expected[-1][0].time_ms)
        assert update.score == pytest.approx(reference.score(company, "market"), abs=1e-3)
        assert update.consumer_score == pytest.approx(reference.score(company, "consumer"), abs=1e-3)
        hours = defaultdict(Counter)
        for row, weight in expected:
            hours[row.time_ms // HOUR_MS].update(mentions=1, weight=weight * (row.kind == "market"))
        assert [(to_ms(bar.start) // HOUR_MS, bar.mentions, bar.weight) for bar in market.bars("hour", company)] == [
            (hour, sums["mentions"], pytest.approx(sums["weight"], abs=1e-4)) for hour, sums in hours.items()
        ]
        indexed = records_of(market.store, company, *ALWAYS)[["time_ms", "story"]].tolist()
        assert sorted(indexed) == sorted((row.time_ms, code(row.story)) for row in market.rows(company))
        seqs = [data for _, data in market.store.read("updates", "", 5000) if f'"company":"{company}"'.encode() in data]
        assert [int(data.split(b'"seq":')[1].split(b",")[0]) for data in seqs] == list(range(1, update.seq + 1))
    counts = market.store.counts()
    assert (counts["scored"], counts["duplicate"]) == (len(reference.posts), reference.duplicates)
    assert set(market.store.texts(list(reference.posts))) == reference.posts.keys() - reference.deleted

    in_order = open_market(**PLAIN_MEANS)
    in_order.feed(list(reference.posts.values()))
    assert market.figures() == in_order.figures()
