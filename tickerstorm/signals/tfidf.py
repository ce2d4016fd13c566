"""Ranks the terms of some posts by how much they set those posts apart from others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from math import log

from msgspec import Struct

from tickerstorm.signals.samples import SEPARATOR, Sampled, Weighed
from tickerstorm.text.topics.vocabulary import Vocabulary

CANDIDATES_PER_TERM = 10
POSTS_FOR_CANDIDATES = 800
"""Posts come in the order of their hashes, so the first are a fair sample in which to look for common terms."""

RAREST_SHARE = 0.003
"""Any term is taken to be in this share of other posts, since their sample cannot tell rare from absent."""

LONE_POST = 0.1

PHRASE_SHARE = 0.55
"""A phrase replaces a word if it accounts for this share of the word's posts."""


class Ranked(Struct, frozen=True):
    term: str
    score: float
    posts: list[Weighed]


def rank(
    posts: Sequence[Weighed],
    others: Sequence[Sequence[Sampled]],
    vocabulary: Vocabulary,
    unwanted: Callable[[str], bool],
    limit: int,
) -> list[Ranked]:
    """The leading terms. `others` are groups of posts to compare with: a term is as common as in any one of them."""
    bags = _bags([post for post, _ in posts], vocabulary)
    seen = Counter(chain.from_iterable(bags[:POSTS_FOR_CANDIDATES]))
    repeated = [term for term, n in seen.items() if n > 1]
    candidates: set[str] = set()
    for terms in (
        repeated,
        [] if len(posts) > 50 else [term for term, n in seen.items() if n == 1 and " " not in term],
    ):
        for term in sorted(sorted(terms), key=seen.__getitem__, reverse=True):
            if len(candidates) >= CANDIDATES_PER_TERM * max(limit, 20):
                break
            if not unwanted(term):
                candidates.add(term)

    holders: dict[str, list[Weighed]] = defaultdict(list)
    for weighed, bag in zip(posts, bags, strict=True):
        for term in candidates.intersection(bag):
            holders[term].append(weighed)

    own = {post.hash for post, _ in posts}
    shares = dict.fromkeys(candidates, 0.0)
    for group in others:
        group = [post for post in group if post.hash not in own]
        elsewhere = Counter(filter(candidates.__contains__, chain.from_iterable(_bags(group, vocabulary))))
        for term, n in elsewhere.items():
            shares[term] = max(shares[term], n / (len(group) + 5))

    total = sum(weight for _, weight in posts)
    scores = {term: _frequency(held) / total * _idf(shares[term]) for term, held in holders.items()}
    chosen = _without_overlap(scores, holders, limit)
    return [Ranked(term, score, holders[term]) for term, score in chosen.items()]


def _bags(posts: Sequence[Sampled], vocabulary: Vocabulary) -> list[list[str]]:
    return vocabulary.tidied([post.terms[1:-1].split(SEPARATOR) for post in posts])


def _frequency(held: Sequence[Weighed]) -> float:
    """The heaviest post hardly counts: one post makes no topic, however many it stands for."""
    weights = [weight for _, weight in held]
    return sum(weights) - max(weights) + LONE_POST


def _idf(share: float) -> float:
    return log((1 + RAREST_SHARE) / (share + RAREST_SHARE))


def _without_overlap(scores: dict[str, float], holders: dict[str, list[Weighed]], limit: int) -> dict[str, float]:
    """The best terms, where a word gives its place to a phrase that accounts for most of it."""
    order = sorted(scores, key=lambda term: (-scores[term], " " in term, term))
    phrases: dict[str, list[str]] = defaultdict(list)
    for phrase in order:
        if " " in phrase and len(holders[phrase]) > 2:
            for word in phrase.split(" "):
                phrases[word].append(phrase)
    chosen: dict[str, float] = {}
    taken: set[str] = set()
    for term in order:
        score = scores[term]
        fitting = [
            phrase for phrase in phrases.get(term, ()) if len(holders[phrase]) >= PHRASE_SHARE * len(holders[term])
        ]
        if any(phrase in chosen for phrase in fitting):
            continue
        term = next((phrase for phrase in fitting if taken.isdisjoint(phrase.split(" "))), term)
        if " " in term:
            # One headline has many phrases that overlap, and one of them is enough.
            if not taken.isdisjoint(term.split(" ")):
                continue
            taken.update(term.split(" "))
        chosen[term] = score
        if len(chosen) == limit:
            break
    return chosen
