"""What is said about a company, or along with a word, from the stored samples of posts.

What a query reads is bounded, so that its time does not grow with the stream.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from tickerstorm.queries import tails
from tickerstorm.signals import samples
from tickerstorm.signals.samples import DAILY, HOURLY, SEPARATOR, Sampled, Weighed
from tickerstorm.signals.tfidf import RAREST_COMPLAINT, RAREST_SHARE, Ranked, rank
from tickerstorm.signals.topics import MAX_POSTS, Unwanted, day_start, outside
from tickerstorm.state.keys import key_of, time_of
from tickerstorm.state.reader import CellReader
from tickerstorm.state.records import Cell, Span
from tickerstorm.text.topics.vocabulary import Vocabulary
from tickerstorm.times import DAY_MS, HOUR_MS

MAX_OTHER_POSTS = 600
MAX_SEARCHED_BYTES = 2 << 20
NEARBY_DAYS = 30
_BYTES_LIKE_A_READ = 16 << 10
MAX_PEERS = 200
MAX_DAYS_OF_ALL = 2500
"""The newest company-days in which a word is looked for."""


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
    others = [outside(nearby, *period), _some([cell for page in found for cell in page])]
    if negative:
        others.append([post for post, _ in samples.distinct([w for w in every if not w[0].negative], MAX_OTHER_POSTS)])
    rarest = RAREST_COMPLAINT if negative else RAREST_SHARE
    return rank(posts, others, vocabulary, Unwanted(vocabulary, names, companies), limit, rarest)


def along_with(
    store: CellReader, vocabulary: Vocabulary, term: str, period: tuple[int, int], limit: int
) -> list[Ranked] | None:
    """The terms that set the posts with a term apart from the period's other posts. None if no post has it."""
    term = vocabulary.leading(term)
    spellings = [term, *(synonym for synonym, leader in vocabulary.synonyms.items() if leader == term)]
    parts = [f"{SEPARATOR}{spelling}{SEPARATOR}" for spelling in spellings]
    days = list(islice(store.scan(DAILY.name, None, day_start(period[0]), period[1], reverse=True), MAX_DAYS_OF_ALL))
    days.sort(key=lambda cell: (cell.key, cell.company))
    posts = samples.distinct(_search(store, days, parts, period), MAX_POSTS // 2)
    if not posts:
        return None
    itself = frozenset([form for part in (term, *term.split(" ")) for form in vocabulary.forms(part)])
    return rank(posts, [_some(days)], vocabulary, Unwanted(vocabulary, itself, companies=True), limit)


def word_counts(
    store: CellReader, vocabulary: Vocabulary, company: str | None, period: tuple[int, int]
) -> Counter[str]:
    """How many stored posts have each word that is not noise."""
    counts: Counter[str] = Counter()
    for cell in store.scan(HOURLY.name, company, period[0] - period[0] % HOUR_MS, period[1], page=24):
        posts, _ = samples.read(HOURLY, cell.value)
        for bag in vocabulary.tidied([post.terms[1:-1].split(SEPARATOR) for post in posts]):
            counts.update([term for term in bag if " " not in term])
    unwanted = Unwanted(vocabulary, frozenset())
    return Counter({word: n for word, n in counts.items() if not unwanted(word)})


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
    bounds = day_start(since_ms), day_start(until_ms) + DAY_MS - 1
    hours = _whole_days(tails.scan(store, HOURLY, company, *bounds, reverse=True, page=24))
    older_ms = min(until_ms, time_of(hours[0].key) - 1) if hours else until_ms
    days = store.scan(DAILY.name, company, day_start(since_ms), older_ms) if since_ms <= older_ms else ()
    older = samples.voices(DAILY, days, since_ms, older_ms)
    return older + samples.voices(HOURLY, hours, since_ms, until_ms)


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
