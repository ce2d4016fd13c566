"""What a post is about: its terms, and what happened."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from tickerstorm.records import Link, Post
from tickerstorm.settings import Settings
from tickerstorm.text.events import EventTagger
from tickerstorm.text.topics.terms import terms, words
from tickerstorm.text.topics.vocabulary import load_vocabulary

MAX_COMPANIES = 3
"""A post that names more is a list, and says nothing of any one of them."""

_CLAUSE_END = re.compile(
    r"\. (?<!\b[A-Z]\. )(?<!Inc\. |Ltd\. )(?<!Corp\. )(?<!\bCo\. |\bvs\. )|[!?] |[;\n|]"
    r"| (?:while|but|whereas|meanwhile|mais|tandis|maar|terwijl) "
)


class Subject(Struct, frozen=True, gc=False, array_like=True):
    event: str | None = None
    """What the post as a whole tells of."""
    events: tuple[str | None, ...] = ()
    """The same for each linked company, in order. Empty if there is none for any."""
    terms: tuple[str, ...] = ()


_NOTHING = Subject()


class SubjectReader:
    def __init__(self, settings: Settings) -> None:
        self._topics = settings.topics
        self._tagger = EventTagger() if settings.events else None
        # Retweets come in bursts of the same text.
        self._read_again = lru_cache(maxsize=512)(self._read)
        if settings.topics:
            # Only alerts use the user's files, but a fault in one is best reported at the start.
            load_vocabulary(settings)

    def read(self, post: Post, lang: str, links: Sequence[Link]) -> Subject:
        if post.original_id or post.text.startswith("RT @"):
            return self._read_again(post.text, lang, tuple(links), False)
        return self._read(post.text, lang, links, self._topics and 0 < len(links) <= MAX_COMPANIES)

    def _read(self, text: str, lang: str, links: Sequence[Link], with_terms: bool) -> Subject:
        tagger = self._tagger
        if not with_terms and tagger is None:
            return _NOTHING
        found = words(text, lang)
        kept = terms(found, lang, [link.company for link in links]) if with_terms else ()
        if tagger is None or (event := tagger.tag(found, lang)) is None:
            return Subject(None, (), kept)
        each = _of_each(tagger, text, lang, links, event) if len(links) > 1 else (event,) * len(links)
        return Subject(event, each, kept)


def _of_each(tagger: EventTagger, text: str, lang: str, links: Sequence[Link], event: str) -> tuple[str | None, ...]:
    """A company has the event of the clauses that name it. If no company has one that way, all have the post's."""
    starts = [0, *(end.end() for end in _CLAUSE_END.finditer(text))]
    if len(starts) == 1:
        return (event,) * len(links)
    ends = [*starts[1:], len(text)]
    named = [sorted({bisect_right(starts, start) - 1 for start, _ in link.spans}) for link in links]
    if all(places == named[0] for places in named):
        return (event,) * len(links)
    told = {place: tagger.tag(words(text[starts[place] : ends[place]], lang), lang) for place in set().union(*named)}
    own = [next(filter(None, map(told.get, places)), None) for places in named]
    return tuple(own) if any(own) else (event,) * len(links)
