"""The first, cheap reading of a post: its kind, what each mention is worth, and whether to read it more closely."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from tickerstorm.records import NEWS_IMPACT, OPINION_IMPACT, OUTLETS, Kind, Link, Post
from tickerstorm.settings import Settings
from tickerstorm.text.kind import KindClassifier
from tickerstorm.text.spans import is_about_its_tag
from tickerstorm.text.worth.headline_first import Judge, headline_first
from tickerstorm.text.worth.linear import linear_reader
from tickerstorm.text.worth.logits import PASSING, Worth, worth_of

MAX_COMPANIES = 3
"""A person's post that names more is a list, and says nothing of those that it only tags."""

MAX_COMPANIES_IN_NEWS = 8
"""An outlet's item names any further ones in passing."""

MIN_DOUBTFUL_IMPACT = {True: 0.01, False: 0.35}
"""From here on, an outlet's item and a person's post may be news. Below it, the linear reader has the last word."""


class Relevance(Struct, frozen=True, gc=False, array_like=True):
    kind: Kind = "market"
    worths: tuple[Worth, ...] = ()
    """One for each link."""
    may_be_news: bool = False

    def may_count(self) -> bool:
        return self.may_be_news or any(worth.counts for worth in self.worths)


class RelevanceReader:
    def __init__(self, settings: Settings) -> None:
        self._classifier, self._linear = KindClassifier(), linear_reader()
        self._counted = {kind for kind in get_args(Kind) if getattr(settings, f"{kind}_weight")}
        self._listed = Worth(OPINION_IMPACT, not settings.spam_weights)
        # Retweets come in bursts of the same text.
        self._of_retweet = lru_cache(maxsize=512)(self._of_person)

    def read(self, post: Post, lang: str, links: Sequence[Link]) -> Relevance:
        if post.is_notice:
            impact = NEWS_IMPACT if post.impact is None else post.impact
            return Relevance("business", (Worth(impact, False, post.event),) * len(links))
        if post.network not in OUTLETS and not post.companies:
            is_retweet = post.original_id or post.text.startswith("RT @")
            return (
                self._of_retweet(post.text, lang, tuple(links))
                if is_retweet
                else self._of_person(post.text, lang, links)
            )
        from_outlet = post.network in OUTLETS
        kind = self._classifier.kind(post.text, lang, links, post.network)
        return self._settled(kind, worths_in(post, links, partial(self._judged, from_outlet)), from_outlet)

    def event(self, post: Post, links: Sequence[Link]) -> str | None:
        """What the text as a whole tells of."""
        spans = [span for link in links for span in link.spans]
        return worth_of(self._linear.logits(post.text, links, spans), post.network in OUTLETS).event

    def _of_person(self, text: str, lang: str, links: Sequence[Link]) -> Relevance:
        kind = self._classifier.kind(text, lang, links)
        if kind == "advert" and kind not in self._counted:
            return Relevance(kind, (PASSING,) * len(links))
        return self._settled(kind, self._judged(False, text, links), False)

    def _judged(self, from_outlet: bool, text: str, links: Sequence[Link]) -> list[Worth]:
        logits = self._linear.logits
        if from_outlet or len(links) <= MAX_COMPANIES:
            return [worth_of(logits(text, links, link.spans), from_outlet) for link in links]
        named = [link for link in links if text[link.spans[0][0]] != "$" or text[link.spans[-1][0]] != "$"]
        read = named if len(named) <= MAX_COMPANIES else []
        return [worth_of(logits(text, links, link.spans), False) if link in read else self._listed for link in links]

    def _settled(self, kind: Kind, worths: Sequence[Worth], from_outlet: bool) -> Relevance:
        if kind not in self._counted:
            return Relevance(kind, tuple(replace(worth, counts=False) for worth in worths))
        floor = MIN_DOUBTFUL_IMPACT[from_outlet]
        return Relevance(kind, tuple(worths), any(worth.impact >= floor for worth in worths))


def worths_in(post: Post, links: Sequence[Link], judge: Judge) -> list[Worth]:
    """Each link's worth, by a judge that is given only the companies which the text can be about."""
    read = links if is_about_its_tag(post, links) else [link for link in links if link.spans]
    if not read:
        worths = []
    elif post.network in OUTLETS:
        read = read[:MAX_COMPANIES_IN_NEWS]
        worths = headline_first(post.text, read, judge)
    else:
        worths = judge(post.text, read)
    found = dict(zip((link.company for link in read), worths, strict=True))
    return [found.get(link.company, PASSING) for link in links]
