"""Why a company is moving: the questions about topics and related terms. Both ends of a period are included."""

from collections.abc import Sequence

from msgspec import Struct

from tickerstorm.choices import Desk
from tickerstorm.companies import Registry
from tickerstorm.errors import TickerstormError
from tickerstorm.queries import terms as term_queries
from tickerstorm.queries.lookup import kept_since
from tickerstorm.queries.posts import PostPage
from tickerstorm.queries.term_posts import posts_behind
from tickerstorm.settings import Settings
from tickerstorm.signals import topics as topic_signals
from tickerstorm.signals.tfidf import Ranked
from tickerstorm.state.records import text_in
from tickerstorm.store import Store
from tickerstorm.text.topics.terms import COMPANY, spelt
from tickerstorm.text.topics.vocabulary import Vocabulary, load_vocabulary, suggest_synonyms

SAMPLES_TRIED = 3
SPARE_TERMS = 5
MAX_WORD_CHARS = 200
WORDS_COMPARED = 5000


class Topic(Struct, frozen=True):
    """A word, a phrase or a company, with the posts that have it."""

    term: str
    count: int
    """Posts with different texts."""
    sentiment: float
    score: float
    """The TF-IDF by which terms are ranked."""
    estimated: bool
    """Whether `count` was scaled up from a sample."""
    sample_id: str
    sample: str | None
    """That post's text, unless it has expired or been deleted."""
    company: str | None = None
    """The id, if the term is a company."""


def topics(
    store: Store,
    settings: Settings,
    company: str,
    since_ms: int,
    until_ms: int,
    negative: bool = False,
    raw: bool = False,
    limit: int = 20,
) -> list[Topic]:
    """The terms that set a company and period apart, the leading one first. `company` is an id."""
    return _topics(store, _ranked_topics(store, settings, company, since_ms, until_ms, negative, raw, limit))


def topic_posts(
    store: Store,
    settings: Settings,
    company: str,
    term: str,
    since_ms: int,
    until_ms: int,
    negative: bool = False,
    raw: bool = False,
    after: str | None = None,
    limit: int = 20,
    listed: int = 20,
) -> PostPage:
    """The posts that one of a company's `topics` counts. `listed` was the limit of that list."""
    ranked = _ranked_topics(store, settings, company, since_ms, until_ms, negative, raw, listed)
    return posts_behind(store, ranked, term, company, after, limit)


def related(store: Store, settings: Settings, word: str, since_ms: int, until_ms: int, limit: int = 20) -> list[Topic]:
    """The terms and companies that go with a word, a phrase or a company. Empty if no post of the period has it."""
    return _topics(store, _ranked_related(store, settings, word, since_ms, until_ms, limit))


def related_posts(
    store: Store,
    settings: Settings,
    word: str,
    term: str,
    since_ms: int,
    until_ms: int,
    after: str | None = None,
    limit: int = 20,
    listed: int = 20,
    company: str | None = None,
) -> PostPage:
    """The same for a `related` term, whose posts may be of any company. See `posts_behind` for `company`."""
    ranked = _ranked_related(store, settings, word, since_ms, until_ms, listed)
    return posts_behind(store, ranked, term, company, after, limit)


def _ranked_topics(
    store: Store, settings: Settings, company: str, since_ms: int, until_ms: int, negative: bool, raw: bool, limit: int
) -> list[Ranked]:
    vocabulary = Vocabulary() if raw else load_vocabulary(settings)
    names = frozenset() if raw else topic_signals.own_names(Desk(settings, store).registry().get(company), company)
    return term_queries.about(store, vocabulary, company, names, _kept(store, since_ms, until_ms), limit, negative)


def _ranked_related(
    store: Store, settings: Settings, word: str, since_ms: int, until_ms: int, limit: int
) -> list[Ranked]:
    word = word.strip()[:MAX_WORD_CHARS]
    term = spelt(word.lstrip("@$"))
    if not term:
        raise TickerstormError(f"{word[:60]!r} is not a word: give a word, a phrase of two words or a company.")
    registry, vocabulary = Desk(settings, store).registry(), load_vocabulary(settings)
    period = _kept(store, since_ms, until_ms)

    def of_company(meanings: Sequence[str | None]) -> list[Ranked] | None:
        ids = [company for company in meanings if company]
        stored = store.company_records(ids) if ids else {}
        company = next((company for company in ids if company in stored), None)
        if company is None:
            return None
        names = topic_signals.own_names(registry.get(company), company)
        return term_queries.about(store, vocabulary, company, names, period, limit + SPARE_TERMS, companies=True)

    # CAT and $cat are Caterpillar, while cat is a word for as long as some post has it.
    ticker = [word, registry.by_ticker(word)]
    ranked = of_company(
        [*(ticker if word.isupper() or word[0] == "$" else ()), *(c.id for c in registry.by_name(word))]
    )
    if ranked is None:
        listed = registry.get(ticker[1] or "")
        ranked = of_company(ticker) if listed and "bare" in listed.tags else None
    if ranked is None:
        ranked = term_queries.along_with(store, vocabulary, term, period, limit + SPARE_TERMS)
    return _companies_once(registry, ranked or of_company(ticker) or [])[:limit]


def synonyms(
    store: Store, settings: Settings, company: str | None, since_ms: int, until_ms: int, similarity: float = 0.9
) -> list[tuple[str, str]]:
    """Pairs of a leading word and a synonym for a person to review, beyond those of the synonyms file in force."""
    counts = term_queries.word_counts(store, load_vocabulary(settings), company, _kept(store, since_ms, until_ms))
    by_frequency = sorted(counts, key=lambda word: (-counts[word], len(word), word))
    return suggest_synonyms(by_frequency[:WORDS_COMPARED], similarity)


def _kept(store: Store, since_ms: int, until_ms: int) -> tuple[int, int]:
    return max(since_ms, kept_since(store).get("topics", since_ms)), until_ms


def _companies_once(registry: Registry, ranked: Sequence[Ranked]) -> list[Ranked]:
    """Leaves out the words that only name a company which is listed itself."""
    listed = [company for one in ranked if one.term[0] == COMPANY and (company := registry.get(one.term[1:]))]
    names = {spelt(name) for company in listed for name in (company.name, *company.names, *company.cashtags)}
    return [one for one in ranked if one.term not in names]


def _topics(store: Store, ranked: Sequence[Ranked]) -> list[Topic]:
    # Texts expire, so the newest posts are the likeliest to have one.
    newest = [
        sorted([(post.time_ms, post.post_id) for post, _ in one.posts])[: -SAMPLES_TRIED - 1 : -1] for one in ranked
    ]
    texts = store.texts(list({post_id for posts in newest for _, post_id in posts}))
    found = []
    for one, posts in zip(ranked, newest, strict=True):
        count = sum([weight for _, weight in one.posts])
        sentiment = sum([post.sentiment * weight for post, weight in one.posts]) / count
        post_id = next((post_id for _, post_id in posts if post_id in texts), posts[0][1])
        found.append(
            Topic(
                term=one.term.removeprefix(COMPANY),
                count=round(count),
                sentiment=round(sentiment, 4),
                score=round(one.score, 4),
                estimated=count != len(one.posts),
                sample_id=post_id,
                sample=text_in(texts[post_id]) if post_id in texts else None,
                company=one.term[1:] if one.term[0] == COMPANY else None,
            )
        )
    return found
