"""What is said about a company, or along with a word, from the samples of posts."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

from tickerstorm.companies import Company, load_registry
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.signals import samples, tail
from tickerstorm.signals.cells import Cells
from tickerstorm.signals.samples import DAILY, HOURLY, SEPARATOR, Sampled, Weighed
from tickerstorm.signals.tfidf import RAREST_COMPLAINT, RAREST_SHARE, Ranked, rank
from tickerstorm.state.keys import key_of, time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Cell, Span
from tickerstorm.text.topics.terms import COMPANY, spelt, unaccented
from tickerstorm.text.topics.vocabulary import Vocabulary, load_vocabulary
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY

log = logging.getLogger(__name__)

# What a query reads is bounded, so that its time does not grow with the stream.
MAX_POSTS = 2000
MAX_OTHER_POSTS = 600
MAX_SEARCHED_BYTES = 2 << 20
NEARBY_DAYS = 30
_BYTES_LIKE_A_READ = 16 << 10
MAX_PEERS = 200
MAX_DAYS_OF_ALL = 2500
"""The newest company-days in which a word is looked for."""

TERMS_IN_AN_ALERT = 5


def leading(cells: Cells, settings: Settings, company: str, since_ms: int, until_ms: int) -> tuple[str, ...]:
    """The few terms that an alert carries. They are set against the company's own week, which is quick to read."""
    hours = cells.between(HOURLY, _day_start(since_ms), until_ms) if settings.topics else []
    posts = samples.distinct(samples.voices(HOURLY, hours, since_ms, until_ms), MAX_POSTS)
    if not posts:
        return ()
    before = _outside(cells.between(DAILY, _day_start(since_ms) - 7 * DAY_MS, since_ms), since_ms, until_ms)
    vocabulary = _alert_vocabulary(settings, until_ms // HOUR_MS)
    names = own_names(load_registry(settings).get(company), company)
    ranked = rank(posts, [before], vocabulary, _Unwanted(vocabulary, names), TERMS_IN_AN_ALERT)
    return tuple(one.term for one in ranked if len(one.posts) > 1)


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
    nearby = [
        cell
        for first, last in ((days[0] - NEARBY_DAYS, days[0]), (max(days[-1], days[0] + 1), days[-1] + NEARBY_DAYS))
        for cell in store.scan(DAILY.name, company, first * DAY_MS, last * DAY_MS)
    ]
    peers = [other for other in store.companies() if other != company]
    day = key_of(days[-1] * DAY_MS), key_of(days[-1] * DAY_MS + 1)
    found = store.pages([Span(DAILY.name, other, *day) for other in peers[:: 1 + len(peers) // MAX_PEERS]], 1)
    others = [_outside(nearby, *period), _some([cell for page in found for cell in page])]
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
    days = list(islice(store.scan(DAILY.name, None, _day_start(period[0]), period[1], reverse=True), MAX_DAYS_OF_ALL))
    days.sort(key=lambda cell: (cell.key, cell.company))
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
    for cell in store.scan(HOURLY.name, company, period[0] - period[0] % HOUR_MS, period[1], page=24):
        posts, _ = samples.read(HOURLY, cell.value)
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


def _day_start(time_ms: int) -> int:
    return time_ms - time_ms % DAY_MS


def _whole_days(newest_first: Iterable[Cell]) -> list[Cell]:
    """The newest hourly samples of some days, in order. Bots are told by their whole day."""
    found: list[Cell] = []
    size = 0
    for cell in newest_first:
        if size > MAX_SEARCHED_BYTES and time_of(cell.key) // DAY_MS < time_of(found[-1].key) // DAY_MS:
            break
        found.append(cell)
        size += len(cell.value)
    return found[::-1]


def _posts(store: CellReader, company: str, since_ms: int, until_ms: int) -> list[Weighed]:
    """The days' samples stand in for the hours that have aged out, or that are too many to read."""
    bounds = _day_start(since_ms), _day_start(until_ms) + DAY_MS - 1
    hours = _whole_days(tail.scan(store, HOURLY, company, *bounds, reverse=True, page=24))
    older_ms = min(until_ms, time_of(hours[0].key) - 1) if hours else until_ms
    days = store.scan(DAILY.name, company, _day_start(since_ms), older_ms) if since_ms <= older_ms else ()
    older = samples.voices(DAILY, days, since_ms, older_ms)
    return older + samples.voices(HOURLY, hours, since_ms, until_ms)


def _outside(days: Iterable[Cell], since_ms: int, until_ms: int) -> list[Sampled]:
    posts = samples.voices(DAILY, days, 0, LAST_DAY * DAY_MS)
    return [post for post, _ in posts if not since_ms <= post.time_ms <= until_ms]


def _some(days: Sequence[Cell]) -> list[Sampled]:
    """Posts from cells that are spread evenly over the given ones."""
    step = 1 + len(days) * samples.SIZES[DAILY] // MAX_OTHER_POSTS
    return [post for cell in days[::step] for post in samples.read(DAILY, cell.value)[0]]


def _search(store: CellReader, days: Sequence[Cell], parts: Sequence[str], period: tuple[int, int]) -> list[Weighed]:
    """The posts that hold one of the strings.

    A full day's sample is only a lead, so its hours are read, the best leads first. Once enough has been read, the
    days' samples stand in for the remaining hours.
    """
    needles = [part.encode() for part in parts]
    found: list[Weighed] = []
    leads = []
    for day in days:
        hits = sum([day.value.count(needle) for needle in needles])
        if samples.is_full(DAILY, day.value):
            leads.append((-hits, -samples.read(DAILY, day.value)[1] if hits else 0.0, day.key, day))
        elif hits:
            found += samples.voices(DAILY, [day], *period, parts)
    searched = 0
    for no_hits, _, key, day in sorted(leads):
        hours = []
        if searched < MAX_SEARCHED_BYTES:
            hours = list(store.scan(HOURLY.name, day.company, time_of(key), time_of(key) + DAY_MS - 1))
            searched += max(_BYTES_LIKE_A_READ, sum([len(cell.value) for cell in hours]))
        if any(needle in cell.value for cell in hours for needle in needles):
            found += samples.voices(HOURLY, hours, *period, parts)
        elif no_hits:
            found += samples.voices(DAILY, [day], *period, parts)
    return found
