"""Why a company is moving: the questions about topics, related terms and events. Both ends of a period are included."""

from collections.abc import Sequence

from msgspec import Struct

from tickerstorm.companies import Registry, load_registry
from tickerstorm.errors import TickerstormError
from tickerstorm.queries import events as event_queries
from tickerstorm.queries import posts as kept_posts
from tickerstorm.queries import terms as term_queries
from tickerstorm.queries.lookup import kept_since
from tickerstorm.records import Event
from tickerstorm.settings import Settings
from tickerstorm.signals import topics as topic_signals
from tickerstorm.signals.company_record import NEVER_MS
from tickerstorm.signals.tfidf import Ranked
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
    vocabulary = Vocabulary() if raw else load_vocabulary(settings)
    names = frozenset() if raw else topic_signals.own_names(load_registry(settings).get(company), company)
    return _topics(
        store, term_queries.about(store, vocabulary, company, names, _kept(store, since_ms, until_ms), limit, negative)
    )


def related(store: Store, settings: Settings, word: str, since_ms: int, until_ms: int, limit: int = 20) -> list[Topic]:
    """The terms and companies that go with a word, a phrase or a company. Empty if no post of the period has it."""
    word = word.strip()[:MAX_WORD_CHARS]
    term = spelt(word.lstrip("@$"))
    if not term:
        raise TickerstormError(f"{word[:60]!r} is not a word: give a word, a phrase of two words or a company.")
    registry, vocabulary, period = load_registry(settings), load_vocabulary(settings), _kept(store, since_ms, until_ms)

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
    return _topics(store, _companies_once(registry, ranked or of_company(ticker) or [])[:limit])


def events(store: Store, settings: Settings, company: str | None, since_ms: int, until_ms: int) -> list[Event]:
    """The events of one company or all that overlap a period, the newest first."""
    header = store.header()
    if header is None:
        return []
    kept_ms = kept_since(store).get("events", NEVER_MS)
    return event_queries.between(
        store, company, (since_ms, until_ms), kept_ms, load_registry(settings).name, header.mode
    )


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
    texts = kept_posts.texts(store, [post_id for posts in newest for _, post_id in posts])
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
                sample=texts[post_id].text if post_id in texts else None,
                company=one.term[1:] if one.term[0] == COMPANY else None,
            )
        )
    return found
