"""Ranks the terms of some posts by how much they set those posts apart from others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, filterfalse, islice
from math import log

from msgspec import Struct

from tickerstorm.signals.samples import SEPARATOR, Sampled, Weighed
from tickerstorm.text.topics.vocabulary import Vocabulary

CANDIDATES_PER_TERM = 10
POSTS_FOR_CANDIDATES = 800
"""Posts come in the order of their hashes, so the first are a fair sample in which to look for common terms."""

RAREST_SHARE = 0.003
"""Any term is taken to be in this share of other posts, since their sample cannot tell rare from absent."""

RAREST_COMPLAINT = 0.03
"""The same for negative posts. A complaint matters by how many make it, more than by how unusual its words are."""

LONE_POST = 0.1

PHRASE_SHARE = 0.55
"""A phrase replaces a word if it accounts for this share of the word's posts."""

DETAIL = 0.4
"""What is left of the score of a phrase that is the lesser part of a higher word's posts, and of its own words."""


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
    rarest: float = RAREST_SHARE,
) -> list[Ranked]:
    """The leading terms. `others` are groups of posts to compare with: a term is as common as in any one of them."""
    bags = _bags([post for post, _ in posts], vocabulary)
    leaders = _candidates(bags, vocabulary, unwanted, CANDIDATES_PER_TERM * max(limit, 20))
    forms = frozenset(leaders)

    places: dict[str, list[int]] = defaultdict(list)
    for place, bag in enumerate(bags):
        for form in forms.intersection(bag):
            places[leaders[form]].append(place)
    holders = {term: list(map(posts.__getitem__, dict.fromkeys(found))) for term, found in places.items()}

    own = {post.hash for post, _ in posts}
    shares = dict.fromkeys(holders, 0.0)
    for group in others:
        group = [post for post in group if post.hash not in own]
        elsewhere = Counter(filter(None, map(leaders.get, chain.from_iterable(_bags(group, vocabulary)))))
        for term, n in elsewhere.items():
            # A post may have a word in two forms.
            shares[term] = max(shares[term], min(n, len(group)) / (len(group) + 5))

    total = sum(weight for _, weight in posts)
    scores = {term: _frequency(held) / total * _idf(shares[term], rarest) for term, held in holders.items()}
    chosen = _without_overlap(scores, holders, leaders, limit)
    return [Ranked(term, score, holders[term]) for term, score in chosen.items()]


def _candidates(
    bags: Sequence[Sequence[str]], vocabulary: Vocabulary, unwanted: Callable[[str], bool], count: int
) -> dict[str, str]:
    """The commonest terms in all their forms, each with the form that is shown: a leading word, or the commonest."""
    seen = Counter(chain.from_iterable(bags[:POSTS_FOR_CANDIDATES]))
    few = len(bags) <= 50
    common = sorted([term for term, n in seen.items() if n > 1 or (few and " " not in term)])
    chosen = list(islice(filterfalse(unwanted, sorted(common, key=seen.__getitem__, reverse=True)), count))
    leading = set(vocabulary.synonyms.values())
    leaders = {term: term for term in chosen if term in leading}
    for term in [*leaders, *chosen]:
        if leaders.setdefault(term, term) == term:
            for form in vocabulary.forms(term):
                if form not in leaders and not unwanted(form):
                    leaders[form] = term
    return leaders


def _bags(posts: Sequence[Sampled], vocabulary: Vocabulary) -> list[list[str]]:
    return vocabulary.tidied([post.terms[1:-1].split(SEPARATOR) for post in posts])


def _frequency(held: Sequence[Weighed]) -> float:
    """The heaviest post hardly counts: one post makes no topic, however many it stands for."""
    weights = [weight for _, weight in held]
    return sum(weights) - max(weights) + LONE_POST


def _idf(share: float, rarest: float) -> float:
    return log((1 + rarest) / (share + rarest))


def _without_overlap(
    scores: dict[str, float], holders: dict[str, list[Weighed]], leaders: dict[str, str], limit: int
) -> dict[str, float]:
    """The best terms, where a word gives its place to a phrase that accounts for most of it."""
    parts = {term: [leaders.get(word, word) for word in term.split(" ")] for term in scores if " " in term}
    phrases: dict[str, list[str]] = defaultdict(list)
    lowered: dict[str, float] = {}
    for phrase in sorted(parts, key=lambda phrase: (-scores[phrase], phrase)):
        words, size = [word for word in parts[phrase] if word in scores], len(holders[phrase])
        covered = [word for word in words if size > 2 and size >= PHRASE_SHARE * len(holders[word])]
        for word in covered:
            phrases[word].append(phrase)
        if any(scores[word] > scores[phrase] and size < PHRASE_SHARE * len(holders[word]) for word in words):
            lowered |= {term: DETAIL * scores[term] for term in (phrase, *covered)}
    scores = scores | lowered
    chosen: dict[str, float] = {}
    taken: set[str] = set()
    for term in sorted(scores, key=lambda term: (-scores[term], " " in term, term)):
        score, fitting = scores[term], phrases.get(term, ())
        if any(phrase in chosen for phrase in fitting):
            continue
        term = next((phrase for phrase in fitting if taken.isdisjoint(parts[phrase])), term)
        if term in parts:
            # One headline has many phrases that overlap, and one of them is enough.
            if not taken.isdisjoint(parts[term]):
                continue
            taken.update(parts[term])
        chosen[term] = score
        if len(chosen) == limit:
            break
    return chosen
