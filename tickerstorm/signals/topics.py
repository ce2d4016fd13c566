"""What is said about a company, or along with a word, from the samples of posts."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from tickerstorm.companies import Company, load_registry
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.signals import samples
from tickerstorm.signals.cells import Cells
from tickerstorm.signals.samples import DAILY, HOURLY, SEPARATOR, Sampled, Weighed
from tickerstorm.signals.tfidf import RAREST_COMPLAINT, RAREST_SHARE, Ranked, rank
from tickerstorm.state import CellReader, Entry, Key
from tickerstorm.text.topics.terms import COMPANY, spelt, unaccented
from tickerstorm.text.topics.vocabulary import Vocabulary, load_vocabulary
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY

log = logging.getLogger(__name__)

KINDS = (HOURLY, DAILY)

# What a query reads is bounded, so that its time does not grow with the stream.
MAX_POSTS = 2000
MAX_OTHER_POSTS = 600
MAX_SEARCHED_BYTES = 2 << 20
NEARBY_DAYS = 30

TERMS_IN_AN_ALERT = 5


def wanted(company: str, entries: Sequence[Entry]) -> Iterable[Key]:
    """The cells that `add` will read."""
    hours = samples.places(company, entries)
    return [*hours, *{samples.day_key(company, key[1]) for key in hours}]


def add(cells: Cells, company: str, entries: Sequence[Entry], first_days: Mapping[str, int]) -> None:
    """Takes in rows that are new to the store."""
    samples.add(cells, company, entries, first_days)


def leading(store: CellReader, settings: Settings, company: str, since_ms: int, until_ms: int) -> tuple[str, ...]:
    """The few terms that an alert carries. They are set against the company's own week, which is quick to read."""
    posts = samples.distinct(_posts(store, company, since_ms, until_ms), MAX_POSTS)
    if not posts:
        return ()
    before = _other_days(store, company, since_ms, until_ms, range(since_ms // DAY_MS - 7, since_ms // DAY_MS + 1))
    vocabulary = _alert_vocabulary(settings, until_ms // HOUR_MS)
    names = own_names(load_registry(settings).get(company), company)
    ranked = rank(posts, [before], vocabulary, _Unwanted(vocabulary, names), TERMS_IN_AN_ALERT)
    return tuple(one.term for one in ranked if len(one.posts) > 1 or len(ranked[0].posts) == 1)


@lru_cache(maxsize=1)
def _alert_vocabulary(settings: Settings, _hour: int) -> Vocabulary:
    """Read anew each hour. A file that is broken while a stream runs must not stop its commits."""
    try:
        return load_vocabulary(settings)
    except TickerstormError as error:
        log.warning("Alerts use only the shipped noise words for now. %s", error)
        return load_vocabulary(Settings())


def about(
    store: CellReader,
    vocabulary: Vocabulary,
    company: str,
    names: frozenset[str],
    period: tuple[int, int],
    limit: int,
    negative: bool = False,
    companies: bool = False,
) -> list[Ranked]:
    """The terms that set a company's period apart from its other days and from other companies."""
    every = _posts(store, company, *period)
    posts = samples.distinct([weighed for weighed in every if weighed[0].negative] if negative else every, MAX_POSTS)
    if not posts:
        return []
    days = sorted({post.time_ms // DAY_MS for post, _ in posts})
    nearby = [*range(days[0] - NEARBY_DAYS, days[0] + 1), *range(days[-1], days[-1] + NEARBY_DAYS + 1)]
    last_day = [cell for cell in store.scan(DAILY, days[-1], days[-1]) if cell[0][2] != company]
    others = [_other_days(store, company, *period, nearby), _some(last_day)]
    if negative:
        others.append([post for post, _ in samples.distinct([w for w in every if not w[0].negative], MAX_OTHER_POSTS)])
    rarest = RAREST_COMPLAINT if negative else RAREST_SHARE
    return rank(posts, others, vocabulary, _Unwanted(vocabulary, names, companies), limit, rarest)


def along_with(
    store: CellReader, vocabulary: Vocabulary, term: str, period: tuple[int, int], limit: int
) -> list[Ranked] | None:
    """The terms that set the posts with a term apart from the period's other posts. None if no post has it."""
    term = vocabulary.leading(term)
    spellings = [term, *(synonym for synonym, leader in vocabulary.synonyms.items() if leader == term)]
    parts = [f"{SEPARATOR}{spelling}{SEPARATOR}" for spelling in spellings]
    days = list(store.scan(DAILY, period[0] // DAY_MS, period[1] // DAY_MS))
    posts = samples.distinct(_search(store, days, parts, period), MAX_POSTS // 2)
    if not posts:
        return None
    itself = frozenset([form for part in (term, *term.split(" ")) for form in vocabulary.forms(part)])
    return rank(posts, [_some(days)], vocabulary, _Unwanted(vocabulary, itself, companies=True), limit)


def word_counts(
    store: CellReader, vocabulary: Vocabulary, company: str | None, period: tuple[int, int]
) -> Counter[str]:
    """How many stored posts have each word that is not noise."""
    counts: Counter[str] = Counter()
    for _, data in _hours(store.scan(HOURLY, period[0] // DAY_MS, period[1] // DAY_MS, company), period):
        posts, _ = samples.read(HOURLY, data)
        for bag in vocabulary.tidied([post.terms[1:-1].split(SEPARATOR) for post in posts]):
            counts.update([term for term in bag if " " not in term])
    unwanted = _Unwanted(vocabulary, frozenset())
    return Counter({word: n for word, n in counts.items() if not unwanted(word)})


def own_names(company: Company | None, company_id: str) -> frozenset[str]:
    """The terms by which a company goes. Its products are not among them: they are often the news."""
    spellings = [company_id, *([company.name, *company.names, *company.cashtags] if company else [])]
    names = [spelt(spelling.lstrip("@")) for spelling in spellings]
    words = {word for name in names for word in [name.replace(" ", ""), *name.split(" ")]}
    singulars = [word[:-1] for word in words if word.endswith("s") and len(word) > 4]
    return frozenset(
        [COMPANY + company_id, *words, *map(unaccented, words), *(f"{word}s" for word in words), *singulars]
    )


class _Unwanted:
    def __init__(self, vocabulary: Vocabulary, names: frozenset[str], companies: bool = False) -> None:
        self._vocabulary = vocabulary
        self._names = names
        self._companies = companies

    def __call__(self, term: str) -> bool:
        if term[0] == COMPANY:
            return not self._companies or term in self._names
        return self._vocabulary.is_noise(term) or not self._names.isdisjoint(term.split(" "))


def _posts(store: CellReader, company: str, since_ms: int, until_ms: int) -> list[Weighed]:
    return samples.voices(store.scan(HOURLY, since_ms // DAY_MS, until_ms // DAY_MS, company), since_ms, until_ms)


def _hours(found: Iterable[tuple[Key, bytes]], period: tuple[int, int]) -> Iterator[tuple[Key, bytes]]:
    first, last = period[0] // HOUR_MS, period[1] // HOUR_MS
    return (cell for cell in found if first <= cell[0][1] * 24 + int(cell[0][3]) <= last)


def _other_days(store: CellReader, company: str, since_ms: int, until_ms: int, days: Iterable[int]) -> list[Sampled]:
    found = store.cells([samples.day_key(company, day) for day in dict.fromkeys(days)])
    posts = samples.voices(found.items(), 0, LAST_DAY * DAY_MS)
    return [post for post, _ in posts if not since_ms <= post.time_ms <= until_ms]


def _some(days: Sequence[tuple[Key, bytes]]) -> list[Sampled]:
    """Posts from cells that are spread evenly over the given ones."""
    step = 1 + len(days) * samples.SIZES[DAILY] // MAX_OTHER_POSTS
    return [post for _, data in days[::step] for post in samples.read(DAILY, data)[0]]


def _search(
    store: CellReader, days: Sequence[tuple[Key, bytes]], parts: Sequence[str], period: tuple[int, int]
) -> list[Weighed]:
    """The posts that hold one of the strings.

    A full day's sample is only a lead, so its hours are read, the best leads first. Once enough has been read, the
    days' samples stand in for the remaining hours.
    """
    needles = [part.encode() for part in parts]
    found: list[Weighed] = []
    leads = []
    for key, data in days:
        hits = sum([data.count(needle) for needle in needles])
        if samples.is_full(DAILY, data):
            leads.append((-hits, -samples.read(DAILY, data)[1] if hits else 0.0, key, data))
        elif hits:
            found += samples.voices([(key, data)], *period, parts)
    searched = 0
    for no_hits, _, key, data in sorted(leads):
        if searched < MAX_SEARCHED_BYTES:
            hours = list(store.scan(HOURLY, key[1], key[1], key[2]))
            searched += sum([len(data) for _, data in hours])
            if any(needle in data for _, data in hours for needle in needles):
                found += samples.voices(hours, *period, parts)
        elif no_hits:
            found += samples.voices([(key, data)], *period, parts)
    return found
