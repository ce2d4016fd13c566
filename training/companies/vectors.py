"""Learns the context vectors: from posts where a cashtag settles the company, and from short descriptions."""

import gzip
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.companies.company import Company, read_rows
from tickerstorm.companies.folding import fold, name_key
from tickerstorm.languages import files_named
from training.companies.everyday import KEPT_LANGUAGES, frequencies
from training.companies.tables import HERE

Vector = dict[str, float]
Words = frozenset[str]

_NOT_PROSE = re.compile(r"https?://\S+|[@$]\w+|\bRT\b|\w+n['’]t\b")
_WORDS_PER_POST = 14
_LEARNED_WEIGHT = 0.6
"""A learned word counts for less than a described one: the posts are few, and of their day."""


def read_posts(public_data: Path) -> list[str]:
    with gzip.open(public_data / "market/tweets.jsonl.gz", "rt", encoding="utf-8") as lines:
        posts = [json.loads(line)["text"] for line in lines]
    for name in ("news-en", "events-en", "traders-en"):
        with (public_data / f"train/{name}.jsonl").open(encoding="utf-8") as rows:
            posts += [json.loads(row)["text"] for row in rows]
    return posts


def learn(companies: list[Company], posts: list[str]) -> dict[str, str]:
    """Each subject's row: the topics that it takes in, then its own words with their weights."""
    owners = {tag: company.id for company in companies for tag in company.cashtags}
    about: dict[str, set[Words]] = defaultdict(set)
    for post in posts:
        if len(tags := {tag[1:].upper() for tag in CASHTAG.findall(post)}) == 1 and (company := owners.get(tags.pop())):
            about[company].add(frozenset(filter(str.isalpha, fold(_NOT_PROSE.sub(" ", post)).split())))
    # At most 150 posts a company, or the market would be all about Apple.
    market = [words for group in about.values() for words in sorted(group, key=sorted)[:: len(group) // 150 + 1]]
    background = _shares(market)
    names = {word for c in companies if "known" in c.tags for n in (*c.names, *c.products) for word in fold(n).split()}

    rows = {}
    for topic, description in _topics().items():
        learned = _market_words(about, background, names) if topic == "market" else {}
        rows[f"+{topic}"] = _row(description, learned)
    for company_id, *_, description in read_rows(HERE / "known.tsv"):
        description = re.sub(r"\b(index|broker|outlet) ", "", description)
        rows[company_id] = _row(description, _typical_words(about[company_id], background))
    for spellings, description in read_rows(HERE / "meanings.tsv"):
        for spelling in spellings.split("|"):
            subject = spelling if spelling[0] == "$" else "_".join(fold(spelling).split())
            learned = _jargon(spelling, companies, about, background) if "+jargon" in description else {}
            rows[subject] = f"{rows.get(subject, '')} {_row(description.replace('+jargon', ''), learned)}".strip()
    return rows


def _topics() -> dict[str, str]:
    """Each topic's words, in all languages."""
    topics: dict[str, str] = defaultdict(str)
    for path in files_named("company_topics.tsv").values():
        for topic, words in read_rows(path):
            topics[topic] += f" {words}"
    return topics


def _zipf(word: str) -> float:
    return frequencies(KEPT_LANGUAGES).get(word, 0.0)


def _idf(word: str) -> float:
    """Inverse frequency in everyday language, on a log scale: 1 for a word rarer than one in 30,000."""
    return min(max((6.3 - _zipf(word)) / 1.8, 0.25), 1.0)


def _shares(posts: Iterable[Words]) -> Vector:
    posts = list(posts)
    return {word: count / len(posts) for word, count in Counter(word for post in posts for word in post).items()}


def _lift(word: str, share: float) -> float:
    """How many times as often these posts hold a word as everyday posts would."""
    return share / (_WORDS_PER_POST * 10 ** (max(_zipf(word), 2.0) - 9))


def _market_words(about: dict[str, set[Words]], background: Vector, names: set[str]) -> Vector:
    """The words of posts about many different companies that everyday language seldom uses."""
    spread = Counter(word for group in about.values() for word in frozenset().union(*group))
    found = [w for w, share in background.items() if spread[w] >= 25 and _lift(w, share) >= 25 and len(w) > 3]
    return {word: _LEARNED_WEIGHT * _idf(word) for word in found if word not in names}


def _typical_words(posts: set[Words], background: Vector, most: int = 25) -> Vector:
    """The top of the TF-IDF centroid of some posts, without what all market talk or all language has."""
    tf_idf = {
        word: math.log1p(share * len(posts)) * _idf(word)
        for word, share in _shares(posts).items()
        if share * len(posts) >= 5
        and share >= 5 * background.get(word, 0)
        and _lift(word, share) >= 40
        and len(word) > 3
    }
    top = sorted(tf_idf, key=lambda word: (-tf_idf[word], word))[:most]
    return {word: _LEARNED_WEIGHT * tf_idf[word] / tf_idf[top[0]] for word in top}


def _jargon(name: str, companies: list[Company], about: dict[str, set[Words]], background: Vector) -> Vector:
    """A name that is traders' jargon too, as "target" is, has that meaning beside another company's cashtag."""
    owner = next(company.id for company in companies if name in company.names)
    posts = {post for company, group in about.items() if company != owner for post in group if name_key(name) in post}
    return {word: weight for word, weight in _typical_words(posts, background).items() if word != name_key(name)}


def _row(description: str, learned: Vector) -> str:
    topics = [item for item in description.split() if item[0] == "+"]
    weights = dict(learned)
    for word in fold(" ".join(item for item in description.split() if item[0] != "+")).split():
        weights[word] = _idf(word)
        if len(word) > 3 and word[-1] != "s" and _zipf(word + "s") >= 2.5:
            weights[word + "s"] = _idf(word + "s")
    return " ".join([*topics, *(f"{word}:{weight:.2g}" for word, weight in sorted(weights.items()))])
