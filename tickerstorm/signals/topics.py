"""The terms that lead a company's samples of posts."""

import logging
from collections.abc import Iterable
from functools import lru_cache

from tickerstorm.companies import Company, load_registry
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.signals import samples
from tickerstorm.signals.samples import DAILY, HOURLY, Sampled
from tickerstorm.signals.tfidf import rank
from tickerstorm.state.cells import Cells
from tickerstorm.state.records import Cell
from tickerstorm.text.topics.terms import COMPANY, spelt, unaccented
from tickerstorm.text.topics.vocabulary import Vocabulary, load_vocabulary
from tickerstorm.times import DAY_MS, HOUR_MS, LAST_DAY

log = logging.getLogger(__name__)

MAX_POSTS = 2000

TERMS_IN_AN_ALERT = 5


def leading(cells: Cells, settings: Settings, company: str, since_ms: int, until_ms: int) -> tuple[str, ...]:
    """The few terms that an alert carries. They are set against the company's own week, which is quick to read."""
    hours = cells.between(HOURLY, day_start(since_ms), until_ms) if settings.topics else []
    posts = samples.distinct(samples.voices(HOURLY, hours, since_ms, until_ms), MAX_POSTS)
    if not posts:
        return ()
    before = outside(cells.between(DAILY, day_start(since_ms) - 7 * DAY_MS, since_ms), since_ms, until_ms)
    vocabulary = _alert_vocabulary(settings, until_ms // HOUR_MS)
    names = own_names(load_registry(settings).get(company), company)
    ranked = rank(posts, [before], vocabulary, Unwanted(vocabulary, names), TERMS_IN_AN_ALERT)
    return tuple(one.term for one in ranked if len(one.posts) > 1)


@lru_cache(maxsize=1)
def _alert_vocabulary(settings: Settings, _hour: int) -> Vocabulary:
    """Read anew each hour. A file that is broken while a stream runs must not stop its commits."""
    try:
        return load_vocabulary(settings)
    except TickerstormError as error:
        log.warning("Alerts use only the shipped noise words for now. %s", error)
        return load_vocabulary(Settings())


def own_names(company: Company | None, company_id: str) -> frozenset[str]:
    """The terms by which a company goes. Its products are not among them: they are often the news."""
    spellings = [company_id, *([company.name, *company.names, *company.cashtags] if company else [])]
    names = [spelt(spelling.lstrip("@")) for spelling in spellings]
    words = {word for name in names for word in [name.replace(" ", ""), *name.split(" ")]}
    singulars = [word[:-1] for word in words if word.endswith("s") and len(word) > 4]
    return frozenset(
        [COMPANY + company_id, *words, *map(unaccented, words), *(f"{word}s" for word in words), *singulars]
    )


class Unwanted:
    def __init__(self, vocabulary: Vocabulary, names: frozenset[str], companies: bool = False) -> None:
        self._vocabulary = vocabulary
        self._names = names
        self._companies = companies

    def __call__(self, term: str) -> bool:
        if term[0] == COMPANY:
            return not self._companies or term in self._names
        return self._vocabulary.is_noise(term) or not self._names.isdisjoint(term.split(" "))


def day_start(time_ms: int) -> int:
    return time_ms - time_ms % DAY_MS


def outside(days: Iterable[Cell], since_ms: int, until_ms: int) -> list[Sampled]:
    posts = samples.voices(DAILY, days, 0, LAST_DAY * DAY_MS)
    return [post for post, _ in posts if not since_ms <= post.time_ms <= until_ms]
